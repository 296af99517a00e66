// Every kind of cell, against the formulas in docs/grids.md.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { assertClose, assertSame } from '../support/assertions.mjs';
import { request } from '../support/daemon.mjs';
import { cornersOf, worldPositions } from '../support/results.mjs';
import { roughHeights } from '../support/samples.mjs';
import { fetchResult } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { add, areaVector, dot, length, normalize, range, scale, split, subtract } from '../support/vectors.mjs';
import { assertNormalsAgreeWithWinding, assertTextureIsUnmirrored } from './surface.mjs';

const page = readFileSync(new URL('../../docs/grids.md', import.meta.url), 'utf8');
const documented = new Function(`${page.match(/```js\n(.*?)```/s)[1]} return { centerOf, cellAt };`)();

const KINDS = [['quad', 'pointy'], ['triangle', 'pointy'], ['triangle', 'flat'], ['hex', 'pointy'], ['hex', 'flat']];
const SIDES = { quad: 4, triangle: 3, hex: 6 };
const WITH_IDS = { attributes: ['position', 'normal', 'uv', 'id'] };

const mean = (points) => scale(points.reduce(add), 1 / points.length);
const trianglesOf = (mesh) => cornersOf(mesh, worldPositions(mesh));
const distinct = (values) => new Set(values.map(String)).size;
const steps = (seed, count) => [...roughHeights(seed, count, 3)].map((height) => Math.round(height) / 4 + 0);

function formulasOf({ cell, orientation, cell_size: size = 1, offset = [0, 0, 0] }) {
  const turn = (pair) => (orientation === 'flat' ? [pair[1], pair[0]] : pair);
  return {
    centerOf(i, j) {
      const [x, z] = turn(documented.centerOf[cell](...turn([i, j])));
      return add([x * size, 0, z * size], offset);
    },
    cellAt: ([x, , z]) => turn(documented.cellAt[cell](...turn([(x - offset[0]) / size, (z - offset[2]) / size]))),
  };
}

// The edges that are crossed more often one way than the other.
function openEdges(mesh) {
  const balance = new Map(), count = (key, change) => balance.set(key, (balance.get(key) ?? 0) + change);
  for (const corners of trianglesOf(mesh)) {
    corners.forEach((from, k) => {
      count(JSON.stringify([from, corners[(k + 1) % 3]]), 1);
      count(JSON.stringify([corners[(k + 1) % 3], from]), -1);
    });
  }
  return [...balance].filter(([, surplus]) => surplus > 0).map(([key]) => JSON.parse(key));
}

