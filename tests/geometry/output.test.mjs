// Targets and tangents.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { shownTriangles } from '../support/results.mjs';
import { examplesOf, fetchResult, fetchTypes } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { split } from '../support/vectors.mjs';

// From docs/targets.md. `hand` is -1 where the engine shows coordinates mirrored, `winding` is 1 where
// (b-a)x(c-a) points out, `vUp` is 1 where v runs up the picture, and `bitangent` is 1 where that points up it.
const ENGINES = {
  gltf: { hand: 1, winding: 1, vUp: -1, bitangent: 1 },
  three: { hand: 1, winding: 1, vUp: 1, bitangent: 1 },
  unity: { hand: -1, winding: 1, vUp: 1, bitangent: 1 },
  godot: { hand: 1, winding: -1, vUp: -1, bitangent: 1 },
  babylon: { hand: -1, winding: -1, vUp: 1, bitangent: 1 },
  unreal: { hand: -1, winding: -1, vUp: -1, bitangent: -1 },
};
const attributes = ['position', 'normal', 'uv', 'tangent'];
const vectors = (values, size) => split(values, size).map((value) => new Vector3(...value.slice(0, 3)));

// For each triangle with a picture on it: its face, the directions of growing u and v, and its vertices.
function framesOf(mesh) {
  const [positions, normals, tangents] = [vectors(mesh.positions, 3), vectors(mesh.normals, 3), vectors(mesh.tangents, 4)];
  const uvs = split(mesh.uvs, 2);
  return split(mesh.indices, 3).flatMap((corners) => {
    const [e1, e2] = [1, 2].map((k) => positions[corners[k]].clone().sub(positions[corners[0]]));
    const [[du1, dv1], [du2, dv2]] = [1, 2].map((k) => uvs[corners[k]].map((value, i) => value - uvs[corners[0]][i]));
    const area = du1 * dv2 - du2 * dv1;
    const mix = (a, b) => e1.clone().multiplyScalar(a / area).addScaledVector(e2, b / area).normalize();
    const vertices = corners.map((v) => ({ normal: normals[v], tangent: tangents[v], sign: mesh.tangents[4 * v + 3] }));
    return Math.abs(area) > 1e-7 ? [{ face: e1.clone().cross(e2), alongU: mix(dv2, -dv1), alongV: mix(-du2, du1), vertices }] : [];
  });
}

function assertTangentsFollowUvs(mesh, engine) {
  const frames = framesOf(mesh);
  assert.ok(frames.length > 0);
  for (const { alongU, alongV, vertices } of frames) {
    for (const { normal, tangent, sign } of vertices) {
      assert.ok(Math.abs(tangent.dot(normal)) < 1e-5 && tangent.dot(alongU) > 0.5);
      assert.ok(normal.clone().cross(tangent).dot(alongV) * sign * engine.vUp * engine.bitangent > 0.3);
    }
  }
}

for (const [target, engine] of Object.entries(ENGINES)) {
  test(`${target} gets outward faces, an upright unmirrored picture, and tangents to match`, async () => {
    const mesh = await fetchMesh({ type: 'icosphere', subdivisions: 2 }, { target, attributes });
    const up = target === 'unreal' ? new Vector3(0, 0, 1) : new Vector3(0, 1, 0);
    for (const { face, alongU, alongV, vertices: [{ normal }] } of framesOf(mesh)) {
      assert.ok(face.dot(normal) * engine.winding > 0);
      assert.ok(alongV.dot(up) * engine.vUp > 0);
      assert.ok(alongU.clone().cross(alongV).dot(normal) * engine.vUp * engine.hand > 0);
    }
    assertTangentsFollowUvs(mesh, engine);
  });

  test(`${target} gets tangents that follow mirrored UVs and back faces`, async () => {
    const positions = [0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0];
    const folded =
      { type: 'mesh', topology: 'quads', positions, indices: [0, 1, 4, 3, 1, 2, 5, 4], uvs: [0, 1, 1, 1, 0, 1, 0, 0, 1, 0, 0, 0] };
    const mesh = await fetchMesh(folded, { target, attributes });
    assert.equal(mesh.positions.length / 3, 8, 'only the two vertices on the fold are split');
    assertTangentsFollowUvs(mesh, engine);
    assertTangentsFollowUvs(await fetchMesh({ type: 'plane', bend: 'n', double_sided: true }, { target, attributes }), engine);
  });

  test(`${target} keeps the coordinates of the spec`, async () => {
    const part = { type: 'plane', segments: 1, bend: 'u', rotate: [10, 20, 30], scale: [1, 2, 3] };
    const spec = { type: 'scene', parts: [{ ...part, translate: [1, 2, 3] }, part, { type: 'grid', cells: 1, offset: [1e6, 2e6, 3e6] }] };
    const sorted = async (name) => shownTriangles(await fetchResult(daemon, spec, { target: name })).flat()
      .map(([x, y, z]) => (name === 'unreal' ? [x / 100, z / 100, y / 100] : [x, y, z]).map((value) => value.toFixed(1)).join()).sort();
    assert.deepEqual(await sorted(target), await sorted('gltf'));
  });
}

test('every example has unit tangents at right angles to its normals', async () => {
  for (const { name, spec } of examplesOf(await fetchTypes(daemon))) {
    for (const mesh of (await fetchResult(daemon, spec, { attributes: ['tangent'] })).meshes) {
      const normals = vectors(mesh.normals, 3);
      assert.equal(mesh.uvs, undefined);
      assert.ok(vectors(mesh.tangents, 4).every((it, v) => Math.abs(it.length() - 1) < 1e-5 && Math.abs(it.dot(normals[v])) < 1e-4), name);
    }
  }
});
