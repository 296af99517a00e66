// Makes the reference page from the replies of /v1/types and /openapi.json.
import { request } from '../support/daemon.mjs';
import { fetchTypes } from '../support/service.mjs';

export const REFERENCE_FILE = new URL('../../docs/reference.md', import.meta.url);

const LINE = 100;
const code = (value) => `\`${typeof value === 'string' ? value : JSON.stringify(value).replaceAll(',', ', ')}\``;
const text = (words) => words.replace(/[|<*]/g, '\\$&');
const number = (value) => (Math.abs(value) >= 1e6 || (value && Math.abs(value) < 1e-3) ? value.toExponential().replace('+', '') : value);
const choices = (words) => words.map(code).join(', ');

function valuesOf(schema) {
  const { type, items } = schema, unit = schema['x-unit'] ? ` ${schema['x-unit']}` : '';
  const span = ({ minimum, maximum }) => `${number(minimum)} to ${number(maximum)}${unit}`;
  const noun = (types) => (types.includes('integer') ? 'integer' : 'number');
  if (schema.enum) return choices(schema.enum);
  if (items?.enum) return `any of ${choices(items.enum)}`;
  if (schema.contentEncoding && !items) return 'a file';
  if (items?.$ref) return `list of up to ${schema.maxItems}`;
  if (items?.type === 'string') return 'list of text, or lines';
  if (items && !items.properties && !schema.pattern && !('minimum' in items)) return 'lists of [x, y] points';
  if (schema.contentEncoding) return `list or base64 of ${noun(items.type)}s, ${span(items)}`;
  if (schema.pattern) return '`#rrggbb`, or linear [r, g, b, a]';
  if (items?.properties) return `list of up to ${schema.maxItems}`;
  if (items) return `${schema.minItems} ${noun(items.type)}s, ${span(items)}`;
  if ('minimum' in schema) return `${noun(type)}, ${span(schema)}`;
  return { boolean: '`true`, `false`', string: 'text' }[type] ?? type;
}

// Nested parameters follow their parent, as `output.format` or `palette[].name`.
function rowsOf({ properties, required }, names, prefix = '') {
  return names.flatMap((name) => {
    const schema = properties[name], inner = schema.items?.properties ? schema.items : schema;
    const initial = required.includes(name) ? 'required' : 'default' in schema ? code(schema.default) : '';
    return [
      `| ${code(prefix + name)} | ${valuesOf(schema)} | ${initial} | ${text(schema.description)} |`,
      ...(inner.properties ? rowsOf(inner, Object.keys(inner.properties), `${prefix}${name}${inner === schema ? '' : '[]'}.`) : []),
    ];
  });
}

const tableOf = (schema, names) => (names.length
  ? ['| Parameter | Values | Default | Meaning |', '| --- | --- | --- | --- |', ...rowsOf(schema, names)].join('\n')
  : 'It has no parameters of its own.');

// JSON that breaks its lines only between members, and only where they grow long.
function wrapped(spec) {
  const spaced = JSON.stringify(spec, null, 1).replace(/,\n */g, ',\0').replace(/\n */g, '');
  return spaced.split('\0').reduce((lines, piece) =>
    `${lines}${lines.length - lines.lastIndexOf('\n') + piece.length > LINE ? '\n ' : ' '}${piece}`);
}

function sectionOf({ name, summary, schema, examples }, shared) {
  return [
    `### ${name}`,
    text(summary),
    tableOf(schema, Object.keys(schema.properties).filter((key) => key !== 'type' && !shared.includes(key))),
    examples.map((_, i) => `![${name}, example ${i + 1}](pictures/${name}-${i + 1}.png)`).join('\n'),
    ['```json', ...examples.map(wrapped), '```'].join('\n'),
  ];
}

// Each type of node, without the parameters that all of them have.
function nodeSections({ allOf }) {
  const nodes = allOf.map(({ then }) => then), isOwn = (key) => !nodes.every(({ properties }) => key in properties);
  return nodes.flatMap((node) =>
    [`### ${node.properties.type.const} node`, text(node.description), tableOf(node, Object.keys(node.properties).filter(isOwn))]);
}

export async function referencePage(daemon) {
  const { types, modifiers } = await fetchTypes(daemon);
  const { schemas } = JSON.parse((await request(daemon, { path: '/openapi.json' })).body).components;
  const [{ schema }] = types, links = (family) => family.map(({ name }) => `[${name}](#${name})`).join(', ');
  const same = (key) => types.every((it) => JSON.stringify(it.schema.properties[key]) === JSON.stringify(schema.properties[key]));
  const shared = Object.keys(schema.properties).filter(same);
  return `${[
    '# Reference',
    '`make gallery` writes this page from the daemon\'s schemas. To change it, change the parameter tables.',
    `Types: ${links(types)}.`,
    `Modifiers: ${links(modifiers)}.`,
    '## Every type',
    'One number stands for a vector of equal parts. Where a default is blank, the parameter may be left out.',
    tableOf(schema, shared),
    '## Types',
    ...types.flatMap((type) => sectionOf(type, shared)),
    '## Modifiers',
    ...modifiers.flatMap((modifier) => sectionOf(modifier, [])),
    '## Field nodes',
    'A `field` is a tree of these. Each also takes the parameters that are listed under `field` in [sdf](#sdf).',
    ...nodeSections(schemas.field),
  ].join('\n\n')}\n`;
}