for (const [cell, orientation] of KINDS) {
  const kind = { type: 'grid', cell, orientation }, sides = SIDES[cell], name = `${orientation} ${cell}`;

  test(`${name}: cells are regular, and lie where the documented formulas say`, async () => {
    for (const cells of [[1, 1], [1, 2], [1, 4], [2, 1], [2, 3], [3, 1], [4, 5], [5, 6]]) {
      const spec = { ...kind, cells, cell_size: 0.7, offset: [3.21, 1, -2.1], mode: 'discrete' };
      const { centerOf, cellAt } = formulasOf(spec), mesh = await fetchMesh(spec, WITH_IDS);
      const polygons = split(worldPositions(mesh), sides), radius = 0.35 / Math.sin(Math.PI / sides);
      assert.equal(polygons.length, cells[0] * cells[1]);
      polygons.forEach((corners, id) => {
        const place = [Math.floor(id / cells[1]), id % cells[1]], center = centerOf(...place);
        assertClose(mean(corners), center, 1e-5, 'centre');
        assertClose(corners.map((corner) => length(subtract(corner, center))), corners.map(() => radius), 1e-5, 'radii');
        for (const corner of corners) assertClose(cellAt(add(scale(corner, 0.99), scale(center, 0.01))), place, 0, 'cell');
      });
      assertSame(mesh.ids, range(polygons.length * sides).map((vertex) => Math.floor(vertex / sides)), 'ids');
      const area = trianglesOf(mesh).reduce((sum, corners) => sum + areaVector(corners)[1], 0);
      assertClose([area], [(polygons.length * sides * 0.49) / (4 * Math.tan(Math.PI / sides))], 1e-3, 'area');
      assertTextureIsUnmirrored(mesh);
      assert.deepEqual([Math.min(...mesh.uvs), Math.max(...mesh.uvs)], [0, 1]);

      const joined = await fetchMesh({ ...spec, mode: 'contiguous' }), points = worldPositions(joined);
      assertSame(points, [...points].sort((a, b) => a[0] - b[0] || a[2] - b[2]), 'order');
      assert.equal(points.length, distinct(worldPositions(mesh)));
      const sorted = (it) => trianglesOf(it).map((corners) => corners.map(String).sort().join()).sort();
      assert.deepEqual(sorted(joined), sorted(mesh));
    }
  });

  test(`${name}: ids and cell UVs split shared vertices and move none`, async () => {
    const spec = { ...kind, cells: [5, 4], slope: [0.1, -0.2], heights: [...roughHeights(2, cell === 'quad' ? 30 : 20, 0.2)] };
    const shared = await fetchMesh(spec), apart = await fetchMesh({ ...spec, uv: 'cell' }, WITH_IDS);
    assertNormalsAgreeWithWinding(shared);
    assertSame(trianglesOf(apart), trianglesOf(shared), 'triangles');
    assertSame(cornersOf(apart, split(apart.normals, 3)), cornersOf(shared, split(shared.normals, 3)), 'normals');
    const cellsUnder = trianglesOf(apart).map(mean).map(formulasOf(spec).cellAt);
    assertClose(cornersOf(apart, apart.ids), cellsUnder.map(([i, j]) => Array(3).fill(4 * i + j)), 0, 'ids');
    assertTextureIsUnmirrored(apart);
    for (const uvs of split(apart.uvs, 2 * sides)) assertClose([Math.min(...uvs), Math.max(...uvs)], [0, 1], 1e-6, 'cell UVs');
  });

  test(`${name}: walls face the lower cell and leave no crack`, async () => {
    for (const heights of [steps(3, 72), [...roughHeights(4, 72)]]) {
      const spec = { ...kind, cells: [9, 8], heights, walls: true }, mesh = await fetchMesh(spec, WITH_IDS);
      const idAt = (point) => dot(formulasOf(spec).cellAt(point), [8, 1]), ids = cornersOf(mesh, mesh.ids);
      assertNormalsAgreeWithWinding(mesh);
      assertTextureIsUnmirrored(mesh);
      const rim = openEdges(await fetchMesh({ ...kind, cells: spec.cells })), onRim = new Set(rim.map(([[x, , z]]) => `${x} ${z}`));
      const open = openEdges(mesh);
      assert.equal(open.filter(([a, b]) => a[1] === b[1]).length, rim.length);
      assert.deepEqual(open.flat().filter(([x, , z]) => !onRim.has(`${x} ${z}`)), []);
      trianglesOf(mesh).forEach((corners, t) => {
        const normal = normalize(areaVector(corners)), middle = mean(corners);
        if (normal[1] > 0.5) return;
        const [front, back] = [0.01, -0.01].map((step) => idAt(add(middle, scale(normal, step))));
        assert.ok(heights[front] < middle[1] && middle[1] < heights[back], `wall triangle ${t}`);
        assert.deepEqual(ids[t], [back, back, back]);
      });
    }
  });

  test(`${name}: four grids with aprons have the bits of one`, async () => {
    for (const form of [{ mode: 'contiguous' }, { walls: true }]) {
      const margin = cell === 'triangle' ? 2 : 1, extra = 2 * margin + Number(cell === 'quad' && !form.walls);
      const whole = { ...kind, ...form, cell_size: 0.3, apron: true }, field = split(steps(5, (8 + extra) ** 2), 8 + extra);
      const cornersIn = async (i, j, size) => {
        const offset = formulasOf(whole).centerOf(i - 4, j + 10).map((x) => Number(x.toFixed(6)));
        const heights = field.slice(i, i + size + extra).map((row) => row.slice(j, j + size + extra));
        const mesh = await fetchMesh({ ...whole, cells: size, offset, heights }), normals = split(mesh.normals, 3);
        return cornersOf(mesh, worldPositions(mesh).map((point, v) => [point, normals[v]])).map(String);
      };
      const parts = await Promise.all([[0, 0], [0, 4], [4, 0], [4, 4]].map(([i, j]) => cornersIn(i, j, 4)));
      assertSame(parts.flat().sort(), (await cornersIn(0, 0, 8)).sort(), 'triangles');
    }
  });

  test(`${name}: each material in use has a submesh of its cells, in its colour`, async () => {
    const palette = [{ name: 'a', color: [1, 0, 0, 1] }, { name: 'unused' }, { color: [0, 0, 1, 0.5] }];
    const materials = steps(6, 30).map((value) => (value > 0 ? 2 : 0));
    for (const form of [{ mode: 'contiguous' }, { mode: 'discrete' }, { walls: true, heights: steps(7, 30) }]) {
      const spec = { ...kind, ...form, cells: [6, 5], materials, palette };
      const result = await fetchResult(daemon, spec, { attributes: ['position', 'color'] }), [mesh] = result.meshes;
      assert.deepEqual(mesh.submeshes.map((it) => [it.name, it.material]), [['a', 0], ['material_2', 2]]);
      assert.deepEqual(result.materials.map((it) => it.transparent), [false, false, true]);
      const colors = cornersOf(mesh, split(mesh.colors, 4));
      trianglesOf(mesh).forEach((corners, t) => {
        const inside = subtract(mean(corners), scale(normalize(areaVector(corners)), 0.01));
        const material = materials[dot(formulasOf(spec).cellAt(inside), [5, 1])];
        assert.equal(mesh.submeshes.findLast(({ start }) => start <= 3 * t).material, material);
        assertSame(colors[t], Array(3).fill(palette[material].color), 'colours');
      });
      if (form.mode !== 'contiguous') continue;
      const vertexColors = split(mesh.colors, 4), points = worldPositions(mesh);
      assert.equal(points.length, distinct(points.map((point, v) => [point, vertexColors[v]])));
      assert.equal((await fetchMesh(spec, { attributes: ['position'] })).positions.length, 3 * distinct(points));
    }
  });

  if (cell === 'quad') continue;
  test(`${name}: heights on a plane give that plane, with its normal`, async () => {
    const margin = cell === 'triangle' ? 2 : 1, places = range(5 + 2 * margin).map((n) => n - margin), gradient = [0.5, 0, -0.25];
    const heights = places.map((i) => places.map((j) => dot(formulasOf(kind).centerOf(i, j), gradient)));
    const mesh = await fetchMesh({ ...kind, cells: 5, apron: true, heights }), points = worldPositions(mesh);
    assertClose(points.map(([, y]) => y), points.map((point) => dot(point, gradient)), 1e-5, 'heights');
    assertClose(mesh.normals, points.map(() => normalize([-0.5, 1, 0.25])), 1e-5, 'normals');
  });
}

