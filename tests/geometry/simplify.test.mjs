// The simplify modifier and levels of detail.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Triangle, Vector3 } from 'three';
import { assertClose } from '../support/assertions.mjs';
import { cornersOf } from '../support/results.mjs';
import { irregularSheet } from '../support/samples.mjs';
import { fetchFile, fetchResult } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { add, areaVector, dot, normalize, split } from '../support/vectors.mjs';
import { assertNormalsAgreeWithWinding, assertWatertight, edgesOf, measure, uvAreas } from './surface.mjs';

const BARE = { attributes: ['position'] }, SHADED = { attributes: ['position', 'normal'] };
const sphere = { type: 'icosphere', subdivisions: 4 };
const simplified = (spec, params, output) =>
  fetchMesh({ ...spec, modifiers: [...spec.modifiers ?? [], { type: 'simplify', ...params }] }, output);
const count = (mesh) => mesh.indices.length / 3;
const vectors = (mesh) => split(mesh.positions, 3).map((point) => new Vector3(...point));

// From the coarse surface to the farthest vertex of the full one, trying every triangle.
function farthest(full, coarse) {
  const triangles = cornersOf(coarse, vectors(coarse)).map((corners) => new Triangle(...corners)), nearest = new Vector3();
  const distanceOf = (point) =>
    triangles.reduce((least, it) => Math.min(least, it.closestPointToPoint(point, nearest).distanceTo(point)), Infinity);
  return Math.max(...vectors(full).map(distanceOf));
}

test('simplify meets its ratio', async () => {
  const mesh = await simplified(sphere, { ratio: 0.25 }, SHADED);
  assert.equal(count(mesh), 1280);
  assertClose([measure(mesh).volume], [(4 * Math.PI) / 3], 0.1, 'volume');
});

test('simplify stops at its error, and not far short of it', async () => {
  for (const spec of [{ ...sphere, subdivisions: 3 }, irregularSheet(3, 24)]) {
    const strayed = farthest(await fetchMesh(spec), await simplified(spec, { ratio: 0, max_error: 0.04 }));
    assert.ok(strayed <= 0.04 && strayed > 0.01, `${spec.type} strays by ${strayed}`);
  }
});

test('a box of many segments keeps its shape and its texture', async () => {
  for (const size of [1e-5, 2, 1e8]) {
    const mesh = await simplified({ type: 'box', size, segments: 7 }, { ratio: 0.1 });
    assert.ok(count(mesh) <= 59);
    assertClose([measure(mesh).volume / size ** 3], [1], 1e-6, 'volume');
    assertClose([uvAreas(mesh).reduce((sum, area) => sum + Math.abs(area), 0)], [6], 1e-5, 'area in the picture');
  }
});

for (const spec of [
  { type: 'torus' }, { type: 'uv_sphere' }, { type: 'cylinder', segments: [90, 6] }, { type: 'cone', segments: [90, 6] },
  { type: 'capsule' }, { type: 'torus_knot' }, { type: 'pipe', segments: [24, 6] }, { type: 'box', corner_radius: 0.2, segments: 4 },
]) {
  // Thin parts may be pinched, so each edge need only be crossed as often one way as the other.
  test(`a ${spec.type} stays closed at any ratio`, async () => {
    const full = await fetchMesh(spec);
    for (const output of [{}, BARE]) {
      for (const ratio of [0.5, 0.2, 0]) {
        const mesh = await simplified(spec, { ratio }, output), edges = edgesOf(mesh).flat();
        assert.deepEqual(edges.map(([a, b]) => `${a} ${b}`).sort(), edges.map(([a, b]) => `${b} ${a}`).sort());
        assert.ok(count(mesh) <= Math.max(ratio, 0.3) * count(full) + 2, `${count(mesh)} at ${ratio}`);
        if (ratio === 0.5) assertClose([measure(mesh).volume / measure(full).volume], [1], 0.1, 'volume');
      }
    }
  });
}

test('a mesh that is simplified in patches stays whole, and meets its ratio', async () => {
  for (const ratio of [0.5, 0.1, 0.01]) {
    const mesh = await simplified({ ...sphere, subdivisions: 5 }, { ratio });
    assertWatertight(mesh);
    assertNormalsAgreeWithWinding(mesh);
    assertClose([count(mesh) / 20480 / ratio], [1], 0.02, 'share');
  }
});

test('a fine sphere grows no fins, and a long border no triangles without area', async () => {
  for (const ratio of [0.7, 0.5, 0.2]) assertWatertight(await simplified({ ...sphere, subdivisions: 6 }, { ratio }, SHADED));
  const plane = await simplified({ type: 'plane', segments: 150 }, { ratio: 0.03 }, SHADED);
  assert.ok(cornersOf(plane, split(plane.positions, 3)).every((corners) => areaVector(corners)[1] !== 0));
});

test('the many vertices of a pole do not use up the share', async () => {
  for (const [spec, ratio] of [[{ type: 'uv_sphere', segments: [96, 48] }, 0.04], [{ type: 'cone', segments: [64, 16] }, 0.04]]) {
    const mesh = await simplified(spec, { ratio }), share = measure(mesh).volume / measure(await fetchMesh(spec)).volume;
    assert.ok(share > 0.9, `a ${spec.type} keeps ${share} of its volume`);
    assertNormalsAgreeWithWinding(mesh);
  }
});

test('types that count their triangles late are charged for those that they make', async () => {
  for (const spec of [{ type: 'sweep', points: [0, 0, 0, 0, 1, 0], steps: 8 }, { type: 'lathe', profile: [[1, 0], [1, 1]], steps: 8 }]) {
    assert.equal(count(await simplified(spec, { ratio: 0.5 })), count(await fetchMesh(spec)) / 2);
  }
});

