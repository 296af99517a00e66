import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Ray, Vector3 } from 'three';
import { assertClose } from '../support/assertions.mjs';
import { cornersOf, worldPositions } from '../support/results.mjs';
import { roughHeights } from '../support/samples.mjs';
import { fetchFile } from '../support/service.mjs';
import { daemon, fetchMesh } from '../support/suite.mjs';
import { add, areaVector, dot, length, normalize, range, scale, split, subtract } from '../support/vectors.mjs';
import {
  EARTH, assertFacesOutward, assertOneClosedSurface, fetchPlanet, groundUnder, levelOf, longestEdge, worldTriangles,
} from './planets.mjs';
import { assertNormalsAgreeWithWinding, assertTextureIsUnmirrored } from './surface.mjs';

const QUICK = { segments: 4, pixel_error: 16 };
const ROUGH = { seed: 3, fractal: 'ridged', octaves: 20, gain: 0.55, warp: 300000 };
const distance = (a, b) => length(subtract(a, b));
const above = async (planet, direction, height) => scale(normalize(direction), (await groundUnder(planet, direction)) + height);

for (const compression of ['lossless', 'quantized']) {
  test(`on a flight from orbit to the ground and away, a client's ${compression} patches stay closed`, async () => {
    const planet = { radius: EARTH, noise: ROUGH, ...QUICK }, held = new Map();
    const heights = [...range(13).map((i) => 2 * 4 ** (12 - i)), 2, 2, 3, 500, 1e6];
    let along = 0, deepest = 0;
    for (const height of heights) {
      along += Math.min(0.4, height / EARTH);
      const camera = await above(planet, [Math.sin(along), 0.4, -Math.cos(along)], height);
      const { meshes, info } = await fetchPlanet({ ...planet, camera, have: [...held.keys()] }, { compression });
      for (const name of info.drop) assert.ok(held.delete(name), `${name} was not held`);
      for (const mesh of meshes) {
        assert.ok(!held.has(mesh.name) && !info.drop.includes(mesh.name), `${mesh.name} was sent again`);
        assertFacesOutward(mesh);
        held.set(mesh.name, mesh);
        deepest = Math.max(deepest, levelOf(mesh.name));
      }
      assertOneClosedSurface([...held.values()]);
      const fresh = await fetchPlanet({ ...planet, camera, meshes: false });
      assert.deepEqual([...held.keys()].sort(), fresh.info.patches.map((it) => it.name).sort());
      assert.equal(info.patch_count, held.size);
    }
    assert.ok(deepest >= 20, `the flight reached only level ${deepest}`);
  });
}

test('the patches close at any camera, on the corners and edges of the icosahedron too', async () => {
  const planet = { radius: 1000, noise: { amplitude: 0 }, ...QUICK };
  const { positions } = await fetchMesh({ type: 'icosphere', radius: 1000, subdivisions: 1 }, { attributes: ['position'] });
  const onLines = split(positions, 3).filter((_, i) => i % 8 === 0);
  for (const camera of [[0, 0, 0], [1e-300, 0, 0], [0, 300, 10], [0, -1000, 0], [1e15, -1e15, 1e15], ...onLines]) {
    const { meshes } = await fetchPlanet({ ...planet, camera, min_spacing: 0 });
    assertOneClosedSurface(meshes);
    if (length(camera) > 1e9) assert.equal(meshes.length, 20);
  }
});

test('random planets close across levels, at any size and in any encoding', async () => {
  for (const seed of range(12)) {
    const [x, y, z, size, rough] = roughHeights(seed, 5), radius = Math.fround(10 ** (3 + 6 * size));
    const noise = {
      seed, kind: ['perlin', 'simplex', 'value', 'cellular'][seed % 4], fractal: ['fbm', 'ridged', 'billow'][seed % 3],
      amplitude: radius * 10 ** (2 * rough - 2.4), frequency: (1 + 40 * (seed % 2)) / radius, octaves: 2 + 2 * seed, gain: 0.6,
      warp: seed % 5 ? 0 : radius / 10,
    };
    const planet = { radius, noise, sea: seed % 4 === 1, segments: [4, 6, 10][seed % 3], pixel_error: 1000, min_spacing: 0 };
    const output = { compression: ['none', 'quantized', 'lossless', 'quantized'][seed >> 1 & 3], target: seed < 6 ? 'gltf' : 'godot' };
    const { meshes } = await fetchPlanet({ ...planet, camera: await above(planet, [x, y, z], 0) }, output);
    assert.ok(assertOneClosedSurface(meshes) > 100);
  }
});

