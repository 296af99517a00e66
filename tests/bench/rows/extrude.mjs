// Whole `extrude` requests beside ExtrudeGeometry in this process, and flat polygons beside earcut.
// With DATA set, it also takes the outlines of 150 to 10,000 points in DATA/polygons.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import earcut, { flatten } from 'earcut';
import { ExtrudeGeometry, Path, Shape, Vector2 } from 'three';
import { startDaemon } from '../../support/daemon.mjs';
import { timeMisses } from '../client.mjs';
import { lakeRings } from '../inputs.mjs';
import { SIZE } from '../shapes.mjs';
import { timeCore, timeInProcess } from '../timing.mjs';

const sizeOf = ({ rings }) => rings.flat().length;

function publicOutlines(folder) {
  return readdirSync(folder).filter((file) => file.endsWith('.json'))
    .map((name) => ({ name, rings: JSON.parse(readFileSync(join(folder, name), 'utf8')) }))
    .filter((outline) => sizeOf(outline) >= 150 && sizeOf(outline) <= 10000);
}

async function timeRequest(daemon, { rings }) {
  // ExtrudeGeometry throws on a hole without area.
  const [outer, ...holes] = rings.filter((ring) => new Set(ring.map(String)).size > 2)
    .map((ring) => ring.map(([x, y]) => new Vector2(x, y)));
  const shape = Object.assign(new Shape(outer), { holes: holes.map((hole) => new Path(hole)) });
  const peer = await timeInProcess(() => ({
    triangles: new ExtrudeGeometry(shape, { depth: SIZE, bevelEnabled: false }).attributes.position.count / 3,
  }));
  const ours = await timeMisses(daemon, (depth) => ({ type: 'extrude', rings, depth }), { format: 'bin', compression: 'none' }, 'identity');
  return { unit: 'ms', ours, peerName: 'ExtrudeGeometry', peer };
}

async function* timeRequests(daemon, group, outlines) {
  const ours = { value: 0 }, peer = { value: 0 };
  for (const outline of outlines) {
    const row = await timeRequest(daemon, outline);
    ours.value += row.ours.value;
    peer.value += row.peer.value;
    yield { what: `Request, extrude ${outline.name} ${sizeOf(outline)}`, ...row };
  }
  yield { what: `Request, extrude, all ${group}`, unit: 'ms', ours, peerName: 'ExtrudeGeometry', peer, factor: 2 };
}

async function timeTriangulation(outline) {
  const { vertices, holes } = flatten(outline.rings), ours = timeCore('build', { type: 'extrude', rings: outline.rings, depth: 0 });
  const peer = await timeInProcess(() => ({ triangles: earcut(vertices, holes).length / 3 }));
  assert.ok(Math.abs(ours.triangles / peer.triangles - 1) < 0.2, `earcut fills another ${outline.name}`);
  return { what: `Triangulate ${outline.name} ${sizeOf(outline)}`, unit: 'ms', ours, peerName: 'earcut', peer };
}

export default async function* measure() {
  const groups = { lakes: [150, 600, 2500, 10000].map((count) => ({ name: 'lake', rings: lakeRings(count) })) };
  if (process.env.DATA) groups['public outlines'] = publicOutlines(join(process.env.DATA, 'polygons'));
  const daemon = await startDaemon(['--workers', '1']);
  for (const [group, outlines] of Object.entries(groups)) yield* timeRequests(daemon, group, outlines);
  await daemon.stop();
  for (const outline of Object.values(groups).flat()) yield await timeTriangulation(outline);
}
