// The meshes of `dig`, against plain counts of cells.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose, assertSame } from '../support/assertions.mjs';
import { worldPositions } from '../support/results.mjs';
import { fetchResult } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { areaVector, dot, length, range, split, subtract } from '../support/vectors.mjs';
import {
  areaOf, areasOf, assertNear, assertSimple, countedAreas, distanceToSegment, edited, enclosedArea, enclosedCells, facesOf,
  lengthOf, mapOf, openEdges, outlinesOf, randomEdits, randomMap, sum,
} from './dig-maps.mjs';
import { assertNormalsAgreeWithWinding, assertTextureIsUnmirrored, assertWatertight, measure } from './surface.mjs';

const SIZES = [[1, 1], [1, 18], [18, 1], [7, 9], [63, 5], [64, 6], [65, 7], [130, 4], [24, 24]];
const MAPS = {
  ...Object.fromEntries(SIZES.map((size, seed) => [`a random ${size.join('×')} map`, randomMap(seed + 1, size)])),
  ...Object.fromEntries(range(9).map((i) =>
    [`a map dug at its corner, edge or middle ${i}`, mapOf([5, 5], (x, y) => x !== 2 * (i % 3) || y !== 2 * Math.floor(i / 3))])),
  'a map that is all dug': mapOf([6, 4], () => 0),
  'a map that is not dug': mapOf([6, 4], () => 1),
  'a checkerboard': mapOf([9, 8], (x, y) => (x + y) % 2),
  'a map of every material': mapOf([16, 16], (x, y) => x + 16 * y),
};

// With a back wall, the only open edges run once round the map at the full depth.
function assertOpenOnlyAtTheRim(mesh, [width, height], depth) {
  const edges = openEdges([mesh]);
  assert.ok(edges.flat().every(([x, y, z]) => z === -depth && (x % width === 0 || y % height === 0)), 'there is a crack');
  assertNear(sum(edges.map(([a, b]) => length(subtract(a, b)))), 2 * (width + height), 'the rim');
}

function assertBlocksShow(mesh, map, depth) {
  assert.deepEqual(areasOf([mesh]), countedAreas(map, depth));
  for (const { name, material, corners } of facesOf([mesh])) {
    const normal = areaVector(corners), middle = range(3).map((k) => sum(corners.map((corner) => corner[k])) / 3);
    const cellAt = (side) => map.at(...[0, 1].map((k) => Math.floor(middle[k] + side * Math.sign(normal[k]) * 0.5)));
    assert.equal(cellAt(-1), material);
    if (name === 'walls') assert.equal(cellAt(1), 0);
    else assert.ok(normal[2] > 0 && middle[2] === (material ? 0 : -depth));
  }
  const outlines = outlinesOf([mesh]);
  assertSimple(outlines);
  assert.ok(outlines.every(({ closed }) => closed));
  assertSame(enclosedCells(outlines, map.size), Array.from(map.cells, (cell) => Number(cell > 0)), 'the enclosed cells');
  assert.equal(lengthOf(outlines) * depth, areaOf([mesh], 'walls'));
}

