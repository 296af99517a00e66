// Prints the median milliseconds of a whole request for each file: node time-client.mjs MS request URL SPEC_FILE...
import { readFileSync } from 'node:fs';
import { Client } from '../../api/clients/js/node.js';
import { timeInProcess } from '../bench/timing.mjs';

const WARM_UP = 500; // milliseconds, for the compiler to reach Node's fetch
const [duration, , url, ...files] = process.argv.slice(2), client = new Client(url);

await timeInProcess(() => client.mesh({ type: 'torus' }), WARM_UP);
for (const file of files) {
  const spec = JSON.parse(readFileSync(file, 'utf8'));
  console.log((await timeInProcess(() => client.mesh(spec), Number(duration))).value);
}
