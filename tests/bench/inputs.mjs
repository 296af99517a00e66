// Input data that resembles what users send, at any size.
import { PNG } from 'pngjs';
import { ImprovedNoise } from 'three/addons/math/ImprovedNoise.js';
import { range } from '../support/vectors.mjs';
import { between } from './random.mjs';

const { sin, cos, floor, sqrt, PI } = Math;
const perlin = new ImprovedNoise();

// A shore with bays at every scale, in centimetres.
function shore(count, radius, [x, y]) {
  const waves = range(floor(Math.log2(count)) - 1)
    .map((octave) => [2 ** (octave + 1) + 1, 0.2 * 0.62 ** octave, between(`shore ${x} ${y} ${octave}`, 0, 2 * PI)]);
  return range(count).map((i) => {
    const angle = (2 * PI * i) / count;
    const reach = radius * waves.reduce((sum, [turns, height, phase]) => sum + height * sin(turns * angle + phase), 1);
    return [x + reach * cos(angle), y + reach * sin(angle)].map((value) => Math.round(100 * value) / 100);
  });
}

// Rings of `count` points, a fifth of them on islands.
export function lakeRings(count) {
  const side = Math.max(1, floor(sqrt(count / 200))), each = floor(count / 5 / side ** 2);
  const islands = range(side ** 2).map((i) =>
    shore(each, 90 / side, [i % side, floor(i / side)].map((at) => ((at + 0.5) / side - 0.5) * 600)));
  return [shore(count - each * side ** 2, 1000, [0, 0]), ...islands];
}

export const coilPoints = (count) => range(count).map((i) => [cos(i) * (3 + sin(i / 3)), i / 4, sin(i) * 3]);

export const vaseProfile = (count) => range(count).map((i) => [1 + 0.3 * sin((2 * PI * i) / count), (4 * i) / count]);

export const isCaveWall = (x, y) => sin(x / 9 + 2 * sin(y / 23)) + sin(y / 11 + 2 * sin(x / 17)) < 0.6;

// side × side values, x fastest.
export function squareOf(Type, side, valueAt) {
  const values = new Type(side * side);
  for (let i = 0; i < values.length; i++) values[i] = valueAt(i % side, floor(i / side));
  return values;
}

// In metres. A larger map has more hills, not smoother ones.
export function hills(side) {
  const layer = between('hills', 0, 200);
  return squareOf(Float32Array, side, (x, y) => 400 * perlin.noise(x / 60, layer, y / 60) + 40 * perlin.noise(x / 7, layer, y / 7));
}

// `colors` has a number 0xrrggbb for each pixel of a square.
export function pngOf(colors) {
  const side = sqrt(colors.length), data = Buffer.alloc(3 * colors.length);
  colors.forEach((color, i) => data.writeUIntBE(color, 3 * i, 3));
  return PNG.sync.write({ width: side, height: side, data }, { inputColorType: 2, inputHasAlpha: false, colorType: 2, deflateLevel: 3 });
}