test('patches meet exactly under quarter turns and powers of two, and to 2^-21 of their edge under any transform', async () => {
  const spec = { radius: EARTH, noise: ROUGH, ...QUICK };
  spec.camera = await above(spec, [1, -2, 3], 10);
  const under = async (transform) => (await fetchPlanet({ ...spec, modifiers: [{ type: 'transform', ...transform }] })).meshes;
  assertOneClosedSurface(await under({ rotate: [90, 180, 0], scale: [-1, 0.5, 4] }));
  const moved = await under({ rotate: [10, 20, 30], scale: 0.001 }), seen = new Map();
  (await fetchPlanet(spec)).meshes.forEach((mesh, i) => {
    const before = worldPositions(mesh), after = worldPositions(moved[i]), edge = EARTH / 2 ** levelOf(mesh.name);
    before.forEach((point, v) => {
      const other = seen.get(String(point)) ?? { at: after[v], edge };
      assert.ok(length(subtract(after[v], other.at)) <= 2 ** -21 * 0.001 * Math.max(edge, other.edge), mesh.name);
      seen.set(String(point), other);
    });
  });
});

test('patches meet exactly in centimetres too, where the same planet is in metres', async () => {
  for (const planet of [{ radius: EARTH, noise: ROUGH, ...QUICK }, { radius: 3.3, segments: 10, pixel_error: 200 }]) {
    const spec = { ...planet, camera: await above(planet, [1, -2, 3], 0) };
    const [metres, exact, quantized] = await Promise.all([{}, { target: 'unreal' }, { target: 'unreal', compression: 'quantized' }]
      .map(async (output) => (await fetchPlanet(spec, output)).meshes));
    for (const meshes of [exact, quantized]) assert.ok(assertOneClosedSurface(meshes) > 100);
    metres.forEach((mesh, i) => {
      const expected = worldPositions(mesh).map(([x, y, z]) => scale([x, z, y], 100));
      assertClose(worldPositions(exact[i]), expected, longestEdge(worldTriangles(mesh)[0]), mesh.name);
    });
  }
});

test('a coarse precision opens no crack', async () => {
  const planet = { radius: EARTH, ...QUICK, min_spacing: 100 };
  const camera = await above(planet, [1, 2, 3], 2);
  assertOneClosedSurface((await fetchPlanet({ ...planet, camera }, { compression: 'quantized', precision: 8 })).meshes);
});

for (const [place, direction] of Object.entries({ 'the pole': [0, 1, 0], 'the middle of nowhere': [0.3, -0.5, 0.7] })) {
  test(`an Earth seen from 2 m above ${place} is smooth`, async () => {
    for (const noise of [{ amplitude: 0 }, {}]) {
      const planet = { radius: EARTH, noise }, camera = await above(planet, direction, 2);
      const { meshes } = await fetchPlanet({ ...planet, camera });
      const near = meshes.filter((mesh) => distance(mesh.origin, camera) < 30);
      const underfoot = near.flatMap(worldTriangles).filter(([corner]) => distance(corner, camera) < 3);
      assert.ok(underfoot.length > 100 && underfoot.every((corners) => longestEdge(corners) < 0.4));
      // Five octaves have no detail at this scale, so the ground is the plane that its normal gives.
      const [first] = worldPositions(near[0]), normal = split(near[0].normals, 3)[0];
      const heights = near.flatMap(worldPositions).map((point) => dot(subtract(point, first), normal));
      assertClose(heights, heights.map(() => 0), noise.amplitude === 0 ? 0.0005 : 0.003, 'heights');
    }
  });
}

test('at the coarsest level, heights still have every octave of the noise', async () => {
  const noise = { seed: 5, frequency: 0.02, amplitude: 9, octaves: 9, fractal: 'billow' }, radius = 100;
  const { meshes } = await fetchPlanet({ radius, noise, camera: [0, 1e9, 0], segments: 4 });
  const points = meshes.flatMap(worldPositions), bare = points.map((point) => scale(normalize(point), radius));
  const lifted = await fetchMesh({
    type: 'mesh', positions: bare, indices: range(points.length), modifiers: [{ type: 'displace', noise, direction: 'y' }],
  });
  const expected = worldPositions(lifted).map((point, v) => radius + point[1] - bare[v][1]);
  assertClose(points.map(length), expected, 2e-4, 'radii');
  assert.ok(points.some((point) => Math.abs(length(point) - radius) > 2));
});

