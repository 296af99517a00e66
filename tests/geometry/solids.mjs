// Solids with their areas and volumes from the textbook, as [spec, area, volume].
const { PI, sqrt, hypot, sin, cos } = Math;
const FINE = [96, 48];

const sphere = (spec, r = 1.5) => [{ ...spec, radius: r }, 4 * PI * r ** 2, (4 / 3) * PI * r ** 3];

// A solid of revolution, whole and in two parts. `section` is the area of one cut.
const turned = (spec, area, volume, section) => [360, 250, 70].map((angle) => [
  { segments: FINE, ...spec, angle, start_angle: 33 }, (area * angle) / 360 + (angle < 360 ? 2 * section : 0), (volume * angle) / 360,
]);

const frustum = (spec, a, b, h) => turned({ ...spec, height: h, segments: [96, 3] },
  PI * ((a + b) * hypot(a - b, h) + a * a + b * b), (PI * h * (a * a + a * b + b * b)) / 3, ((a + b) * h) / 2);

const capsule = (r, height, h = height - 2 * r) => turned({ type: 'capsule', radius: r, height, segments: [96, 24] },
  2 * PI * r * height, PI * r * r * (h + (4 * r) / 3), r * h + (PI * r * r) / 2);

const torus = (R, r) =>
  turned({ type: 'torus', radius: R, tube_radius: r, segments: [96, 64] }, 4 * PI * PI * R * r, 2 * PI * PI * R * r * r, PI * r * r);

function slice(latitudes) {
  const [low, high] = latitudes.map((degrees) => (degrees * PI) / 180), h = sin(high) - sin(low), ends = cos(low) ** 2 + cos(high) ** 2;
  return turned({ type: 'uv_sphere', latitudes }, 2 * PI * h + PI * ends, (PI * h * (3 * ends + h * h)) / 6,
    (high - low) / 2 + (sin(2 * high) - sin(2 * low)) / 4);
}

// Steiner's formula for a box grown by r.
function box(size, r) {
  const [a, b, c] = size.map((side) => side - 2 * r), faces = 2 * (a * b + b * c + c * a), edges = a + b + c;
  return [{ type: 'box', size, corner_radius: r, corner_segments: 12, segments: [2, 3, 1] },
    faces + 2 * PI * r * edges + 4 * PI * r * r, a * b * c + faces * r + PI * r * r * edges + (4 / 3) * PI * r ** 3];
}

function arch(angle, R = 2, r = 1.5, depth = 0.75) {
  const span = (angle * PI) / 180, front = (span * (R * R - r * r)) / 2;
  return [{ type: 'arch', radius: R, thickness: R - r, depth, angle, segments: [96, 2] },
    2 * front + span * (R + r) * depth + (angle < 360 ? 2 * (R - r) * depth : 0), front * depth];
}

function stairs(angle, steps, [w, h, d] = [1.5, 2, 3], inner = 0.75) {
  const run = angle ? (Math.abs(angle) * PI * (inner + w / 2)) / 180 : d, side = (run * h * (steps + 1)) / (2 * steps);
  return [{ type: 'stairs', size: [w, h, d], steps, angle, inner_radius: inner }, 2 * (side + run * w + w * h), side * w];
}

// A tube's area and volume follow from its path's length.
function knot(p, q, r, steps = 4000) {
  let path = 0;
  for (let i = 0; i < steps; i++) path += (hypot(p * (2 + cos((2 * PI * i) / steps)), q) * 2 * PI) / steps;
  return [{ type: 'torus_knot', radius: 2, tube_radius: r, p, q, segments: [64, 300] }, 2 * PI * r * path, PI * r * r * path];
}

// Circumradius, area and volume for edges of length 1.
const [R2, R3, R5] = [2, 3, 5].map(sqrt), PENTAGON = sqrt(25 + 10 * R5) / 4;
const POLYHEDRA = {
  tetrahedron: [sqrt(3 / 8), R3, R2 / 12],
  cube: [R3 / 2, 6, 1],
  octahedron: [R2 / 2, 2 * R3, R2 / 3],
  dodecahedron: [(R3 * (1 + R5)) / 4, 12 * PENTAGON, (15 + 7 * R5) / 4],
  icosahedron: [sin((2 * PI) / 5), 5 * R3, (5 * (3 + R5)) / 12],
  cuboctahedron: [1, 6 + 2 * R3, (5 * R2) / 3],
  truncated_octahedron: [sqrt(10) / 2, 6 + 12 * R3, 8 * R2],
  rhombicuboctahedron: [sqrt(5 + 2 * R2) / 2, 18 + 2 * R3, 4 + (10 * R2) / 3],
  icosidodecahedron: [(1 + R5) / 2, 5 * R3 + 12 * PENTAGON, (45 + 17 * R5) / 6],
  truncated_icosahedron: [sqrt(58 + 18 * R5) / 4, 30 * R3 + 12 * PENTAGON, (125 + 43 * R5) / 4],
};

export const FLAT_FACED = [
  box([1, 2, 3], 0), stairs(0, 1), stairs(0, 7),
  [{ type: 'wedge', size: [2, 3, 4] }, 2 * (3 + 4 + 5) + 3 * 4, (2 * 3 * 4) / 2],
  ...Object.entries(POLYHEDRA).map(([shape, [radius, area, volume]]) => [{ type: 'polyhedron', shape, radius }, area, volume]),
];

export const CURVED = [
  sphere({ type: 'icosphere', subdivisions: 4 }), sphere({ type: 'octasphere', subdivisions: 5 }),
  sphere({ type: 'hex_sphere', segments: 9 }),
  sphere({ type: 'cube_sphere', segments: 21 }), sphere({ type: 'cube_sphere', segments: 24, mapping: 'normalized' }),
  ...slice([-90, 90]), ...slice([0, 90]), ...slice([-50, 20]),
  box([1, 2, 3], 0.3), box([1, 2, 3], 0.5), box([1, 1, 1], 0.5),
  ...frustum({ type: 'cylinder', radius: 2 }, 2, 2, 3), ...frustum({ type: 'cylinder', top_radius: 0.25 }, 0.25, 1, 2),
  ...frustum({ type: 'cylinder', bottom_radius: 0 }, 1, 0, 2), ...frustum({ type: 'cone', radius: 2 }, 0, 2, 1),
  ...capsule(0.5, 3), ...capsule(1, 2), ...torus(2, 0.5), ...torus(1, 1),
  ...turned({ type: 'pipe', radius: 2, inner_radius: 1, height: 3, segments: [96, 2] }, 24 * PI, 9 * PI, 3),
  arch(180), arch(100), arch(360), stairs(200, 60), stairs(-90, 30), knot(2, 3, 0.4), knot(3, 2, 0.2),
];