const COARSE = [[{ type: 'torus_knot' }, 0.02], [{ type: 'sweep', points: [[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 1, 1]] }, 0.1]];

function assertNoneFacesAway(mesh) {
  const normals = cornersOf(mesh, split(mesh.normals, 3));
  const away = cornersOf(mesh, split(mesh.positions, 3)).filter((corners, t) => dot(areaVector(corners), normals[t].reduce(add)) < 0);
  assert.deepEqual(away, []);
  assert.ok(count(mesh) >= 12);
}

test('no triangle of a very coarse result faces away from its normals', async () => {
  for (const [spec, ratio] of COARSE) {
    assertNoneFacesAway(await simplified(spec, { ratio }));
    assertNoneFacesAway(await fetchMesh(spec, { lods: [ratio] }));
  }
});

test('a flat-shaded mesh shrinks, and is flat-shaded still', async () => {
  const flat = { ...sphere, modifiers: [{ type: 'normals', mode: 'flat' }] };
  for (const mesh of [await simplified(flat, { ratio: 0.1 }), (await fetchResult(daemon, flat, { lods: [1, 0.1] })).meshes[1]]) {
    assert.equal(count(mesh), 512);
    assertWatertight(mesh);
    const faces = cornersOf(mesh, split(mesh.positions, 3)).map((corners) => corners.map(() => normalize(areaVector(corners))));
    assertClose(cornersOf(mesh, split(mesh.normals, 3)), faces, 1e-5, 'normals');
  }
});

test('both sides of a double-sided part shrink', async () => {
  for (const part of [sphere, { type: 'plane', segments: 32, bend: 'n' }]) {
    for (const output of [{}, BARE]) {
      const spec = { type: 'scene', parts: [{ ...part, double_sided: true }] };
      const full = await fetchMesh(spec, output), mesh = await simplified(spec, { ratio: 0.25 }, output);
      assert.equal(count(mesh), count(full) / 4);
      assertClose([measure(mesh).area / measure(full).area, measure(mesh).volume], [1, 0], 0.01, 'area and volume');
      if (mesh.normals) assertNormalsAgreeWithWinding(mesh);
    }
  }
});

test('the border between two submeshes stays', async () => {
  const spec = { type: 'grid', cells: 12, materials: Array.from({ length: 144 }, (_, i) => Number(i % 12 + Math.floor(i / 12) > 9)) };
  const shared = (mesh) => {
    const points = split(mesh.positions, 3).map(String);
    const [a, b] = mesh.submeshes.map((run) => new Set(mesh.indices.slice(run.start, run.start + run.count).map((v) => points[v])));
    return [...a].filter((point) => b.has(point)).sort();
  };
  const full = await fetchMesh(spec, BARE), mesh = await simplified(spec, { ratio: 0.3 }, BARE);
  assert.ok(count(mesh) < count(full) / 2 && shared(full).length > 10);
  assert.deepEqual(shared(mesh), shared(full));
});

test('the error of a level of a rough surface is the distance that a full search finds', async () => {
  for (const spec of [irregularSheet(5, 30, { shuffle: true }), { ...sphere, subdivisions: 3, modifiers: [{ type: 'displace' }] }]) {
    const [full, ...levels] = (await fetchResult(daemon, spec, { lods: [1, 0.5, 0.15] })).meshes;
    assertClose(levels.map(({ error }) => error), levels.map((mesh) => farthest(full, mesh)), 1e-5, 'errors');
  }
});

test('levels of a sphere shrink as asked, stay closed, keep the seam, and stray as far as they say', async () => {
  const spec = { type: 'icosphere', subdivisions: 4, radius: 10 };
  const lods = [1, 0.5, 0.1];
  const { meshes } = await fetchResult(daemon, spec, { lods });
  const report = JSON.parse(await fetchFile(daemon, spec, { format: 'report', lods }));
  assert.deepEqual(meshes[0], await fetchMesh(spec));
  meshes.forEach((mesh, lod) => {
    assert.equal(mesh.lod, lod);
    assert.ok(Math.abs(mesh.indices.length / 3 / 5120 - lods[lod]) < 0.01);
    assertNormalsAgreeWithWinding(mesh);
    assert.ok(report.meshes[lod].closed && report.meshes[lod].manifold);
    assert.ok(cornersOf(mesh, split(mesh.uvs, 2)).every((uvs) =>
      Math.max(...uvs.map(([u]) => u)) - Math.min(...uvs.map(([u]) => u)) < 0.75));
    const strayed = lod && farthest(meshes[0], mesh);
    assert.ok(Math.abs(mesh.error - strayed) < 1e-5, `LOD ${lod} says ${mesh.error} and strays by ${strayed}`);
  });
});

test('levels keep every vertex of an open border, and simplify both sides alike', async () => {
  const spec = { type: 'plane', segments: 32, bend: 'n' };
  const [full, coarse] = (await fetchResult(daemon, spec, { lods: [1, 0.15] })).meshes;
  const border = (mesh) => split(mesh.positions, 3).filter(([x, , z]) => Math.abs(x) === 0.5 || Math.abs(z) === 0.5).map(String).sort();
  assert.ok(coarse.indices.length < 0.16 * full.indices.length);
  assert.deepEqual(border(coarse), border(full));
  const both = (await fetchResult(daemon, { ...spec, double_sided: true }, { lods: [1, 0.15] })).meshes[1];
  assert.equal(both.indices.length, 2 * coarse.indices.length);
});