test('shared vertices are copied once for each colour that meets there, not for each material', async () => {
  const palette = ['#f00', '#0f0', '#00f', '#0f0', '#f00'].map((color) => ({ color }));
  const materials = [...roughHeights(8, 100, 2.5)].map((value) => Math.floor(value + 2.5));
  const mesh = await fetchMesh({ type: 'grid', cell: 'triangle', materials, palette }), colors = split(mesh.colors, 4);
  assert.equal(distinct(colors), 3);
  assert.equal(colors.length, distinct(worldPositions(mesh).map((point, v) => [point, colors[v]])));
});

test('data that does not fit the grid is refused by name', async () => {
  for (const [parameters, pointer, detail] of [
    [{ cell: 'hex', heights: range(9) }, '/heights', /2 x 2 = 4, one a cell/],
    [{ cell: 'triangle', apron: true, heights: range(4) }, '/heights', /6 x 6 = 36.*apron/],
    [{ materials: [0, 1, 0] }, '/materials', /2 x 2 = 4/],
    [{ materials: [0, 1, 2, 0], palette: [{}, {}] }, '/materials', /value 2 is 2.*0 to 1/],
  ]) {
    const { status, body } = await request(daemon, { path: '/v1/mesh', body: { type: 'grid', cells: 2, ...parameters } });
    assert.deepEqual([status, JSON.parse(body).pointer], [422, pointer]);
    assert.match(JSON.parse(body).detail, detail);
  }
});
