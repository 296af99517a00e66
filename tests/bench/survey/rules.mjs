// The rules that every job is held to, on what time_core gives for it.
import { jsonOf } from '../cases/cases.mjs';
import { timeSpecs } from '../timing.mjs';

export const MOST_GROWTH = 12, MOST_SORTING_GROWTH = 15, MOST_MEMORY = 3;
const SPARE_MEMORY = 1 << 20;
export const MILLISECONDS = { tiny: 3, usual: 25, large: 50 }; // for one figure

export const STAGES = ['parse', 'build', 'encode', 'compress'];
export const timeOf = (run, stages = STAGES) => stages.reduce((sum, stage) => sum + (run[stage]?.ms ?? 0), 0);
const copyOf = (run, stages) => stages.reduce((sum, stage) => sum + (run[stage]?.copy ?? 0), 0);
export const peakOf = (run, stages) => Math.max(...stages.map((stage) => run[stage]?.peak ?? 0));
export const perTriangle = (run, milliseconds) => (1e6 * milliseconds) / run.triangles; // nanoseconds

// A run for each output. `options` are time_core's.
export function timeJob(job, milliseconds, outputs, options = []) {
  const runs = timeSpecs(outputs.map((output) => jsonOf(job, output)), ['-t', milliseconds, ...options]);
  return runs.map((run) => ({ ...run, size: job.size ?? run.triangles, grid: job.grid ?? 0 }));
}

// What ten times the size multiplies a cost by. The two sizes need not be exactly that far apart.
export const growthOf = ({ usual, large }, costOf) =>
  large && (costOf(large) / costOf(usual)) ** (1 / Math.log10(large.size / usual.size));

// A machine's speed swings. So sizes that grow past the limit take two more turns, and each keeps its best run.
export function steadied(runs, timeAgain, stages, mostGrowth = MOST_GROWTH) {
  const best = { ...runs }, costOf = (run) => timeOf(run, stages);
  for (let turn = 0; turn < 2 && growthOf(best, costOf) > mostGrowth; turn++)
    for (const size of ['usual', 'large']) [best[size]] = [best[size], timeAgain(size)].sort((a, b) => costOf(a) - costOf(b));
  return best;
}

// The peak beside the input and its parse tree, in meshes or sample grids. A result's meshes count as one,
// because all are held until it is sent.
export const memoryOf = (runs, stages) => Math.max(...Object.values(runs).map((run) =>
  Math.max(0, peakOf(run, stages) - SPARE_MEMORY) / Math.max(run.build.bytes, run.grid)));

// The larger job no longer fits the processor's cache, so even a copy of its bytes grows by more than the limit.
// This says whether one such copy covers all the time over the limit.
export function growsAsCopy({ usual, large }, stages, mostGrowth) {
  const allowed = large && timeOf(usual, stages) * mostGrowth ** Math.log10(large.size / usual.size);
  return large && timeOf(large, stages) - allowed <= copyOf(large, stages);
}

// A finding is {what, kind, ratio}, and has a `limit` where there is a rule.
export const findingsOf = ({ growth, asCopy, memoryGrowth, memory }, mostGrowth) => [
  asCopy ? { kind: 'time at ten times the size, by less than one copy', group: 'all', ratio: growth, limit: mostGrowth }
    : { kind: 'time at ten times the size', ratio: growth, limit: mostGrowth },
  { kind: 'memory at ten times the size', ratio: memoryGrowth, limit: mostGrowth },
  { kind: 'peak memory, in meshes', ratio: memory, limit: MOST_MEMORY },
];
