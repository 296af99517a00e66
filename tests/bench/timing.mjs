// Each timer gives {value, bytes, triangles}: the run with the median time, in milliseconds.
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { MESHD } from '../support/daemon.mjs';

const PHASE_MS = 150;

export const median = (runs) => [...runs].sort((a, b) => a.value - b.value)[runs.length >> 1];

// Calls `measure` for a while to warm up, then for as long again to count.
export async function medianRun(measure) {
  const phase = async (leastRuns) => {
    const runs = [], end = performance.now() + PHASE_MS;
    while (runs.length < leastRuns || performance.now() < end) runs.push(await measure());
    return runs;
  };
  await phase(4);
  return median(await phase(7));
}

// `work` returns its {bytes, triangles}.
export const timeInProcess = (work) => medianRun(() => {
  const start = performance.now();
  const outcome = work();
  return { value: performance.now() - start, ...outcome };
});

// All that time_core.c prints for a spec. `options` are its arguments.
export function timeStages(spec, options = []) {
  const program = join(dirname(MESHD), 'tests/bench/time_core');
  return JSON.parse(execFileSync(program, options, { input: JSON.stringify(spec), encoding: 'utf8', stdio: 'pipe' }));
}

// `stage` is one of time_core.c's.
export function timeCore(stage, spec) {
  const { triangles, [stage]: { ms, bytes, peak } } = timeStages(spec, ['-t', PHASE_MS, stage]);
  return { value: ms, bytes: stage === 'build' ? 0 : bytes, triangles, peak };
}
