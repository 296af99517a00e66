// Each type and modifier in each format, gzipped unless the format compresses itself.
import { request } from '../../support/daemon.mjs';
import { registry, startSurveyDaemon } from '../cases/cases.mjs';
import { seedFor } from '../random.mjs';
import { checked, figure, groupsOf, largestOf, medianOf, mostOf, times } from '../report/tables.mjs';
import * as rules from './rules.mjs';

const OWN_STAGES = ['encode', 'compress'];

// Each format with each compression that changes its file.
async function allOutputs({ format: { enum: formats }, compression: { enum: compressions } }) {
  const daemon = await startSurveyDaemon(), outputs = new Map();
  for (const output of formats.flatMap((format) => compressions.map((compression) => ({ format, compression })))) {
    const { status, headers } = await request(daemon, { path: '/v1/mesh', body: { type: 'box', output } });
    if (status === 200 && !outputs.has(headers.etag)) outputs.set(headers.etag, output);
  }
  await daemon.stop();
  return [...outputs.values()];
}

function summaryOf(runs) {
  const { tiny, usual } = runs;
  return {
    tiny: 1000 * rules.timeOf(tiny, OWN_STAGES),
    ...usual && {
      encode: rules.perTriangle(usual, usual.encode.ms),
      compress: usual.compress && rules.perTriangle(usual, usual.compress.ms),
      bytes: (usual.compress ?? usual.encode).bytes / usual.triangles,
      peak: rules.peakOf(usual, OWN_STAGES) / usual.triangles,
      copies: rules.timeOf(usual, OWN_STAGES) / Math.max(usual.build.copy, usual.encode.copy),
    },
    growth: rules.growthOf(runs, (run) => rules.timeOf(run, OWN_STAGES)),
    asCopy: rules.growsAsCopy(runs, OWN_STAGES, rules.MOST_GROWTH),
    memoryGrowth: rules.growthOf(runs, (run) => rules.peakOf(run, OWN_STAGES)),
    // Where building alone is over the limit, that is the type's finding.
    ...rules.memoryOf(runs, ['build']) <= rules.MOST_MEMORY && {
      memory: rules.memoryOf(runs, OWN_STAGES),
      memoryLessFile: rules.memoryOf(runs, OWN_STAGES, (run) => run.encode.bytes),
    },
    runs,
  };
}

// A format's size is the mesh's, whatever the type's is.
const timeOutputs = (job, size, outputs, options) =>
  (job ? rules.timeJob(job, rules.MILLISECONDS[size] / 2, outputs, options) : []).map((run) => ({ ...run, size: run.build.bytes }));

export default async function* measure() {
  const { mainCases, outputRules } = await registry(), outputs = await allOutputs(outputRules);
  for (const [number, { subject, name, sizes }] of mainCases.entries()) {
    const [tiny, usual] = ['tiny', 'usual'].map((size) => timeOutputs(sizes[size], size, outputs));
    const withZstd = timeOutputs(sizes.usual, 'usual', outputs, ['-z']);
    // At ten times the size, all the formats would take minutes, so the types take turns at them.
    const drawn = (seedFor('outputs') + number) % outputs.length, [large] = timeOutputs(sizes.large, 'large', [outputs[drawn]]);
    for (const [i, { format, compression }] of outputs.entries()) {
      const runs = { tiny: tiny[i], ...usual[i] && { usual: usual[i] }, ...large && i === drawn && { large } };
      const zstd = withZstd[i]?.compress && rules.perTriangle(withZstd[i], withZstd[i].compress.ms);
      yield { subject, name, format: compression === 'none' ? format : `${compression} ${format}`, ...summaryOf(runs), zstd };
    }
  }
}

const FIGURES = { 'Tiny, µs': 'tiny', Encode: 'encode', Gzip: 'compress', Zstd: 'zstd', Bytes: 'bytes', 'Peak, bytes': 'peak' };

export const summary = (records) => groupsOf(records, (it) => it.format).map((cases) => {
  const slowest = largestOf(cases, (it) => it.copies);
  return {
    Format: slowest.format,
    ...Object.fromEntries(Object.entries(FIGURES).map(([title, key]) => [title, figure(medianOf(cases, (it) => it[key]))])),
    Copies: times(medianOf(cases, (it) => it.copies)),
    'The most': slowest.copies && `${times(slowest.copies)} (${slowest.subject})`,
    '10× size': checked(mostOf(cases, (it) => it.growth), rules.MOST_GROWTH),
    Memory: checked(mostOf(cases, (it) => it.memory), rules.MOST_MEMORY),
    'Less the file': times(mostOf(cases, (it) => it.memoryLessFile)),
  };
});

export const findings = (it) => [...rules.findingsOf(it, rules.MOST_GROWTH), { kind: 'encode and gzip, in copies', ratio: it.copies }]
  .map((finding) => ({ what: `${it.format}: ${it.name}`, group: it.format, ...finding }));
