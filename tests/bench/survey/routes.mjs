// Each type and modifier by every way to get it, as lossless `bin`, beside the library alone.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { Client } from '../../../api/clients/js/node.js';
import { MESHD, request } from '../../support/daemon.mjs';
import { jsonOf, registry, startSurveyDaemon } from '../cases/cases.mjs';
import { connectClient } from '../client.mjs';
import { figure, groupsOf, largestOf, medianOf, times } from '../report/tables.mjs';
import { scratchFile } from '../results.mjs';
import { median, medianRun, timeClient, timeInProcess } from '../timing.mjs';
import { MILLISECONDS, timeJob, timeOf } from './rules.mjs';

const OUTPUT = { format: 'bin' }, LONGEST_URL = 8000;
const WARM_UP = 500; // milliseconds, for the compiler to reach Node's fetch
const SIZE_NAMES = { tiny: 'Tiny', usual: 'Usual', large: 'Ten times' };

function urlOf(job) {
  const { type, ...fields } = JSON.parse(jsonOf(job));
  const pairs = Object.entries(fields).map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : value]);
  return `/v1/mesh/${type}.bin?${new URLSearchParams(pairs)}`;
}

function saved(name, data) {
  writeFileSync(scratchFile(name), data);
  return scratchFile(name);
}

// A shell holds the clock, as starting a process from this large one takes longer than the command does.
function timeCommand(specFile, runs) {
  const script = 'for ((i = 0; i < $0; i++)); do start=$EPOCHREALTIME; "$@" || exit; echo $start $EPOCHREALTIME; done';
  const command = [MESHD, 'gen', specFile, '--workers', '1', '-o', scratchFile('result.bin')];
  const printed = execFileSync('bash', ['--norc', '-c', script, runs, ...command], { encoding: 'utf8', env: { LC_ALL: 'C' } });
  return median(Array.from(printed.matchAll(/(\S+) (\S+)/g), ([, start, end]) => ({ value: 1000 * (end - start) }))).value;
}

// The milliseconds of each route but C#'s.
async function timeRoutes({ daemon, socket, client }, job, size) {
  const body = jsonOf(job, OUTPUT), path = urlOf(job), duration = MILLISECONDS[size] / 2;
  const timeRequest = async (options) => (await medianRun(socket.prepare(options), duration)).value;
  const file = saved('reply.bin', (await request(daemon, { path: '/v1/mesh', body })).body), post = await timeRequest({ body });
  return {
    Library: timeOf(timeJob(job, duration, [OUTPUT])[0]),
    POST: post,
    GET: path.length < LONGEST_URL ? await timeRequest({ path }) : undefined,
    Batch: await timeRequest({ path: '/v1/batch', body: `[${body}]` }),
    'Command line': timeCommand(saved('spec.json', body), size === 'large' ? 1 : 3),
    JavaScript: (await timeInProcess(() => client.mesh(job.spec), duration)).value,
    C: post + timeClient('C', duration, ['decode', file])[0],
  };
}

export default async function* measure() {
  const { mainCases } = await registry(), daemon = await startSurveyDaemon();
  const ways = { daemon, socket: await connectClient(daemon.port), client: new Client(daemon.url) };
  await timeInProcess(() => ways.client.mesh({ type: 'box' }), WARM_UP);
  for (const size of Object.keys(SIZE_NAMES)) {
    const cases = mainCases.filter((it) => it.sizes[size]);
    // In one process, as Mono is slow to start.
    const files = cases.map((it) => saved(`${it.subject}.json`, jsonOf(it.sizes[size], OUTPUT)));
    const csharp = timeClient('C#', MILLISECONDS[size] / 2, ['request', daemon.url, ...files]);
    for (const [i, { subject, name, sizes }] of cases.entries()) {
      const routes = { ...await timeRoutes(ways, sizes[size], size), 'C#': csharp[i] };
      for (const [route, ms] of Object.entries(routes)) if (ms) yield { subject, name, size, route, ms, library: routes.Library };
    }
  }
  ways.socket.close();
  await daemon.stop();
}

const ratioOf = (it) => it.ms / it.library;

export const summary = (records) => groupsOf(records, 'route').map((runs) => {
  const worst = largestOf(runs.filter((it) => it.size !== 'tiny'), ratioOf);
  const medians = Object.entries(SIZE_NAMES).map(([size, title]) =>
    [`${title}, ms`, figure(medianOf(runs.filter((it) => it.size === size), (it) => it.ms))]);
  const most = worst && worst.route !== 'Library' && `${times(ratioOf(worst))} (${worst.subject})`;
  return { Route: runs[0].route, ...Object.fromEntries(medians), 'The most, in library calls': most };
});

// A tiny request is mostly the fixed cost of its route.
export const findings = (it) => (it.size === 'tiny' || it.route === 'Library' ? []
  : [{ what: `${it.route}, ${it.size} ${it.name}`, group: it.route, kind: 'a route, in library calls', ratio: ratioOf(it) }]);
