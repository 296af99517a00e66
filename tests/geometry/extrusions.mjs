// What holds for every extrusion, with an area worked out without any triangles.
import assert from 'node:assert/strict';
import { cornersOf } from '../support/results.mjs';
import { areaVector, length, range, split } from '../support/vectors.mjs';
import { edgesOf, measure } from './surface.mjs';

const sum = (values) => values.reduce((total, value) => total + value, 0);

// Between the xs of corners and crossings, the filled height changes linearly.
export function filledArea(rings, rule = 'evenodd') {
  const [x0, y0] = rings[0][0];
  const pairs = rings.flatMap((ring) => ring.map((a, i) => [a, ring[(i + 1) % ring.length]]));
  const edges = pairs.filter(([a, b]) => a[0] !== b[0]).map(([a, b]) => ({
    left: Math.min(a[0], b[0]) - x0,
    right: Math.max(a[0], b[0]) - x0,
    sign: Math.sign(b[0] - a[0]),
    y: (x) => a[1] - y0 + ((x - (a[0] - x0)) * (b[1] - a[1])) / (b[0] - a[0]),
  })).sort((a, b) => a.left - b.left);
  const cuts = new Set(edges.flatMap(({ left, right }) => [left, right]));
  edges.forEach((a, i) => {
    for (let k = i + 1; edges[k]?.left < a.right; k++) {
      const b = edges[k], right = Math.min(a.right, b.right), from = a.y(b.left) - b.y(b.left), to = a.y(right) - b.y(right);
      if (from * to < 0) cuts.add(b.left + ((right - b.left) * from) / (from - to));
    }
  });
  const xs = [...cuts].sort((a, b) => a - b);
  return sum(xs.slice(1).map((right, i) => {
    const x = (xs[i] + right) / 2;
    const met = edges.filter((edge) => edge.left <= x && x < edge.right).map(({ y, sign }) => [y(x), sign]).sort((a, b) => a[0] - b[0]);
    let winding = 0, height = 0;
    met.forEach(([y, sign], k) => {
      if (rule === 'evenodd' ? winding % 2 : winding) height += y - met[k - 1][0];
      winding += sign;
    });
    return height * (right - xs[i]);
  }));
}

// The length of the fill's boundary, for rings of small whole numbers, on which each decision is exact.
export function boundaryLength(rings, rule) {
  const edges = rings.flatMap((ring) => ring.map((a, i) => [a, ring[(i + 1) % ring.length]]));
  return sum(edges.map(([[x0, y0], [x1, y1]], index) => {
    const dx = x1 - x0, dy = y1 - y0, end = dx * dx + dy * dy;
    // With this edge running from 0 to `end` along u.
    const seen = edges.map((edge) => edge.map(([x, y]) => [(x - x0) * dx + (y - y0) * dy, (y - y0) * dx - (x - x0) * dy]));
    const inLine = ([[, v], [, w]]) => !v && !w;
    const crossings = seen.filter(([[, v], [, w]]) => v !== w).map(([[u, v], [t, w]]) =>
      ({ at: (u * w - t * v) / (w - v), left: (w > 0) - (v > 0), right: (w >= 0) - (v >= 0) }));
    const cuts = [...new Set([...crossings.map(({ at }) => at), ...seen.filter(inLine).flat().map(([u]) => u)])]
      .filter((u) => u >= 0 && u <= end).sort((a, b) => a - b);
    return sum(cuts.slice(1).map((to, i) => {
      const middle = (cuts[i] + to) / 2;
      const counted = seen.slice(0, index).filter(inLine).some(([[u], [t]]) => u < middle !== t < middle);
      const [left, right] = ['left', 'right'].map((side) => sum(crossings.filter(({ at }) => at > middle).map((each) => each[side])))
        .map((winding) => (rule === 'evenodd' ? winding % 2 : winding) !== 0);
      return counted || left === right ? 0 : (to - cuts[i]) / Math.sqrt(end);
    }));
  }));
}

export const partOf = (mesh, ...names) => ({
  ...mesh,
  indices: mesh.submeshes.filter(({ name }) => names.includes(name))
    .flatMap(({ start, count }) => mesh.indices.slice(start, start + count)),
});

// JSON gives the shortest decimals that round to each float32, not the floats themselves.
export const trianglesOf = (mesh) => cornersOf(mesh, split(mesh.positions.map(Math.fround), 3));

export const assertNear = (actual, expected, tolerance, what) =>
  assert.ok(Math.abs(actual - expected) <= tolerance, `${what} is ${actual}, not ${expected}`);

// Outlines may touch themselves, so an edge may have four triangles.
export function assertClosed(mesh) {
  const balance = new Map();
  for (const [a, b] of edgesOf(mesh).flat()) {
    const name = a < b ? `${a} ${b}` : `${b} ${a}`;
    balance.set(name, (balance.get(name) ?? 0) + (a < b ? 1 : -1));
  }
  assert.equal([...balance].find(([, count]) => count), undefined, 'an edge is open');
  assert.equal(trianglesOf(mesh).find((corners) => length(areaVector(corners)) === 0), undefined, 'a triangle has no area');
}

const sizeOf = (rings) => Math.max(...range(2).map((axis) => {
  const values = rings.flat().map((point) => point[axis]);
  return Math.max(...values) - Math.min(...values);
}));

export function assertPrism(mesh, { rings, fill_rule, depth }) {
  const area = filledArea(rings, fill_rule), tolerance = 1e-5 * sizeOf(rings) ** 2;
  for (const [name, facing] of [['front', 1], ['back', -1]]) {
    const areas = trianglesOf(partOf(mesh, name)).map((corners) => facing * areaVector(corners)[2]);
    assert.ok(areas.every((each) => each > 0), `a triangle of the ${name} is flat or turned over`);
    assertNear(sum(areas), area, tolerance, `the area of the ${name}`);
  }
  assertClosed(mesh);
  assertNear(measure(mesh).volume, area * depth, tolerance * depth, 'the volume');
}

// If no triangle of the front half faces backwards, a closed half covers each point of its outline once.
export function assertBevelDoesNotCross(mesh, { rings, fill_rule, depth }) {
  assertClosed(mesh);
  const size = sizeOf(rings), rounding = 2e-7 * Math.max(...mesh.positions.filter((_, i) => i % 3 < 2).slice(0, 50000).map(Math.abs));
  const half = trianglesOf(partOf(mesh, 'front', 'bevel')).filter((corners) => sum(corners.map((point) => point[2])) > 1.5 * depth);
  const folded = half.find(([a, b, c]) =>
    areaVector([a, b, c])[2] < -rounding * (Math.hypot(b[0] - a[0], b[1] - a[1]) + Math.hypot(c[0] - a[0], c[1] - a[1])));
  assert.equal(folded, undefined, 'the bevel folds over');
  const seen = sum(half.map((corners) => areaVector(corners)[2]));
  assertNear(seen, filledArea(rings, fill_rule), 1e-5 * size ** 2, 'the area seen from the front');
}
