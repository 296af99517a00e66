// Load from wrk.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

let runs = 0;

// The first and last of the CPUs that this process may use: the least likely to share a core.
export function twoCpus() {
  const cpus = /^Cpus_allowed_list:\s*(.*)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1].split(/[,-]/);
  if (cpus.length < 2) throw new Error('this needs two CPUs');
  return [cpus[0], cpus.at(-1)];
}

export const onCpu = (cpu) => ['taskset', '--cpu-list', cpu];

// `choose` is Lua that returns a method, a path and a body for `n`, which float32 tells apart. With `once`
// it is called for the first request only, which costs wrk less. Each client pauses `delay` ms on average.
export async function wrk(server, { connections, seconds, choose, once = false, coding = 'identity', delay = 0, prefix = [] }) {
  const folder = await mkdtemp(join(tmpdir(), 'meshd-load-')), script = join(folder, 'load.lua');
  await writeFile(script, `
    local n = ${1 + (runs++ % 64) * 250e3}
    local function choose(n) ${choose} end
    wrk.headers["Accept-Encoding"] = "${coding}"
    ${once ? 'wrk.method, wrk.path, wrk.body = choose(n)' : `
    function request() n = n + 1; local method, path, body = choose(n); return wrk.format(method, path, nil, body) end`}
    ${delay ? `function delay() return math.random(0, ${Math.round(2 * delay)}) end` : ''}`);
  const [command, ...options] = [...prefix, 'wrk', '-t1', `-c${connections}`, `-d${seconds}s`, '--timeout', '60s', '-s', script];
  const { stdout } = await promisify(execFile)(command, [...options, server.url]).finally(() => rm(folder, { recursive: true }));
  const total = Number(/(\d+) requests in/.exec(stdout)[1]), rate = Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)[1]);
  const refused = Number(/Non-2xx or 3xx responses: (\d+)/.exec(stdout)?.[1] ?? 0);
  return { total, refused, rate, goodRate: (rate * (total - refused)) / total, broken: /Socket errors.*/.exec(stdout)?.[0] };
}