test('normals are those of the triangles, where these resolve the noise', async () => {
  const planet = { noise: { amplitude: 0.3, octaves: 2 }, segments: 128, patch: 'f3' };
  const { meshes: [mesh] } = await fetchPlanet({ type: 'planet_patch', ...planet });
  assertNormalsAgreeWithWinding(mesh);
  const means = cornersOf(mesh, split(mesh.normals, 3)).map((normals) => normalize(normals.reduce(add)));
  assertClose(means, worldTriangles(mesh).map((corners) => normalize(areaVector(corners))), 0.02, 'normals');
});

test('the true surface is seen within pixel_error of the mesh', async () => {
  for (const noise of [{ octaves: 12, gain: 0.6 }, { fractal: 'ridged', octaves: 8 }, { kind: 'simplex', frequency: 6, octaves: 2 }]) {
    const planet = { noise, segments: 8 }, camera = await above(planet, [1, 1, 0.2], 0.02), pixelError = 12;
    const { meshes } = await fetchPlanet({ ...planet, camera, pixel_error: pixelError });
    let worst = 0;
    for (const mesh of meshes.filter((_, i) => i % 7 === 0)) {
      const { meshes: [fine] } = await fetchPlanet({ type: 'planet_patch', ...planet, segments: 14, patch: mesh.name.split('-')[0] });
      const triangles = worldTriangles(mesh).map((corners) => corners.map((corner) => new Vector3(...corner)));
      for (const point of worldPositions(fine)) {
        const ray = new Ray(new Vector3(), new Vector3(...point).normalize()), hit = new Vector3();
        if (!triangles.some((corners) => ray.intersectTriangle(...corners, false, hit))) continue;
        worst = Math.max(worst, distance(hit.toArray(), point) / distance(point, camera) * 540 / Math.tan(Math.PI / 6));
      }
    }
    assert.ok(worst < pixelError && worst > pixelError / 10, `${worst} pixels with ${JSON.stringify(noise)}`);
  }
});

test('the sea is level, and the land above it is unchanged', async () => {
  const [dry, wet] = await Promise.all([false, true].map((sea) => fetchPlanet({ sea, ...QUICK })));
  const radii = ({ meshes }) => meshes.flatMap(worldPositions).map(length);
  assertClose(radii(wet), radii(dry).map((radius) => Math.max(radius, 1)), 1e-6, 'radii');
  assert.ok(Math.min(...radii(dry)) < 0.995 && Math.max(...radii(dry)) > 1.005);
});

test('the map has no seam across a triangle, and lies as on the other spheres', async () => {
  for (const camera of [[0, 1.05, 0], [0, -0.2, -1.05], [0.1, -1.05, 0]]) {
    for (const mesh of (await fetchPlanet({ camera, ...QUICK })).meshes) {
      assertTextureIsUnmirrored(mesh);
      const uvs = split(mesh.uvs, 2);
      for (const corners of cornersOf(mesh, uvs)) assert.ok(longestEdge(corners) < 0.25);
      const fromUvs = uvs.map(([u, v]) => new Vector3().setFromSphericalCoords(1, Math.PI * v, Math.PI * (2 * u + 1)).toArray());
      assertClose(fromUvs, worldPositions(mesh).map(normalize), 1e-5, 'directions');
    }
  }
});

test('a repeated texture keeps its size and runs on across patches, down to the ground', async () => {
  const planet = { radius: EARTH, noise: { amplitude: 0 }, texture_size: 3, ...QUICK }, seen = new Map();
  const { meshes } = await fetchPlanet({ ...planet, camera: await above(planet, [3, 1, 2], 1) });
  let shared = 0;
  for (const mesh of meshes.filter(({ name }) => levelOf(name) > 15)) {
    assertTextureIsUnmirrored(mesh);
    const uvs = split(mesh.uvs, 2), inUv = cornersOf(mesh, uvs).map(longestEdge);
    assertClose(worldTriangles(mesh).map((corners, t) => longestEdge(corners) / inUv[t]), inUv.map(() => 3), 0.5, 'sizes');
    worldPositions(mesh).map(String).forEach((point, v) => {
      shared += seen.has(point);
      const shift = subtract(uvs[v], seen.get(point) ?? uvs[v]);
      assertClose(shift, shift.map(Math.round), 1e-4, 'shift');
      seen.set(point, uvs[v]);
    });
  }
  assert.ok(shared > 100);
});

test('glTF holds the same patches', async () => {
  const spec = { type: 'planet', ...QUICK }, { meshes } = await fetchPlanet(spec);
  const { nodes } = JSON.parse(await fetchFile(daemon, spec, { format: 'gltf' }));
  assert.deepEqual(nodes.map((node) => [node.name, node.extras.origin]), meshes.map((mesh) => [mesh.name, [...mesh.origin]]));
});
