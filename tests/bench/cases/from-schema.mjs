// Cases for any type or modifier, made from its schema and examples alone.
//
// A type's cases are its examples, and its first example with each other choice of a word or switch that
// changes the mesh. The parameter that adds the most triangles is found by trial, and turned to each size.
import { createHash } from 'node:crypto';
import { request } from '../../support/daemon.mjs';
import { between, seedFor } from '../random.mjs';

const TINY = 200, USUAL = between('usual size', 80e3, 120e3); // triangles
const LEAST_GAIN = 1.7, MOST_TRIES = 6;
const BYTES_PER_TRIANGLE = 28; // of a mesh with normals and UVs
const LONGEST_LENGTH = 1e9;

const hasType = (rule, type) => [rule.type].flat().includes(type);
const times = (value, factor) => (Array.isArray(value) ? value.map((it) => it * factor) : value * factor);

// Undefined if the spec is refused.
async function tryFile(daemon, spec, format) {
  const { status, body } = await request(daemon, { path: '/v1/mesh', body: { ...spec, output: { format } } });
  return status === 200 ? body : undefined;
}

const trianglesOf = async (daemon, spec) => JSON.parse(await tryFile(daemon, spec, 'report') ?? '{}').triangles ?? 0;

// The parameters of a type that hold numbers, as [name, rule, value].
const numbersOf = ({ properties }, type, spec) => Object.entries(properties)
  .map(([name, rule]) => [name, rule, spec[name] ?? rule.default]).filter(([, rule, value]) => hasType(rule, type) && value);

// All lengths change alike, which keeps the spec valid.
function freshened(schema, spec, name) {
  const factor = between(`${name} scale`, 0.8, 1.25);
  const lengths = numbersOf(schema, 'number', spec).filter(([, rule]) => rule.maximum >= LONGEST_LENGTH);
  const noise = schema.properties.noise && spec.noise && { noise: { ...spec.noise, seed: seedFor(name) } };
  return { ...spec, ...Object.fromEntries(lengths.map(([key, , value]) => [key, times(value, factor)])), ...noise };
}

// For each whole-number parameter, a function that gives the spec with it multiplied.
const dialsOf = (schema, spec) => numbersOf(schema, 'integer', spec).map(([name, { minimum, maximum }, value]) => (factor) => {
  const turned = [times(value, factor)].flat().map((it) => Math.min(maximum, Math.max(minimum, Math.round(it))));
  return { ...spec, [name]: Array.isArray(value) ? turned : turned[0] };
});

// Takes the triangles to be a power of the factor, and gives the nearest to `wanted` that it finds.
async function turn(daemon, dial, tried, wanted) {
  const distance = ({ triangles }) => Math.abs(Math.log(triangles / wanted));
  const nearest = () => tried.sort((a, b) => distance(a) - distance(b));
  for (let tries = 0; tries < MOST_TRIES && distance(nearest()[0]) > 0.15; tries++) {
    const [best] = tried, next = tried.find((it) => it.triangles !== best.triangles);
    const power = Math.log(best.triangles / next.triangles) / Math.log(best.factor / next.factor);
    const factor = best.factor * (wanted / best.triangles) ** (1 / power), spec = dial(factor);
    if (tried.some((it) => JSON.stringify(it.spec) === JSON.stringify(spec))) break;
    const triangles = await trianglesOf(daemon, spec);
    if (!triangles) break;
    tried.push({ factor, spec, triangles });
  }
  return nearest()[0];
}

// Gives {tiny, usual, large}, or `tiny` alone if no parameter sets the size.
async function sizesOf(daemon, schema, spec) {
  const first = { factor: 1, spec, triangles: await trianglesOf(daemon, spec) };
  let dial, doubled = { triangles: LEAST_GAIN * first.triangles };
  for (const candidate of dialsOf(schema, spec)) {
    const triangles = await trianglesOf(daemon, candidate(2));
    if (triangles > doubled.triangles) [dial, doubled] = [candidate, { factor: 2, spec: candidate(2), triangles }];
  }
  if (!dial) return { tiny: first };
  const tried = [first, doubled];
  await turn(daemon, dial, tried, USUAL);
  // A parameter's range may end sooner, and then the usual size is smaller too.
  const large = await turn(daemon, dial, tried, 10 * USUAL), usual = await turn(daemon, dial, tried, large.triangles / 10);
  const tiny = await turn(daemon, dial, tried, TINY);
  return large.triangles > 3 * usual.triangles && usual.triangles > 10 * TINY ? { tiny, usual, large } : { tiny };
}