for (const [name, map] of Object.entries(MAPS)) {
  test(`blocks of ${name} have each face once, and no crack`, async () => {
    const mesh = await fetchMesh({ ...map.spec, depth: 2 });
    assertBlocksShow(mesh, map, 2);
    assertNormalsAgreeWithWinding(mesh);
    assertTextureIsUnmirrored(mesh);
    assertOpenOnlyAtTheRim(mesh, map.size, 2);
  });

  test(`smooth faces of ${name} cover it once, and show each cell at its centre`, async () => {
    const edits = randomEdits(map.cells.length, map.size, 5), expected = edited(map, edits);
    const mesh = await fetchMesh({ ...map.spec, style: 'smooth', edits }), outlines = outlinesOf([mesh]);
    assertNear(areaOf([mesh], 'front') + areaOf([mesh], 'back'), map.cells.length, 'the area', 1e-3);
    assertNear(enclosedArea(outlines), areaOf([mesh], 'front'), 'the enclosed area');
    assertNear(lengthOf(outlines), areaOf([mesh], 'walls'), 'the outlines\' length', 1e-3);
    assertNormalsAgreeWithWinding(mesh);
    assertTextureIsUnmirrored(mesh);
    assertOpenOnlyAtTheRim(mesh, map.size, 1);
    assertSimple(outlines);
    const centres = facesOf([mesh]).flatMap(({ name: face, material, corners }) =>
      corners.filter(([x, y]) => face !== 'walls' && x % 1 === 0.5 && y % 1 === 0.5).map(([x, y]) =>
        [material, expected.at(x - 0.5, y - 0.5)]));
    assertSame(centres.map(([shown]) => shown), centres.map(([, cell]) => cell), 'the materials');
  });

  test(`without a back wall, ${name} is open at the rear until it has rear faces`, async () => {
    for (const style of ['blocks', 'smooth']) {
      const spec = { ...map.spec, style, depth: 3, back_wall: false };
      const open = await fetchMesh(spec), closed = await fetchMesh({ ...spec, rear: true }), edges = openEdges([open]);
      assert.equal(areaOf([open], 'back'), 0);
      assert.ok(edges.flat().every(([, , z]) => z === -3));
      assertNear(sum(edges.map(([a, b]) => length(subtract(a, b)))), lengthOf(outlinesOf([open])), 'the open edges');
      assert.deepEqual(openEdges([closed]), []);
      assertTextureIsUnmirrored(closed);
      if (style === 'smooth') assertWatertight(closed);
      const area = style === 'blocks' ? map.cells.filter(Boolean).length : enclosedArea(outlinesOf([closed]));
      assertNear(measure(closed).volume, 3 * area, 'the volume');
    }
  });
}

test('coplanar faces merge', async () => {
  const { indices, positions } = await fetchMesh({ type: 'dig', size: [300, 200] });
  assert.deepEqual([indices.length / 3, positions.length / 3], [2 + 4 * 2, 5 * 4]);
});

test('edits set the cells whose centres they cover, in order', async () => {
  for (const seed of range(12)) {
    const map = randomMap(seed, [30, 20]), edits = randomEdits(seed, map.size, 15, 8);
    assertBlocksShow(await fetchMesh({ ...map.spec, edits }), edited(map, edits), 1);
  }
});

test('edits far larger than a chunk, and polygons of many points, set the same cells', async () => {
  const map = randomMap(3, [44, 36]), around = (count, radiusAt) => range(count).map((i) =>
    [22 + radiusAt(i) * Math.cos((2 * Math.PI * i) / count), 18 + radiusAt(i) * Math.sin((2 * Math.PI * i) / count)]);
  for (const edits of [
    ...range(4).map((seed) => randomEdits(seed, map.size, 5, 40)),
    [{ type: 'capsule', from: [-1e4, 9.5], to: [30.5, 9.5], radius: 5 }],
    [{ type: 'capsule', from: [8.5, 30.5], to: [8.5, 20.5], radius: 5 }],
    [{ type: 'polygon', points: around(90, (i) => (i % 2 ? 4.1 : 25.3)) }],
    [{ type: 'polygon', points: around(700, (i) => 15 + 4 * Math.sin(i / 9)), material: 2 }],
  ]) {
    const chunks = await fetchResult(daemon, { ...map.spec, edits, chunk_size: 4 });
    assert.deepEqual(areasOf(chunks.meshes), countedAreas(edited(map, edits)));
  }
});

test('edits are in world units, and a border through centres is settled alike at any cell size', async () => {
  for (const cell_size of [1, 0.1, 0.3]) {
    const frontWith = async (edit) => areaOf([await fetchMesh({ type: 'dig', size: 20, cell_size, edits: [edit] })],
      'front') / cell_size ** 2;
    const at = (...cells) => cells.map((value) => Number((value * cell_size).toFixed(6)));
    assertNear(await frontWith({ type: 'circle', center: at(7.5, 7.5), radius: at(2)[0] }), 400 - 13, 'a circle', 1e-3);
    assertNear(await frontWith({ type: 'rectangle', min: at(1.5, 2.5), max: at(4.5, 4.5) }), 400 - 6, 'a rectangle', 1e-3);
    assertNear(await frontWith({ type: 'polygon', points: at(1.5, 2.5, 4.5, 2.5, 4.5, 4.5, 1.5, 4.5) }), 400 - 6, 'a polygon', 1e-3);
  }
});

