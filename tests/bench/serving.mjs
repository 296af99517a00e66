// Servers under wrk, taking turns so that a change in the machine's speed meets them all.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { metrics } from '../http/support.mjs';
import { wrk } from '../support/load.mjs';
import { median } from './timing.mjs';

const ROUNDS = 3;

// Of a process and its children. Linux counts in hundredths.
async function cpuSeconds(pid) {
  const fields = (await readFile(`/proc/${pid}/stat`, 'utf8')).split(') ')[1].split(' ');
  const children = (await readFile(`/proc/${pid}/task/${pid}/children`, 'utf8')).match(/\d+/g) ?? [];
  const own = (Number(fields[11]) + Number(fields[12])) / 100;
  return (await Promise.all(children.map(cpuSeconds))).reduce((sum, seconds) => sum + seconds, own);
}

// Each turn is a server and wrk's options. Gives each one's median requests a second, `byClock` and `byCpu`.
export async function ratesInTurn(turns) {
  const rounds = turns.map(() => []);
  for (let round = 0; round < ROUNDS; round++)
    for (const [i, [server, options]] of turns.entries()) {
      const cpuBefore = await cpuSeconds(server.pid), { total, rate, refused, broken } = await wrk(server, { seconds: 1, ...options });
      assert.ok(!refused && !broken, broken ?? `${refused} requests were refused`);
      rounds[i].push({ byClock: rate, byCpu: total / ((await cpuSeconds(server.pid)) - cpuBefore) });
    }
  const medianOf = (runs, name) => median(runs.map((run) => ({ value: run[name] })));
  return rounds.map((runs) => ({ byClock: medianOf(runs, 'byClock'), byCpu: medianOf(runs, 'byCpu') }));
}

// How many requests a daemon has answered without building for them.
export async function sparedBuilds(daemon) {
  const figures = await metrics(daemon);
  return figures['cache_requests_total{result="hit"}'] + figures['cache_requests_total{result="joined"}'];
}

// Lua that posts a spec, with `n` in place of "N".
export const posting = (spec) => `return "POST", "/v1/mesh", [[${JSON.stringify(spec).replace('"N"', ']] .. n .. [[')}]]`;
