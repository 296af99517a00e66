// Round shapes, stairs and sweeps build their position-only meshes directly. These must be the full mesh, welded.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cornersOf } from '../support/results.mjs';
import { examplesOf, fetchTypes } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { split } from '../support/vectors.mjs';

const TURNED = ['uv_sphere', 'cylinder', 'cone', 'capsule', 'torus', 'disc', 'pipe', 'lathe'];
const VARIANTS = [
  ...TURNED.map((type) => [type, [{}, { angle: 100, segments: [1, 5] }, { angle: 250, segments: 5 }, { angle: 360, segments: 3 }]]),
  ['cylinder', [{ caps: false, angle: 90 }]],
  ['pipe', [{ caps: false }]],
  ['torus_knot', [{}]],
  ['stairs', [{}, { sides: false }, { steps: 1, angle: -30 }]],
  ['sweep', [{}, { closed: true }, { closed: true, curve: 'linear' }, { closed: false, curve: 'linear', caps: false }]],
];
const examples = examplesOf(await fetchTypes(daemon)).map(({ spec }) => spec).filter((spec) => !spec.modifiers);

for (const [type, variants] of VARIANTS) {
  test(`a ${type} without normals and UVs has the same triangles on distinct positions`, async () => {
    const specs = examples.filter((spec) => spec.type === type).flatMap((spec) => variants.map((variant) => ({ ...spec, ...variant })));
    assert.ok(specs.length > 0);
    for (const spec of specs) {
      const meshes = [await fetchMesh(spec), await fetchMesh(spec, { attributes: ['position'] })];
      const [full, bare] = meshes.map((mesh) => split(mesh.positions, 3).map(String));
      assert.deepEqual(cornersOf(meshes[1], bare), cornersOf(meshes[0], full), JSON.stringify(spec));
      assert.equal(bare.length, new Set(cornersOf(meshes[0], full).flat()).size, JSON.stringify(spec));
    }
  });
}