// Each setting of each word and switch, as [label, parameters].
const choicesOf = ({ properties }) => Object.entries(properties).filter(([name]) => name !== 'double_sided')
  .flatMap(([name, rule]) => (rule.enum ?? (hasType(rule, 'boolean') ? [!rule.default] : []))
    .map((value) => [`${name} ${value}`, { [name]: value }]));

// Leaves out those that are refused, or give the same mesh as an earlier one.
async function distinct(daemon, variants, specOf) {
  const seen = new Map();
  for (const [label, parameters] of variants) {
    const file = await tryFile(daemon, specOf(parameters), 'obj'), hash = file && createHash('sha256').update(file).digest('hex');
    if (hash && !seen.has(hash)) seen.set(hash, [label, parameters]);
  }
  return seen.values();
}

export const exampleCases = ({ name, examples }) =>
  examples.map((spec, i) => ({ name: `${name}, example ${i + 1}`, sizes: { tiny: { spec } } }));

export async function typeCases(daemon, { name: type, schema, examples }) {
  const variants = [
    ...examples.map((spec, i) => [`example ${i + 1}`, spec]),
    ...choicesOf(schema).map(([label, choice]) => [label, { ...examples[0], ...choice }]),
  ];
  const cases = [];
  for (const [label, spec] of await distinct(daemon, variants, (it) => it)) {
    const name = `${type}, ${label}`;
    cases.push({ name, sizes: await sizesOf(daemon, schema, freshened(schema, spec, name)) });
  }
  return cases;
}

// Closed, curved and with seams, so that every modifier has work to do.
function torusOf(triangles, parameters) {
  const across = Math.round(Math.sqrt(triangles / 6)), size = 6 * across ** 2, radius = between('torus', 1, 2);
  const spec = { type: 'torus', radius, tube_radius: radius / 3, segments: [3 * across, across], ...parameters };
  return { spec, size, triangles: size, grid: BYTES_PER_TRIANGLE * size };
}

const atEachSize = (usual, jobOf) => ({ tiny: jobOf(TINY), usual: jobOf(usual), large: jobOf(10 * usual) });

// A modifier changes a torus, whose triangles are the job's size.
export async function modifierCases(daemon, { name: type, schema, examples }) {
  const modified = (triangles, modifier) => torusOf(triangles, { modifiers: [modifier] });
  const variants = [
    ['defaults', { type }],
    ['example 1', examples[0].modifiers.find((it) => it.type === type)],
    ...choicesOf(schema).map(([label, choice]) => [label, { type, ...choice }]),
  ];
  const cases = [];
  for (const [label, modifier] of await distinct(daemon, variants, (it) => modified(TINY, it).spec)) {
    // One that adds triangles starts from fewer.
    const tiny = modified(TINY, modifier), usual = USUAL / Math.max(1, (await trianglesOf(daemon, tiny.spec)) / tiny.size);
    cases.push({ name: `${type}, ${label}`, sizes: atEachSize(usual, (triangles) => modified(triangles, modifier)) });
  }
  return cases;
}

// What any spec may ask for beside its format, on the torus: each attribute and target, LODs and back faces.
export function optionCases({ attributes, target }) {
  const variants = [
    ...attributes.items.enum.map((name) => [name, { attributes: [name] }]),
    ...target.enum.map((name) => [name, { target: name }]),
    ['lods', { lods: [1, 0.5, 0.1] }],
    ['double_sided', {}, { double_sided: true }],
  ];
  return variants.map(([label, output, parameters]) =>
    ({ name: `options, ${label}`, sizes: atEachSize(USUAL, (triangles) => ({ ...torusOf(triangles, parameters), output })) }));
}
