// From a reply's bytes to usable arrays in each client, and a whole request in JavaScript.
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Client, decode } from '../../../api/clients/js/node.js';
import { request, startDaemon } from '../../support/daemon.mjs';
import { fetchFile } from '../../support/service.mjs';
import { seedFor } from '../random.mjs';
import { saveScratch } from '../results.mjs';
import { timeClient, timeInProcess } from '../timing.mjs';

const BITS_PER_MS = 50e3, DURATION = 200;
const terrainOf = (segments) => ({ type: 'terrain', segments, noise: { seed: seedFor('clients') } });

const timeWork = async (work, bytes) => ({ ...await timeInProcess(work, DURATION), bytes });
const overLink = ({ value, bytes }) => ({ value: value + (8 * bytes) / BITS_PER_MS, bytes });
const loadGlb = (buffer) => new GLTFLoader().parseAsync(buffer, '');

async function* javascript(daemon, segments) {
  const spec = terrainOf(segments), name = `JS, ${segments}² terrain`;
  const bufferOf = async (output) => new Uint8Array(await fetchFile(daemon, spec, output)).buffer;
  const bin = await bufferOf({ format: 'bin', compression: 'none', target: 'three' }), glb = await bufferOf({ format: 'glb' });
  yield {
    what: `${name}, bytes to arrays`, unit: 'ms', factor: 2, ours: await timeWork(() => decode(bin), bin.byteLength),
    peerName: 'GLTFLoader.parse', peer: await timeWork(() => loadGlb(glb), glb.byteLength),
  };

  const client = new Client(daemon.url, { target: 'three', compression: 'quantized' });
  const gzipped = { method: 'POST', body: JSON.stringify(spec), headers: { 'Accept-Encoding': 'gzip' } };
  const glbBytes = (await request(daemon, { path: '/v1/mesh', ...gzipped })).body.length;
  const ours = await timeWork(() => client.mesh(spec), (await client.mesh(spec)).reply.bytes.length);
  const peer = await timeWork(async () => loadGlb(await (await fetch(`${daemon.url}/v1/mesh`, gzipped)).arrayBuffer()), glbBytes);
  const what = `${name}, quantized, 50 Mbit/s`;
  yield { what, unit: 'ms', ours: overLink(ours), peerName: 'gzipped glb', peer: overLink(peer), factor: 2 };
}

async function* compiled(daemon) {
  for (const compression of ['lossless', 'quantized']) {
    const file = await fetchFile(daemon, terrainOf(256), { format: 'bin', compression, target: 'unity' });
    const path = saveScratch('terrain.bin', file);
    for (const [language, step, note = ''] of [['C', 'decode'], ['C#', 'decode'], ['C#', 'recycle', ', recycled']]) {
      const [ours, peer] = [step, 'inflate'].map((it) => ({ value: timeClient(language, DURATION, [it, path])[0] }));
      const what = `${language}, 256² terrain, decode ${compression}${note}`;
      yield { what, unit: 'ms', ours, peerName: 'inflating it', peer, atMost: 3 };
    }
  }
}

export default async function* measure() {
  // Without a cache, every request generates and encodes.
  const daemon = await startDaemon(['--workers', '1', '--cache-size', '0']);
  for (const segments of [32, 256]) yield* javascript(daemon, segments);
  yield* compiled(daemon);
  await daemon.stop();
}
