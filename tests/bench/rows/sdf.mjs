// Distance fields. meshd's time includes evaluating the field; three.js is given the samples.
import assert from 'node:assert/strict';
import { MeshBasicMaterial } from 'three';
import { MarchingCubes } from 'three/addons/objects/MarchingCubes.js';
import { timeCore, timeInProcess } from '../timing.mjs';

const output = { attributes: ['position', 'normal'] };

function sampledSphere(cells, radius) {
  // It leaves out one cell on the low sides and two on the high ones.
  const side = cells + 4, cubes = new MarchingCubes(side, new MeshBasicMaterial(), false, false, 12 * cells ** 2);
  const along = (i, axis) => (Math.floor(i / side ** axis) % side) - 1 - cells / 2;
  cubes.isolation = 0;
  cubes.field.set(cubes.field.map((_, i) => radius - Math.hypot(along(i, 0), along(i, 1), along(i, 2))));
  return cubes;
}

export default async function* measure() {
  for (const cells of [32, 128]) {
    const radius = 0.47 * cells, cubes = sampledSphere(cells, radius);
    const box = { min: -cells / 2, max: cells / 2, cell_size: 1 };
    const ours = timeCore('build', { type: 'sdf', field: { type: 'sphere', radius }, ...box, output });
    const peer = await timeInProcess(() => {
      cubes.update();
      return { triangles: cubes.geometry.drawRange.count / 3 };
    });
    assert.equal(ours.triangles, peer.triangles, 'three.js builds another sphere');
    yield { what: `Isosurface, sphere in ${cells}³ cells`, unit: 'ms', ours, peerName: 'three.js MarchingCubes', peer };
  }
}
