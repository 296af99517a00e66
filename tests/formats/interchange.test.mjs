// obj and stl through three.js's loaders, report against sums made here, and names in every format.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Triangle, Vector3 } from 'three';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { decode } from '../../api/clients/js/decode.js';
import { request } from '../support/daemon.mjs';
import { cornersOf, shownTriangles } from '../support/results.mjs';
import { fetchFile, fetchResult } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { split } from '../support/vectors.mjs';
import { CASES } from './cases.mjs';
import { assertValid, documentOf } from './gltf.mjs';

const loadObj = (file) => new OBJLoader().parse(file.toString()).children.filter((child) => child.isMesh);
const reportOf = async (spec) => JSON.parse(await fetchFile(daemon, spec, { format: 'report' }));

// Both loaders give float32.
function assertSameCorners(actual, expected, slack) {
  assert.equal(actual.length, expected.length);
  expected.forEach((value, i) => {
    if (!(Math.abs(actual[i] - value) <= 2e-7 * Math.abs(value) + slack)) assert.fail(`${actual[i]} for ${value} at ${i}`);
  });
}

for (const { name, spec } of CASES) {
  test(`obj, stl and report of ${name} agree with json`, async () => {
    const result = await fetchResult(daemon, spec, { target: 'gltf' });
    const triangles = shownTriangles(result);
    const corners = triangles.flat(2);
    const slack = result.instances.length ? 1e-5 : 1e-9;

    const obj = loadObj(await fetchFile(daemon, spec, { format: 'obj', lods: null }));
    assertSameCorners(obj.flatMap(({ geometry }) => [...geometry.attributes.position.array]), corners, slack);
    const stl = new STLLoader().parse(new Uint8Array(await fetchFile(daemon, spec, { format: 'stl', lods: null })).buffer);
    assertSameCorners(stl.attributes.position.array, corners, slack);

    const report = await reportOf(spec);
    const area = triangles.reduce((sum, points) => sum + new Triangle(...points.map((p) => new Vector3(...p))).getArea(), 0);
    assert.equal(report.triangles, triangles.length);
    assert.ok(Math.abs(report.area - area) <= 1e-4 * area, `area ${report.area} for ${area}`);
  });
}

test('obj has normals, v running up, sRGB colours, and all the digits of a far origin', async () => {
  const spec = { type: 'plane', segments: 2, bend: 'u' };
  const mesh = await fetchMesh(spec, { target: 'three' });
  const [{ geometry }] = loadObj(await fetchFile(daemon, spec, { format: 'obj' }));
  assertSameCorners(geometry.attributes.uv.array, cornersOf(mesh, split(mesh.uvs, 2)).flat(2), 0);
  assertSameCorners(geometry.attributes.normal.array, cornersOf(mesh, split(mesh.normals, 3)).flat(2), 0);

  const far = { type: 'scene', parts: [{ ...spec, bend: 'none', color: '#336699', translate: [-123456789.01, 0, 4e9 * 2] }] };
  const text = (await fetchFile(daemon, far, { format: 'obj' })).toString();
  assert.match(text, /^v -123456789\.51 0 7999999999\.5 0\.2 0\.4 0\.6$/m);
});

