// The page's state: one spec, shown as a mesh, a form and JSON.
import { Box3, BufferAttribute, BufferGeometry, Group, Mesh, MeshStandardMaterial, Sphere } from 'three';
import { Client, MeshdError, threeAdapter } from '../clients/js/index.js';
import { byId, element } from './dom.js';
import { base64Of, clearProblems, fieldsFor, showProblem } from './form.js';
import { INTERACTIONS } from './interactions.js';
import { fileNameOf, linkTo, SNIPPETS, specInLink } from './snippets.js';
import { Viewer } from './viewer.js';

/** @typedef {import('../clients/js/index.js').Spec} Spec */

const BASE = new URL('.', location.href).href.slice(0, -1), FIRST_TYPE = 'torus_knot', LONGEST_LINK = 16000;
const { toObject } = threeAdapter({ Box3, BufferAttribute, BufferGeometry, Group, Mesh, MeshStandardMaterial, Sphere });
const viewer = new Viewer(byId('view'));

let client = new Client(BASE), showing = new AbortController();
/** @type {Awaited<ReturnType<Client['types']>>['types']} */
let types = [];
/** @type {Spec} */
let spec = { type: FIRST_TYPE };

const typeOf = (/** @type {Spec} */ { type }) => types.find(({ name }) => name === type);
const forView = (/** @type {Spec} */ given) => ({ ...given, output: { ...given.output, target: 'three' } });

/** @param {unknown} error */
function fail(error) {
  if (!(error instanceof Error) || error.name === 'AbortError') return;
  showProblem(error.message, error instanceof MeshdError ? error.pointer : '');
  if (error instanceof MeshdError && error.status === 401) byId('key-field').hidden = false;
}

/** @param {import('../clients/js/index.js').Result} result @param {string[]} [dropped] */
function show(result, dropped) {
  // Names need not differ, but each geometry keeps its mesh's own arrays.
  const group = toObject(result), byIndices = new Map(result.meshes.map((mesh) => [mesh.indices, mesh]));
  for (const object of viewer.meshes(group)) {
    const { outlines, pieces } = byIndices.get(/** @type {any} */ (object.geometry.index).array) ?? {};
    Object.assign(object.userData, { outlines, pieces });
  }
  viewer.show(group, dropped);
  showFigures(result.reply);
}

/** @param {import('../clients/js/index.js').Reply} reply */
function showFigures({ bytes, cache, timings }) {
  const shown = viewer.meshes().map(({ geometry }) => geometry);
  const total = (/** @type {(geometry: BufferGeometry) => number} */ count) =>
    shown.reduce((sum, geometry) => sum + count(geometry), 0).toLocaleString('en');
  byId('figures').textContent = [
    `${total(({ index }) => (index?.count ?? 0) / 3)} triangles`, `${total(({ attributes }) => attributes.position.count)} vertices`,
    `${total(() => 1)} meshes`, `${bytes.length.toLocaleString('en')} bytes as bin`, `cache ${cache}`,
    ...Object.entries(timings).filter(([, time]) => time > 0).map(([stage, time]) => `${stage} ${time} ms`),
  ].join(' · ');
}

/** @param {string[]} views Those of `form` and `json` to rewrite: not the one that is being typed in. */
function describe(views) {
  const link = linkTo(spec);
  history.replaceState(null, '', link.length < LONGEST_LINK ? link : location.pathname);
  if (views.includes('json')) byId('json').value = `{\n${Object.entries(spec).map(([name, value]) =>
    `  ${JSON.stringify(name)}: ${JSON.stringify(value)}`).join(',\n')}\n}`;
  if (views.includes('form')) showForm();
}

function showForm() {
  const type = typeOf(spec);
  byId('name').textContent = type?.name ?? '';
  byId('summary').textContent = type?.summary ?? '';
  byId('form').replaceChildren(...type ? fieldsFor(type.schema, spec, change) : []);
  if (byId('examples').dataset.type === type?.name) return;
  byId('examples').dataset.type = type?.name;
  byId('examples').replaceChildren(...(type?.examples ?? []).map((example, i) =>
    element('button', { onclick: () => open(example) }, `Example ${i + 1}`)));
  for (const button of byId('gallery').children) button.setAttribute('aria-pressed', String(button.textContent === type?.name));
}

