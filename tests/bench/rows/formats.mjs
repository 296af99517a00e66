// A whole uncached request in each format, gzipped unless it compresses itself, against gzipped glb.
import { startDaemon } from '../../support/daemon.mjs';
import { timeMisses } from '../client.mjs';
import { SEGMENTS, SHAPES } from '../shapes.mjs';

const OUTPUTS = [
  ...['quantized', 'meshopt'].map((compression) => ({ format: 'glb', compression })),
  ...['none', 'quantized'].map((compression) => ({ format: 'bin', compression })),
  ...['gltf', 'json', 'obj', 'stl', 'report'].map((format) => ({ format })),
];

// Bent, so that its numbers have all their digits.
const bentPlane = (size) => ({ type: 'plane', size, bend: 'n', segments: SEGMENTS });

export default async function* measure() {
  // Without a cache, each reply's memory is reused, as it is once a cache has filled.
  const daemon = await startDaemon(['--workers', '1', '--cache-size', '0']);
  for (const [name, spec] of [['bent plane', bentPlane], [SHAPES[1].name, SHAPES[1].spec]]) {
    const peer = await timeMisses(daemon, spec, { format: 'glb' }, 'gzip');
    for (const output of OUTPUTS) {
      const gzipped = !(output.format === 'bin' && output.compression === 'quantized');
      const ours = await timeMisses(daemon, spec, output, gzipped ? 'gzip' : 'identity');
      const what = [`${name},`, gzipped && 'gzipped', output.compression, output.format].filter(Boolean).join(' ');
      yield { what, unit: 'ms', ours, peerName: 'gzipped glb', peer, atMost: 6 };
    }
  }
  await daemon.stop();
}
