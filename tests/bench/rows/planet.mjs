// A planet's step after a small camera move, against its first full request. All are cache misses.
import assert from 'node:assert/strict';
import { startDaemon } from '../../support/daemon.mjs';
import { fetchResult } from '../../support/service.mjs';
import { scale } from '../../support/vectors.mjs';
import { connectClient } from '../client.mjs';

const RADIUS = 6371000, STEPS = 60, FULL_EVERY = 4;
const PLANET = { type: 'planet', radius: RADIUS, noise: { octaves: 16 } };
const FLIGHTS = [{ height: 2, move: 1 }, { height: 1000, move: 10 }, { height: 400000, move: 4000 }]
  .flatMap((flight) => ['bin', 'glb'].map((format) => ({ ...flight, format })));

// The mean, as a median would hide the steps that need the most patches.
const meanOf = (runs) => ({
  value: runs.reduce((sum, run) => sum + run.value, 0) / runs.length,
  bytes: Math.round(runs.reduce((sum, run) => sum + run.bytes, 0) / runs.length),
});

export default async function* measure() {
  const daemon = await startDaemon(['--workers', '1']), client = await connectClient(daemon.port);
  const infoAt = async (camera) => (await fetchResult(daemon, { ...PLANET, camera, meshes: false })).info;
  const timeMiss = async (spec) => {
    const reply = await client.post({ ...PLANET, ...spec }, 'identity');
    assert.match(reply.head, /^HTTP\/1.1 200 [^]*^x-cache: miss/im);
    return reply;
  };
  for (const { height, move, format } of FLIGHTS) {
    // The flight is worked out first, so that no other request overlaps a timed one.
    const stops = [], steps = [], fulls = [];
    for (let i = 0; i <= STEPS; i++) {
      const angle = 0.4 + (i * move) / RADIUS, up = [0.6 * Math.cos(angle), Math.sin(angle), 0.8 * Math.cos(angle)];
      const camera = scale(up, (await infoAt(up)).ground + height);
      stops.push({ camera, patches: (await infoAt(camera)).patches.map((it) => it.name) });
    }
    for (const [i, { camera }] of stops.entries()) {
      if (i > 0) steps.push(await timeMiss({ camera, have: stops[i - 1].patches, output: { format } }));
      if (i % FULL_EVERY === 0) fulls.push(await timeMiss({ camera, output: { format } }));
    }
    const what = `Planet step, ${format}, ${move} m at ${height} m`;
    yield { what, unit: 'ms', ours: meanOf(steps), peerName: 'The full request', peer: meanOf(fulls.slice(1)), factor: 20 };
  }
  client.close();
  await daemon.stop();
}