test('report tells closed from open, and manifold from not', async () => {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, -1, 0, 0, 0, -1, 0, 0, 0, -1];
  const tetrahedron = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
  const opposite = [0, 4, 5, 0, 6, 4, 0, 5, 6, 4, 6, 5];
  const verdict = async (indices) => {
    const { closed, manifold, open_edges: open, degenerate_triangles: degenerate } = await reportOf({ type: 'mesh', positions, indices });
    return [closed, manifold, open, degenerate];
  };
  assert.deepEqual(await verdict(tetrahedron), [true, true, 0, 0]);
  assert.deepEqual(await verdict(tetrahedron.slice(3)), [false, true, 3, 0]);
  assert.deepEqual(await verdict([...tetrahedron, ...opposite]), [true, false, 0, 0], 'two solids pinched at a vertex');
  assert.deepEqual(await verdict([...tetrahedron, 0, 1, 5]), [false, false, 3, 0], 'a fin');
  assert.deepEqual(await verdict([0, 1, 2, ...tetrahedron.slice(3)]), [false, false, 3, 0], 'a flipped face');
  assert.deepEqual(await verdict([...tetrahedron, 1, 1, 2]), [true, true, 0, 1]);
  const { volume, bounds } = await reportOf({ type: 'mesh', positions, indices: tetrahedron });
  assert.ok(Math.abs(volume - 1 / 6) < 1e-12);
  assert.deepEqual(bounds, { min: [-1, -1, -1], max: [1, 1, 1] });
  assert.ok((await reportOf({ type: 'icosphere' })).closed, 'a UV seam is no hole');
});

test('report adds up the volumes of solids that lie far apart', async () => {
  const ball = { type: 'icosphere', radius: 0.7, subdivisions: 2 }, egg = { ...ball, radius: 0.9 };
  const { volume } = await reportOf({ type: 'scene', parts: [ball, { ...egg, translate: [3e14, -2e14, 1e14] }] });
  const expected = (await reportOf(ball)).volume + (await reportOf(egg)).volume;
  assert.ok(Math.abs(volume - expected) < 1e-6, `${volume} for ${expected}`);
});

test('stl gives each triangle its unit normal', async () => {
  const file = await fetchFile(daemon, { type: 'torus', segments: [23, 9] }, { format: 'stl' });
  const { position, normal } = new STLLoader().parse(new Uint8Array(file).buffer).attributes;
  for (let i = 0; i < position.count; i += 3) {
    const expected = new Triangle().setFromAttributeAndIndices(position, i, i + 1, i + 2).getNormal(new Vector3());
    assert.ok(expected.distanceTo(new Vector3().fromBufferAttribute(normal, i)) < 1e-6);
  }
});

test('report finds that the patches of an Earth close one another', async () => {
  const { closed, manifold, meshes } = await reportOf({ type: 'planet', radius: 6371000, camera: [0, 6371002, 0], segments: 4 });
  assert.ok(closed && manifold && meshes.length > 20 && !meshes[0].closed);
});

test('names with quotes, newlines and markup stay text in every format', async () => {
  const name = 'a "b" \\\r\nv 9 9 9\u2028f 1 1 1 # </script><b>%s%n é 🙂\\';
  const spec = { type: 'scene', parts: [{ type: 'plane', segments: 1, name }, { type: 'plane', segments: 1, name, size: 2 }] };
  assert.equal((await fetchResult(daemon, spec)).meshes[0].name, name);
  assert.equal((await reportOf(spec)).meshes[0].name, name);
  assert.equal((await decode(await fetchFile(daemon, spec, { format: 'bin' }))).meshes[0].name, name);
  assert.equal(JSON.parse(await fetchFile(daemon, spec, { format: 'gltf' })).nodes[0].name, name);
  const glb = await fetchFile(daemon, spec, { format: 'glb' });
  await assertValid(glb);
  assert.equal(documentOf(glb).nodes[0].name, name);

  const obj = await fetchFile(daemon, spec, { format: 'obj' });
  const lines = obj.toString().trim().split(/[\r\n\u2028\u2029\x85]/).slice(1);
  assert.equal(lines.length, 2 * (1 + 3 * 4 + 2));
  assert.ok(lines.every((line) => /^(o \S+|(v|vt|vn|f)( [-\d./]+)+)$/.test(line) && !/[#\\]/.test(line)));
  assert.equal(loadObj(obj).length, 2);
});

test('a format with one level refuses several', async () => {
  const { status, body } = await request(daemon, { path: '/v1/mesh/icosphere.obj?output.lods=1,0.5' });
  assert.equal(status, 422);
  assert.equal(JSON.parse(body).pointer, '/output/lods');
});