async function update(reframe = false) {
  showing.abort();
  const { signal } = showing = new AbortController();
  try {
    const result = await client.mesh(forView(spec), { signal });
    clearProblems();
    show(result);
    if (reframe) viewer.frame();
    const record = (/** @type {object} */ changes) => {
      Object.assign(spec, structuredClone(changes));
      describe(['form', 'json']);
    };
    const interact = Object.hasOwn(INTERACTIONS, spec.type) ? INTERACTIONS[spec.type] : undefined;
    byId('hint').textContent = interact?.({ viewer, client, spec: forView(spec), show, record, fail, signal }, result) ?? '';
  } catch (error) {
    if (!signal.aborted) clearProblems();
    fail(error);
  }
}

/** @param {string[]} path @param {unknown} value */
function change(path, value) {
  /** @type {(holder: any, names: string[]) => any} */
  const changed = (holder, [name, ...rest]) => {
    const inner = rest.length ? changed(holder?.[name], rest) : value;
    const entries = Object.entries({ ...holder, [name]: inner }).filter(([, it]) => it !== undefined);
    return entries.length ? Object.fromEntries(entries) : undefined;
  };
  spec = changed(spec, path);
  describe(['json']);
  update();
}

/** @param {any} given */
function open(given, views = ['form', 'json']) {
  if (typeof given?.type !== 'string') throw new Error('A spec is an object with a "type", such as {"type": "box"}.');
  const reframe = views.includes('json') || given.type !== spec.type;
  spec = structuredClone(given);
  describe(views);
  return update(reframe);
}

/** @param {File} file */
async function openFile(file) {
  const type = spec.type === 'dig' ? 'dig' : 'terrain';
  if (/\.vox$/i.test(file.name)) return open({ type: 'voxels', vox: await base64Of(file) });
  if (/\.png$/i.test(file.name)) return open({ type, image: await base64Of(file) });
  if (/\.json$/i.test(file.name)) return open(JSON.parse(await file.text()));
  throw new Error(`${file.name} is not a .png, .vox or .json file.`);
}

async function drawGallery() {
  const painter = new Viewer(element('canvas'));
  painter.switches.colliders = false;
  for (const [i, { examples: [example] }] of types.entries()) {
    const picture = byId('gallery').children[i].firstChild;
    painter.show(toObject(await client.mesh(forView(example))));
    painter.frame();
    painter.draw(picture.width, picture.height);
    picture.getContext('2d').drawImage(painter.renderer.domElement, 0, 0);
  }
  painter.renderer.dispose();
}

async function start() {
  ({ types } = await client.types());
  byId('gallery').replaceChildren(...types.map(({ name, examples }) =>
    element('button', { onclick: () => open(examples[0]) }, element('canvas', { width: 120, height: 90 }), name)));
  const example = typeOf({ type: FIRST_TYPE })?.examples[0];
  try {
    await open(specInLink() ?? example);
  } catch (error) {
    await open(example);
    fail(new Error(`The link holds no spec: ${/** @type {Error} */ (error).message}`));
  }
  await drawGallery();
}

/** @type {(target: EventTarget, name: string, act: (event: any) => unknown) => void} */
const on = (target, name, act) => target.addEventListener(name, async (event) => {
  try {
    await act(event);
  } catch (error) {
    fail(error);
  }
});

for (const name of Object.keys(viewer.switches)) on(byId(name), 'change', () => viewer.switch({ [name]: byId(name).checked }));
on(byId('form'), 'submit', (event) => event.preventDefault());
on(byId('json'), 'input', () => {
  try {
    open(JSON.parse(byId('json').value), ['form']);
  } catch (error) {
    byId('json-problem').textContent = /** @type {Error} */ (error).message;
  }
});
on(byId('key'), 'change', () => {
  client = new Client(BASE, { key: byId('key').value });
  return start();
});
on(byId('download'), 'click', async () => {
  const href = URL.createObjectURL(new Blob([(await client.file(spec)).bytes]));
  element('a', { href, download: fileNameOf(spec) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
});
for (const button of document.querySelectorAll('[data-copy]')) {
  on(button, 'click', async () => {
    // It is also shown, since a page that is not served over HTTPS has no clipboard.
    Object.assign(byId('snippet'), { hidden: false, textContent: SNIPPETS[String(button.getAttribute('data-copy'))](spec, BASE) });
    await navigator.clipboard?.writeText(byId('snippet').textContent).catch(() => {});
  });
}
on(window, 'hashchange', () => open(specInLink()));
on(window, 'dragover', (event) => event.preventDefault());
on(window, 'drop', (event) => {
  event.preventDefault();
  return event.dataTransfer.files[0] && openFile(event.dataTransfer.files[0]);
});
new ResizeObserver(() => viewer.redraw()).observe(byId('view'));
start().catch(fail);
