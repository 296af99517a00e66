// Measures meshd, prints Markdown tables and saves the results: [SEED=number] [TYPES="name ..."] node bench.mjs [PART ...]
//
// The parts are the survey of the whole registry, in survey/, and the comparisons with peers, in rows/.
import { CHOSEN } from './cases/cases.mjs';
import { SEED } from './random.mjs';
import { missesOf, slowestOf } from './report/ranking.mjs';
import { cellsOf, markdownOf } from './report/tables.mjs';
import { MACHINE, moduleOf, ROWS, saveResults, SURVEYS } from './results.mjs';

const SLOWEST_SHOWN = 8;

const print = (lines) => lines.length > 0 && console.log(`${markdownOf(lines, { aligned: true })}\n`);

async function runPart(name) {
  const module = await moduleOf(name), records = [], start = performance.now();
  console.log(`## ${name}\n`);
  for await (const record of module.default()) records.push(record);
  saveResults(name, records, SURVEYS.includes(name) && CHOSEN.length > 0 && CHOSEN);
  print(module.details ? records.map((record) => cellsOf(module.details, record)) : module.summary(records));
  console.log(`It took ${Math.round((performance.now() - start) / 1000)} s.\n`);
  return { module, records };
}

// The survey comes last, as collecting its large inputs would slow the peers that run in this process.
const all = [...ROWS, ...SURVEYS], named = process.argv.slice(2);
if (!named.every((name) => all.includes(name))) {
  console.error(`The parts are: ${all.join(' ')}`);
  process.exit(2);
}

console.log(`${MACHINE}, SEED=${SEED}\n`);
const parts = [];
for (const name of named.length > 0 ? all.filter((it) => named.includes(it)) : CHOSEN.length > 0 ? SURVEYS : all) {
  try {
    parts.push(await runPart(name));
  } catch (error) {
    console.error(`${name} failed: ${error.stack}\n`);
    process.exitCode = 1;
  }
}
print(slowestOf(parts, SLOWEST_SHOWN));
print(missesOf(parts));
// A part that failed may have left its daemon running.
process.stdout.write('', () => process.exit());
