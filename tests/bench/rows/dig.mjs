// One dig on a 1024² map of 64² chunks, against a cache hit and against the whole map; then a map 16 times as large.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { mapOf } from '../../geometry/dig-maps.mjs';
import { startDaemon } from '../../support/daemon.mjs';
import { roughHeights } from '../../support/samples.mjs';
import { fetchFile } from '../../support/service.mjs';
import { connectClient } from '../client.mjs';
import { isCaveWall } from '../inputs.mjs';
import { seedFor } from '../random.mjs';
import { medianRun, timeCore } from '../timing.mjs';

const SIDE = 1024, CHUNK = 64, NOISE = roughHeights(seedFor('dig noise'), SIDE * SIDE);

// Terrain and caves repeat, so that a larger map has the same detail.
const MAPS = {
  terrain: (x, y) => (y % SIDE) < 550 + 90 * Math.sin(x / 81.5) + 25 * Math.sin(x / 13),
  caves: isCaveWall,
  noise: (x, y) => NOISE[x + SIDE * y] > 0,
  checkerboard: (x, y) => (x + y) % 2,
};

// On the terrain's surface, and within one chunk. All radii are written with as many digits.
const dug = (spec, number = 0) => ({
  ...spec, chunk_size: CHUNK, edits: [{ type: 'circle', center: [288, 540], radius: (8 + number * 1e-5).toFixed(6) }],
});

async function timeRequests(daemon, specAt, cache) {
  const client = await connectClient(daemon.port);
  await client.post(specAt(), 'identity');
  return medianRun(async () => {
    const reply = await client.post(specAt(), 'identity');
    assert.match(reply.head, /^HTTP\/1.1 200 /);
    assert.equal(/^x-cache: (\w+)/im.exec(reply.head)[1], cache);
    return reply;
  }).finally(client.close);
}

// What one request adds to a new daemon's peak.
async function peakMemory(spec) {
  const daemon = await startDaemon(['--workers', '1']);
  const peak = async () => /^VmHWM:\s*(\d+)/m.exec(await readFile(`/proc/${daemon.pid}/status`, 'utf8'))[1] * 1024e-6;
  const before = await peak();
  await fetchFile(daemon, spec, { format: 'bin' });
  const value = (await peak()) - before;
  await daemon.stop();
  return { value };
}

export default async function* measure() {
  const daemon = await startDaemon(['--workers', '1']);
  for (const [name, solidAt] of Object.entries(MAPS)) {
    for (const style of name === 'caves' ? ['blocks', 'smooth'] : ['blocks']) {
      const spec = { ...mapOf([SIDE, SIDE], solidAt).spec, style, output: { format: 'bin' } };
      const change = (number) => ({ ...dug(spec, number), changed_since: 0 });
      let sent = 0;
      const ours = await timeRequests(daemon, () => change(++sent), 'miss'), peer = await timeRequests(daemon, () => change(0), 'hit');
      yield { what: `Dig request, ${name}, ${style}`, unit: 'ms', ours, peerName: 'a cache hit', peer, atMost: 3 };
      yield { what: `Dig one chunk, ${name}, ${style}`, unit: 'ms', ours: timeCore('build', change(0)),
        peerName: 'the whole map', peer: timeCore('build', dug(spec)), factor: 100 };
    }
  }
  await daemon.stop();

  for (const name of ['terrain', 'caves']) {
    const [small, large] = [SIDE, 4 * SIDE].map((side) => dug(mapOf([side, side], MAPS[name]).spec));
    const scaled = ({ value }) => ({ value: 16 * value }), peerName = '16 maps of 1024²';
    yield { what: `Dig 4096², ${name}, time`, unit: 'ms', ours: timeCore('build', large), peerName,
      peer: scaled(timeCore('build', small)), atMost: 2 };
    yield { what: `Dig 4096², ${name}, memory`, unit: 'MB', ours: await peakMemory(large), peerName,
      peer: scaled(await peakMemory(small)), atMost: 2 };
  }
}
