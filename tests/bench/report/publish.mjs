// Writes the saved results into docs/performance.md, and draws its chart: make bench-docs
//
// A table stands between `<!-- bench: PART ... -->` and `<!-- end -->`. One that lacks results is left as it is.
import { readFileSync, writeFileSync } from 'node:fs';
import { loadResults, moduleOf, ROWS, SURVEYS } from '../results.mjs';
import { chartOf } from './chart.mjs';
import { markdownOf } from './tables.mjs';

const PAGE = new URL('../../../docs/performance.md', import.meta.url), CHART = new URL('pictures/performance.svg', PAGE);
const MARKED = /<!-- bench: ([\w -]+) -->\n[^]*?<!-- end -->/g;

async function tableOf(names) {
  const lines = [];
  for (const name of names) lines.push(...(await moduleOf(name)).summary(loadResults(name).records));
  return `<!-- bench: ${names.join(' ')} -->\n${markdownOf(lines)}\n<!-- end -->`;
}

let page = readFileSync(PAGE, 'utf8');
const tables = [...page.matchAll(MARKED)].map(([text, names]) => ({ text, names: names.split(' ') }));
const parts = [...SURVEYS, ...ROWS], marked = tables.flatMap((it) => it.names);
const strays = [...parts, ...marked].filter((name) => parts.includes(name) !== marked.includes(name));
if (strays.length > 0) throw new Error(`The marks in docs/performance.md and the benchmark's parts differ in: ${strays.join(' ')}`);

for (const { text, names } of tables) {
  const missing = names.filter((name) => !loadResults(name).isWhole);
  if (missing.length > 0) console.log(`Kept a table, as there is no whole run of: ${missing.join(' ')}`);
  else page = page.split(text).join(await tableOf(names));
}
writeFileSync(PAGE, page);
writeFileSync(CHART, chartOf(page));
