// The parts of the benchmark, and their saved results: a file for each under build/bench.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { MESHD } from '../support/daemon.mjs';
import { SEED } from './random.mjs';
import * as comparisons from './report/comparisons.mjs';

const FOLDER = join(dirname(MESHD), 'bench'), SCRATCH = join(FOLDER, `scratch-${process.pid}`);

export const MACHINE = `${cpus()[0].model}, ${cpus().length} CPUs, Node ${process.version}`;
export const SURVEYS = ['types', 'outputs', 'uploads', 'routes'];
export const ROWS = readdirSync(new URL('rows', import.meta.url)).map((file) => basename(file, '.mjs'));

// Its default export yields records. `summary` makes a table of them, and `findings` the gaps of one.
export const moduleOf = async (name) =>
  (SURVEYS.includes(name) ? import(`./survey/${name}.mjs`) : { ...comparisons, ...await import(`./rows/${name}.mjs`) });

// Gives a file for another program to read, which lasts until this one ends.
export function saveScratch(name, data) {
  mkdirSync(SCRATCH, { recursive: true });
  writeFileSync(join(SCRATCH, name), data);
  return join(SCRATCH, name);
}
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true }));

const fileOf = (name) => join(FOLDER, `${name}.json`);

export const loadResults = (name) => (existsSync(fileOf(name)) ? JSON.parse(readFileSync(fileOf(name), 'utf8')) : { records: [] });

// With `subjects`, the records replace only those of the types and modifiers that it lists.
export function saveResults(name, records, subjects) {
  const earlier = subjects ? loadResults(name) : { records: [], isWhole: true };
  const all = [...earlier.records.filter((it) => !subjects.includes(it.subject)), ...records.map((it) => ({ ...it, seed: SEED }))];
  const order = [...earlier.records, ...records].map((it) => it.subject);
  all.sort((a, b) => order.indexOf(a.subject) - order.indexOf(b.subject));
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(fileOf(name), JSON.stringify({ machine: MACHINE, isWhole: earlier.isWhole, records: all }, null, 1));
}
