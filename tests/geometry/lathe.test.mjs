import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose } from '../support/assertions.mjs';
import { roughHeights } from '../support/samples.mjs';
import { fetchMesh } from '../support/suite.mjs';
import { normalize, range, split } from '../support/vectors.mjs';
import { assertBalanced, assertNoFlatTriangle, assertRefused, assertSolid } from './swept.mjs';
import { assertNormalsAgreeWithWinding, measure } from './surface.mjs';

const { PI, sin, cos, hypot } = Math;
const lathe = (spec) => fetchMesh({ type: 'lathe', ...spec });

// Pappus's theorem with flat segments. `moment` is the profile's area times its centroid's radius.
const volumeOf = (moment, segments, angle) => moment * segments * sin((angle * PI) / 180 / segments);

const SOLIDS = [
  ['a cylinder', { profile: [[0, 0], [2, 0], [2, 3], [0, 3]] }, 6],
  ['a cylinder with lids', { profile: [[2, 0], [2, 0], [2, 3]], lids: true }, 6],
  ['a cone', { profile: [[0, 0], [3, 0], [0, 2]] }, 3],
  ['a cup', { profile: [[0, 0], [3, 0], [3, 4], [2, 4], [2, 1], [0, 1]] }, 12],
  ['a ring', { profile: [[1, 0], [3, 0], [3, 1], [1, 1]], closed: true }, 4],
  ['a ring that repeats its first point', { profile: [[1, 0], [3, 0], [3, 1], [1, 1], [1, 0]] }, 4],
  ['two beads on the axis', { profile: [[0, 0], [3, 1], [0, 2], [0, 3], [3, 4], [0, 5]] }, 6],
];

for (const [name, spec, moment] of SOLIDS) {
  test(`${name} is solid in either direction, whole and cut`, async () => {
    for (const profile of [spec.profile, [...spec.profile].reverse()]) {
      for (const angle of [360, 250, 180, 40]) {
        assertSolid(await lathe({ ...spec, profile, angle, start_angle: 20, segments: 7 }), volumeOf(moment, 7, angle));
      }
    }
  });
}

test('with few segments the normals are the true surface\'s, smooth over a pole and hard at corners', async () => {
  const ball = await lathe({ profile: range(9).map((i) => [sin((i * PI) / 8), cos((i * PI) / 8)]), segments: 3 });
  assertSolid(ball);
  assert.equal(ball.indices.length / 3, 3 * 14);
  assertClose(ball.normals, ball.positions, 1e-6, 'normals');
  const profile = [[4, 0], [4, 2], [1, 6]], shoulder = await lathe({ profile, segments: 3 });
  const expected = split(shoulder.positions, 3).map(([x, , z], i) => normalize([x, i < 8 ? 0.75 * hypot(x, z) : 0, z]));
  assertClose(shoulder.normals, expected, 1e-6, 'normals');
  assert.equal((await lathe({ profile, segments: 3, crease_angle: 40 })).positions.length, 3 * 12);
});

test('an open profile stays open, faces outward or up, and has v by distance from the top', async () => {
  const wall = await lathe({ profile: [[1, 0], [1, 3], [1, 4]], segments: 4, angle: 180 });
  assert.equal(wall.indices.length / 3, 16);
  assertClose(wall.uvs, [0, 0.25, 1].map((v) => range(5).map((i) => [i / 4, v])), 1e-6, 'uvs');
  assertClose(wall.normals, split(wall.positions, 3).map(([x, , z]) => [x, 0, z]), 1e-6, 'normals');
  for (const profile of [[[0, 1], [2, 1]], [[2, 1], [1, 1]]]) {
    const disc = await lathe({ profile });
    assert.ok(split(disc.normals, 3).every((normal) => normal[1] === 1));
    assertNormalsAgreeWithWinding(disc);
  }
});

test('a curved profile makes a sphere, and never passes the axis', async () => {
  const k = 0.5523, profile = [[0, -1], [k, -1], [1, -k], [1, 0], [1, k], [k, 1], [0, 1]];
  const ball = await lathe({ profile, curve: 'bezier', segments: 64 });
  assertSolid(ball);
  assertClose([measure(ball).volume], [(4 * PI) / 3], 0.02, 'volume');
  assertClose(ball.normals, ball.positions, 0.02, 'normals');
  const waist = await lathe({ profile: [[0, 0], [3, 1], [0.01, 1.2], [0.01, 3], [2, 3.2], [0, 4]], curve: 'catmull_rom', angle: 90 });
  assertBalanced(waist);
  assert.ok(waist.bounds.max[0] === 0 && waist.bounds.max[2] === 0);
});

// The nonzero rule on a fine grid of samples.
function momentOf(profile, cells = 240) {
  const edges = profile.map((from, i) => [from, profile[(i + 1) % profile.length]]);
  const steps = range(cells).map((i) => ((i + 0.5) * 4) / cells);
  const winding = (r, y) => edges.reduce((sum, [a, b]) =>
    sum + (a[1] < y !== b[1] < y && a[0] + ((b[0] - a[0]) * (y - a[1])) / (b[1] - a[1]) > r ? Math.sign(b[1] - a[1]) : 0), 0);
  return steps.reduce((sum, r) => sum + r * steps.filter((y) => winding(r, y + 1e-4)).length, 0) * (4 / cells) ** 2;
}

test('profiles that touch and cross themselves come out closed, with the volume of their fill', async () => {
  for (const seed of range(30)) {
    const profile = split(roughHeights(seed, 14, 2.4), 2).map((point) => point.map((x) => 2 + Math.round(x)));
    const angle = seed % 2 ? 360 : 100, mesh = await lathe({ profile, closed: true, angle, segments: 5 });
    assertBalanced(mesh);
    assertNormalsAgreeWithWinding(mesh);
    assertClose([measure(mesh).volume / volumeOf(1, 5, angle)], [momentOf(profile)], 0.15, `the moment of seed ${seed}`);
  }
});

test('a profile at the limit of float32 has no flat triangle, and stays closed', async () => {
  const profile = [[100000.62576642848, 100000.37126910425], [100001.53093095474, 100001.56811647376]];
  const mesh = await lathe({ profile, curve: 'catmull_rom', steps: 3, segments: [3, 8], lids: true, angle: 100 });
  assertNoFlatTriangle(mesh);
  assertBalanced(mesh);
});

test('bad lathes are refused by name', async () => {
  for (const [spec, pointer, detail] of [
    [{}, '/profile', /is missing. Give two or more/],
    [{ profile: [[1, 0], [-1, 1]] }, '/profile', /point 1 has the radius -1/],
    [{ profile: [[0, 0], [0, 1]] }, '/profile', /all on the axis/],
    [{ profile: [[0, 2], [0, 1], [1, 1], [0, 1]], curve: 'bezier', steps: 1 }, '/profile', /samples on the axis/],
    [{ profile: [[1, 0]] }, '/profile', /two different/],
    [{ profile: [[1, 0], [2, 0]], lids: true }, '/profile', /no area/],
    [{ profile: [[1, 0], [2, 0]], segments: 2 }, '/segments', /at least 3/],
    [{ profile: [[1, 0], [2, 0]], segments: 1000, steps: 5000 }, '', /triangles/],
  ]) await assertRefused({ type: 'lathe', ...spec }, pointer, detail);
});

test('smoothing is charged for the triangles that a lathe makes', async () => {
  const spec = { type: 'lathe', profile: [[1, 0], [2, 1], [1, 2]] };
  assert.equal((await fetchMesh({ ...spec, modifiers: [{ type: 'smooth' }] })).indices.length, 3 * 2 * 2 * 32);
});
