// Encoding `bin`, against meshoptimizer and zstd on the same buffers.
import { irregularSheet, roughGrid } from '../../support/samples.mjs';
import { seedFor } from '../random.mjs';
import { SEGMENTS, SHAPES, SIZE } from '../shapes.mjs';
import { timeCore } from '../timing.mjs';

const TARGET = { factor: 2, noLarger: true };
const PEER_STEPS = { lossless: 'peer', quantized: 'peer-quantized' };

export default function* measure() {
  const seed = seedFor('encode'), [side] = SEGMENTS;
  const meshes = [
    ...SHAPES.map(({ name, spec }) => ({ name, spec: spec(SIZE), targets: { lossless: TARGET } })),
    // Small cells keep the quantized positions within the peer's 16 bits.
    { name: `rough grid ${SEGMENTS.join('×')}`, spec: roughGrid(seed, SEGMENTS, SIZE / 40), targets: { lossless: TARGET } },
    { name: 'irregular upload', spec: irregularSheet(seed, side) },
    { name: 'shuffled upload', spec: irregularSheet(seed, side, { shuffle: true }) },
  ];
  for (const [compression, peerStep] of Object.entries(PEER_STEPS)) {
    for (const { name, spec, targets } of meshes) {
      yield {
        what: `Encode, ${compression}, ${name}`,
        unit: 'ms',
        ours: timeCore('encode', { ...spec, output: { format: 'bin', compression } }),
        peerName: 'meshoptimizer + zstd 1',
        peer: timeCore(peerStep, spec),
        ...targets?.[compression],
      };
    }
  }
}
