// Each type and modifier by every way to get it, as lossless `bin`, beside the library alone.
import { execFileSync } from 'node:child_process';
import { MESHD, request } from '../../support/daemon.mjs';
import { split } from '../../support/vectors.mjs';
import { jsonOf, registry, startSurveyDaemon } from '../cases/cases.mjs';
import { connectClient } from '../client.mjs';
import { figure, groupsOf, largestOf, medianOf, times } from '../report/tables.mjs';
import { saveScratch } from '../results.mjs';
import { medianRun, timeClient, timeSpecs } from '../timing.mjs';
import { timeOf } from './rules.mjs';

const OUTPUT = { format: 'bin' }, LONGEST_URL = 8000;
const DURATIONS = { tiny: 2, usual: 8, large: 15 }, COMMAND_RUNS = 3;
const SIZE_NAMES = { tiny: 'Tiny', usual: 'Usual', large: 'Ten times' };

function urlOf(job) {
  const { type, ...fields } = JSON.parse(jsonOf(job));
  const pairs = Object.entries(fields).map(([name, value]) => [name, typeof value === 'object' ? JSON.stringify(value) : value]);
  return `/v1/mesh/${type}.bin?${new URLSearchParams(pairs)}`;
}

// A shell holds the clock, as starting a process from this large one takes longer than the command does.
function timeCommands(specFiles, runs) {
  const script = `for file; do for ((i = 0; i < ${runs}; i++)); do
    start=$EPOCHREALTIME; "$0" gen "$file" --workers 1 -o "$file.bin" || exit; echo $start $EPOCHREALTIME; rm "$file.bin"
  done; done`;
  const printed = execFileSync('bash', ['--norc', '-c', script, MESHD, ...specFiles], { encoding: 'utf8', env: { LC_ALL: 'C' } });
  const all = Array.from(printed.matchAll(/(\S+) (\S+)/g), ([, start, end]) => 1000 * (end - start));
  return split(all, runs).map((group) => medianOf(group, (ms) => ms));
}

async function inTurn(items, work) {
  const outcomes = [];
  for (const item of items) outcomes.push(await work(item));
  return outcomes;
}

// For each route, the milliseconds of each job.
async function timeRoutes(daemon, socket, jobs, duration) {
  const bodies = jobs.map((job) => jsonOf(job, OUTPUT));
  const timeRequest = async (options) => (await medianRun(socket.prepare(options), duration)).value;
  const replies = await inTurn(bodies, (body) => request(daemon, { path: '/v1/mesh', body }));
  const specFiles = bodies.map((body, i) => saveScratch(`${i}.json`, body));
  const replyFiles = replies.map(({ body }, i) => saveScratch(`${i}.bin`, body));
  const posts = await inTurn(bodies, (body) => timeRequest({ body }));
  return {
    Library: timeSpecs(bodies, ['-t', duration]).map((run) => timeOf(run)),
    POST: posts,
    GET: await inTurn(jobs.map(urlOf), (path) => path.length < LONGEST_URL && timeRequest({ path })),
    Batch: await inTurn(bodies, (body) => timeRequest({ path: '/v1/batch', body: `[${body}]` })),
    'Command line': timeCommands(specFiles, COMMAND_RUNS),
    JavaScript: timeClient('JavaScript', duration, ['request', daemon.url, ...specFiles]),
    C: timeClient('C', duration, ['decode', ...replyFiles]).map((decoding, i) => posts[i] + decoding),
    'C#': timeClient('C#', duration, ['request', daemon.url, ...specFiles]),
  };
}

export default async function* measure() {
  const { mainCases } = await registry(), daemon = await startSurveyDaemon();
  const socket = await connectClient(daemon.port);
  for (const size of Object.keys(SIZE_NAMES)) {
    const cases = mainCases.filter((it) => it.sizes[size]);
    if (cases.length === 0) continue;
    const routes = await timeRoutes(daemon, socket, cases.map((it) => it.sizes[size]), DURATIONS[size]);
    for (const [i, { subject, name }] of cases.entries()) {
      const common = { subject, name, size, library: routes.Library[i], fitsUrl: Boolean(routes.GET[i]) };
      for (const [route, all] of Object.entries(routes)) if (all[i]) yield { ...common, route, ms: all[i] };
    }
  }
  socket.close();
  await daemon.stop();
}

const ratioOf = (it) => it.ms / it.library;

// The medians are of the jobs that every route can carry.
export const summary = (records) => groupsOf(records, (it) => it.route).map((runs) => {
  const worst = largestOf(runs.filter((it) => it.size !== 'tiny'), ratioOf);
  const medians = Object.entries(SIZE_NAMES).map(([size, title]) =>
    [`${title}, ms`, figure(medianOf(runs.filter((it) => it.size === size && it.fitsUrl), (it) => it.ms))]);
  const most = worst && worst.route !== 'Library' && `${times(ratioOf(worst))} (${worst.subject})`;
  return { Route: runs[0].route, ...Object.fromEntries(medians), 'The most, in library calls': most };
});

// A tiny request is mostly the fixed cost of its route.
export const findings = (it) => (it.size === 'tiny' || it.route === 'Library' ? []
  : [{ what: `${it.route}, ${it.size} ${it.name}`, group: it.route, kind: 'a route, in library calls', ratio: ratioOf(it) }]);
