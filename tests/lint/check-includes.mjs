// Fails if one of the named C files includes a header from a layer that it may not see.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';

const PUBLIC = 'core/meshd.h';
const BASE = [PUBLIC, 'core/base/'];
const RESULTS = [...BASE, 'core/kernels/', 'core/mesh/'];
const SHAPES = [...RESULTS, 'core/spec/', 'core/geometry/', 'core/fields/'];
const SERVER_BASE = [PUBLIC, 'api/', 'server/base/', 'server/config.h'];

// What each layer may include besides itself. A file is in the first layer that its path starts with.
const LAYERS = {
  [PUBLIC]: [],
  'core/base/': BASE,
  'core/kernels/': BASE,
  'core/mesh/': RESULTS,
  'core/spec/': RESULTS,
  'core/formats/output.': [...RESULTS, 'core/formats/', 'core/spec/'], // declares the parameters of `output`
  'core/formats/': RESULTS,
  'core/geometry/': SHAPES,
  'core/fields/': [...RESULTS, 'core/spec/'],
  'core/generators/': SHAPES,
  'core/modifiers/': SHAPES,
  'core/': [],
  'api/clients/': [],
  'api/': [PUBLIC],
  'server/base/': [],
  'server/config.h': ['api/', 'server/base/'],
  'server/work/': SERVER_BASE,
  'server/http/': [...SERVER_BASE, 'server/work/'],
  'server/': [PUBLIC, 'api/'],
};

function faultsOf(file) {
  const layer = Object.keys(LAYERS).find(prefix => file.startsWith(prefix));
  const allowed = [layer, ...LAYERS[layer]];
  const includes = [...readFileSync(file, 'utf8').matchAll(/^\s*#\s*include\s*["<](.+?)[">]/gm)];
  return includes.flatMap(([, name]) => {
    const header = [join(dirname(file), name), normalize(name)].find(existsSync);
    const wrong = header ? !allowed.some(prefix => header.startsWith(prefix)) : name === 'microhttpd.h' && layer !== 'server/http/';
    return wrong ? [`${file}: ${layer} may not include ${header ?? name}`] : [];
  });
}

const faults = process.argv.slice(2).flatMap(faultsOf);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length ? 1 : 0;
