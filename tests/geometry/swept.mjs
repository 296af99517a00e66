// What the tests of sweeps and lathes share.
import assert from 'node:assert/strict';
import { assertClose } from '../support/assertions.mjs';
import { request } from '../support/daemon.mjs';
import { cornersOf } from '../support/results.mjs';
import { daemon } from '../support/suite.mjs';
import { areaVector, length, split } from '../support/vectors.mjs';
import { assertNormalsAgreeWithWinding, assertTextureIsUnmirrored, assertWatertight, edgesOf, measure } from './surface.mjs';

const ask = (body) => request(daemon, { path: '/v1/mesh', body });

export const keyOf = async (spec) => (await ask(spec)).headers.etag ?? assert.fail('the spec was refused');

export async function assertRefused(spec, pointer, detail) {
  const { status, body } = await ask(spec);
  assert.equal(status, 422, JSON.stringify(spec));
  assert.equal(JSON.parse(body).pointer ?? '', pointer);
  assert.match(JSON.parse(body).detail, detail);
}

export function assertSolid(mesh, volume) {
  assertWatertight(mesh);
  assertNormalsAgreeWithWinding(mesh);
  assertTextureIsUnmirrored(mesh);
  if (volume) assertClose([measure(mesh).volume], [volume], volume * 1e-5, 'volume');
}

// Closed, though it may touch itself.
export function assertBalanced(mesh) {
  const edges = edgesOf(mesh).flat();
  assert.ok(edges.length > 0);
  assert.deepEqual(edges.map(([a, b]) => `${a} ${b}`).sort(), edges.map(([a, b]) => `${b} ${a}`).sort());
}

export function assertNoFlatTriangle(mesh) {
  for (const corners of cornersOf(mesh, split(Array.from(Float32Array.from(mesh.positions)), 3)))
    assert.ok(length(areaVector(corners)) > 0, `the triangle ${corners.join(' ')} has no area`);
}