test('smooth craters and tunnels follow the edit, whether dug or filled', async () => {
  const from = [12.3, 11.6], radius = 6.4;
  for (const [edit, line] of [[{ type: 'circle', center: from }, [from, from]], [{ type: 'capsule', from, to: [27, 19.2] },
    [from, [27, 19.2]]]]) {
    for (const material of [0, 1]) {
      const { spec } = mapOf([40, 30], () => 1 - material);
      const mesh = await fetchMesh({ ...spec, style: 'smooth', edits: [{ ...edit, radius, material }] });
      const { points } = outlinesOf([mesh]).find(({ hole }) => hole === !material);
      assert.ok(points.length > 40);
      assertClose(points.map((point) => distanceToSegment(point, line)), points.map(() => radius), 1 / 64, 'the radii');
    }
  }
});

test('a smooth edit that meets no solid, or repeats, changes nothing', async () => {
  const spec = { ...mapOf([20, 20], (x, y) => y < 8).spec, style: 'smooth' }, crater = { type: 'circle', center: [9.2, 8], radius: 4.3 };
  const within = { ...crater, radius: 4.1 }, above = { type: 'circle', center: [10.5, 12.2], radius: 4 };
  assert.deepEqual(await fetchMesh({ ...spec, edits: [above] }), await fetchMesh(spec));
  assert.deepEqual(await fetchMesh({ ...spec, edits: [crater, within, crater] }), await fetchMesh({ ...spec, edits: [crater] }));
});

test('UVs follow world position, and vertices carry their materials', async () => {
  const palette = range(4).map((i) => ({ color: [i / 4, 1, 0] })), { spec, size } = randomMap(4, [12, 9]);
  const mesh = await fetchMesh({ ...spec, palette, cell_size: 0.5, texture_size: 4, offset: [-6, 10], edits: randomEdits(1, size, 4) },
    { attributes: ['position', 'normal', 'uv', 'color', 'id'] });
  const normals = split(mesh.normals, 3);
  assertClose(mesh.uvs, worldPositions(mesh).map(([x, y, z], v) => {
    const [nx, ny] = normals[v];
    return [(nx ? -nx * z : x) / 4, 1 - (ny ? -ny * z : y) / 4];
  }), 1e-6, 'uvs');
  assertSame(mesh.colors, mesh.ids.map((id) => [id / 4, 1, 0, 1]), 'colors');
  assertSame(mesh.indices.map((v) => mesh.ids[v]), facesOf([mesh]).map(({ material }) => [material, material, material]), 'ids');
  assert.deepEqual([mesh.bounds.min, mesh.bounds.max], [[-3, 5, -1], [3, 9.5, 0]]);
});

test('a depth of 0 leaves out the walls and keeps the outlines', async () => {
  const map = randomMap(2, [9, 9]), mesh = await fetchMesh({ ...map.spec, depth: 0 });
  assert.deepEqual(areasOf([mesh]), countedAreas(map, 0));
  assert.deepEqual(mesh.outlines, (await fetchMesh(map.spec)).outlines);
});

for (const [target, depthSign, outward] of [['three', -1, 1], ['unity', 1, 1], ['babylon', 1, -1]]) {
  test(`for ${target} the front faces the camera, with its picture upright and unmirrored`, async () => {
    const map = randomMap(5, [8, 6]), mesh = await fetchMesh({ ...map.spec, depth: 2 }, { target });
    const positions = worldPositions(mesh), normals = split(mesh.normals, 3), uvs = split(mesh.uvs, 2);
    assert.deepEqual(new Set(positions.map(([, , z]) => z)), new Set([0, 2 * depthSign]));
    facesOf([mesh]).forEach(({ name, corners }, t) => {
      const v = mesh.indices[3 * t];
      assert.ok(outward * dot(areaVector(corners), normals[v]) > 0);
      if (name !== 'walls') assertClose([normals[v], uvs[v]], [[0, 0, -depthSign], positions[v].slice(0, 2)], 1e-6, name);
    });
    assertClose(mesh.uvs, (await fetchMesh({ ...map.spec, depth: 2 }, { target: 'three' })).uvs, 1e-6, 'uvs');
    assert.deepEqual(mesh.outlines, (await fetchMesh(map.spec)).outlines);
  });
}
