#include "core/geometry/volume/volume_seams.h"

#include "core/mesh/mesh.h"

#include <string.h>

enum { QUADS_BETWEEN_POLLS = 4096 };
enum { BITS_AT_ONCE = 56 }; // 8 bytes hold this many, wherever in the first they start

// A quad's side, from its lower end.
struct side {
    const uint64_t *bits;
    size_t first, length;
};

// Where a quad's corners lie in one set: the lowest, and the steps along its two sides.
struct corner_bits {
    size_t lowest, steps[2];
};

static inline size_t length_of(const struct voxel_quad *quad, size_t side) {
    return (size_t)(quad->area.high[side] - quad->area.low[side]);
}

static inline struct corner_bits corner_bits(const struct corner_set *set,
                                             const struct voxel_quad *quad) {
    const size_t *strides = set->strides;
    return (struct corner_bits){quad->area.low[0] * strides[0] + quad->area.low[1] * strides[1] +
                                    quad->plane * strides[2],
                                {length_of(quad, 0) * strides[0], length_of(quad, 1) * strides[1]}};
}

static inline void sides_of(const struct seams *seams, const struct voxel_quad *quad,
                            struct side sides[4]) {
    const struct corner_set *along = seams->corners[quad->direction], *across = along + 1;
    struct corner_bits a = corner_bits(along, quad), b = corner_bits(across, quad);
    sides[0] = (struct side){along->bits, a.lowest, length_of(quad, 0)};
    sides[1] = (struct side){across->bits, b.lowest + b.steps[0], length_of(quad, 1)};
    sides[2] = (struct side){along->bits, a.lowest + a.steps[1], length_of(quad, 0)};
    sides[3] = (struct side){across->bits, b.lowest, length_of(quad, 1)};
}

// The stops among the BITS_AT_ONCE points of a side from `step` on.
static inline uint64_t stops_from(struct side side, size_t step) {
    uint64_t bits;
    memcpy(&bits, (const char *)side.bits + (side.first + step) / 8, sizeof bits);
    return bits >> (side.first + step) % 8 & low_bits(smaller(side.length - step, BITS_AT_ONCE));
}

// ---- Finding

// A neighbouring chunk may have a corner anywhere on a line that the two share.
static void mark_border(const struct corner_set *set, const size_t points[3], size_t along) {
    size_t first = (along + 1) % 3, second = (along + 2) % 3;
    for (size_t j = 0; j < points[second]; j++) {
        bool whole = j == 0 || j == points[second] - 1;
        for (size_t i = 0; i < points[first]; i += whole ? 1 : points[first] - 1)
            memset((char *)set->bits + (i * set->strides[first] + j * set->strides[second]) / 8,
                   0xff, set->strides[first] / 8);
    }
}

static struct corner_set new_corner_set(struct job *job, const struct volume *volume,
                                        size_t along) {
    size_t points[3], first = (along + 1) % 3, second = (along + 2) % 3;
    for (size_t axis = 0; axis < 3; axis++)
        points[axis] = volume->size[axis] - 2 * volume->apron + 1;
    size_t line_bytes = (points[along] + 7) / 8;
    struct corner_set set = {
        NEW_ZEROED(job, uint64_t, line_bytes * points[first] * points[second] / 8 + 2)};
    set.strides[along] = 1;
    set.strides[first] = 8 * line_bytes;
    set.strides[second] = 8 * line_bytes * points[first];
    if (volume->apron)
        mark_border(&set, points, along);
    return set;
}

static void new_corner_sets(struct job *job, const struct volume *volume, struct seams *seams) {
    struct corner_set sets[3];
    for (size_t along = 0; along < 3; along++)
        sets[along] = new_corner_set(job, volume, along);
    for (size_t direction = 0; direction < DIRECTIONS; direction++) {
        const size_t axes[3] = {side_axis(direction, 0), side_axis(direction, 1), direction / 2};
        for (size_t k = 0; k < 3; k++) {
            const size_t *strides = sets[axes[k]].strides;
            seams->corners[direction][k] = (struct corner_set){
                sets[axes[k]].bits, {strides[axes[0]], strides[axes[1]], strides[axes[2]]}};
        }
    }
}

static void mark_corners(const struct corner_set sets[3], const struct voxel_quad quad) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        uint64_t *bits = sets[k].bits;
        struct corner_bits at = corner_bits(&sets[k], &quad);
        set_bit(bits, at.lowest);
        set_bit(bits, at.lowest + at.steps[0]);
        set_bit(bits, at.lowest + at.steps[1]);
        set_bit(bits, at.lowest + at.steps[0] + at.steps[1]);
    }
}

static size_t count_stops(const struct seams *seams, const struct voxel_quad *quad) {
    struct side sides[4];
    sides_of(seams, quad, sides);
    size_t count = 0;
#pragma GCC unroll 4
    for (size_t k = 0; k < 4; k++) {
        size_t step = 1;
        do
            count += bit_count(stops_from(sides[k], step));
        while ((step += BITS_AT_ONCE) < sides[k].length);
    }
    return count;
}

// Leaves each quad's own count where the sums will be.
static void count_batch(struct job *job, void *data, size_t batch) {
    (void)job;
    const struct seams *seams = data;
    size_t first = batch * QUADS_BETWEEN_POLLS;
    for (size_t q = first; q < smaller(first + QUADS_BETWEEN_POLLS, seams->quad_count); q++)
        seams->stops_before[q] = (uint32_t)count_stops(seams, &seams->quads[q]);
}

struct seams seams_find(struct job *job, const struct volume *volume,
                        const struct voxel_quad *quads, size_t count) {
    struct seams seams = {quads, count, 0, NEW(job, uint32_t, count + 1)};
    new_corner_sets(job, volume, &seams);
    for (size_t q = 0; q < count; q++) {
        if (q % QUADS_BETWEEN_POLLS == 0)
            job_poll(job);
        mark_corners(seams.corners[quads[q].direction], quads[q]);
    }
    job_parallel(job, (count + QUADS_BETWEEN_POLLS - 1) / QUADS_BETWEEN_POLLS,
                 count > QUADS_WORTH_THREADS, count_batch, &seams);
    for (size_t q = 0; q < count; q++) {
        size_t stops = seams.stops_before[q];
        seams.stops_before[q] = (uint32_t)seams.stop_count;
        seams.stop_count += stops;
    }
    seams.stops_before[count] = (uint32_t)seams.stop_count;
    job_limit_triangles(job, seams.stop_count);
    return seams;
}

// ---- Closing

// A vertex on one of the two ways round a quad from its lowest corner to its highest.
struct stop {
    uint32_t vertex, distance;
};

struct stitching {
    const struct seams *seams;
    const meshd_mesh *mesh;
    size_t next_vertex;
    float cell_size;
    struct stop *ways[2];
};

// Adds a vertex `step` cells from one corner toward another. Shades never change along a merged
// side, so all but the position and UV are that corner's.
static uint32_t add_vertex(struct stitching *s, size_t from, size_t to, size_t axis, size_t line,
                           size_t step) {
    float *const *values = s->mesh->attributes, *uvs = values[MESHD_UV];
    size_t vertex = s->next_vertex++;
#pragma GCC unroll 6
    for (size_t a = 0; a < MESHD_ATTRIBUTE_COUNT; a++)
        if (values[a])
            memcpy(values[a] + vertex * attribute_width(a), values[a] + from * attribute_width(a),
                   attribute_width(a) * sizeof(float));
    values[MESHD_POSITION][3 * vertex + axis] = (float)(int32_t)(line + step) * s->cell_size;
    for (size_t part = 0; part < 2; part++) {
        float change = uvs[2 * to + part] - uvs[2 * from + part];
        uvs[2 * vertex + part] += (float)((int32_t)step * ((change > 0) - (change < 0)));
    }
    return (uint32_t)vertex;
}

// Lists the vertices inside way 0, which is counter-clockwise, or way 1. Returns their end.
static inline struct stop *list_way(struct stitching *s, size_t q, const struct side sides[4],
                                    size_t way) {
    const struct voxel_quad *quad = &s->seams->quads[q];
    const size_t corners[3] = {4 * q, 4 * q + (way ? 3 : 1), 4 * q + 2};
    struct stop *out = s->ways[way];
#pragma GCC unroll 2
    for (size_t leg = 0; leg < 2; leg++) {
        size_t along = way ^ leg, axis = side_axis(quad->direction, along);
        uint32_t distance = leg ? (uint32_t)length_of(quad, way) : 0;
        struct side side = sides[way ? 3 - leg : leg];
        if (leg)
            *out++ = (struct stop){(uint32_t)corners[1], distance};
        size_t first = 1;
        do {
            for (uint64_t bits = stops_from(side, first); bits; bits &= bits - 1) {
                size_t step = first + lowest_bit(bits);
                *out++ = (struct stop){add_vertex(s, corners[leg], corners[leg + 1], axis,
                                                  quad->area.low[along], step),
                                       distance + (uint32_t)step};
            }
        } while ((first += BITS_AT_ONCE) < side.length);
    }
    *out = (struct stop){.distance = UINT32_MAX}; // so that the other way goes on alone
    return out;
}

static inline uint32_t *put_triangle(uint32_t *out, size_t a, size_t b, size_t c) {
    out[0] = (uint32_t)a, out[1] = (uint32_t)b, out[2] = (uint32_t)c;
    return out + 3;
}

// Zips the two ways together. No point of one is in line with two of the other, so no triangle is
// flat.
static uint32_t *stitch_quad(struct stitching *s, size_t q, uint32_t *out) {
    struct side sides[4];
    sides_of(s->seams, &s->seams->quads[q], sides);
    const struct stop *a = s->ways[0], *b = s->ways[1];
    ptrdiff_t stops = list_way(s, q, sides, 0) - a - 1;
    stops += list_way(s, q, sides, 1) - b - 1;
    out = put_triangle(out, 4 * q, a->vertex, b->vertex);
    for (; stops; stops--) {
        bool forward = a[1].distance <= b[1].distance;
        out = put_triangle(out, a->vertex, (forward ? a : b)[1].vertex, b->vertex);
        a += forward, b += !forward;
    }
    return put_triangle(out, a->vertex, 4 * q + 2, b->vertex);
}

// The indices move down as they are read, and the new ones never catch up with them.
void seams_close(struct job *job, const struct seams *seams, size_t first, size_t end,
                 float cell_size, const meshd_mesh *mesh) {
    struct arena_mark mark = arena_mark(job->arena);
    const uint32_t *before = seams->stops_before;
    size_t most = smaller(before[end] - before[first], 2 * (size_t)LONGEST_VOLUME_SIDE) + 2;
    struct stitching stitching = {seams,
                                  mesh,
                                  4 * seams->quad_count + before[first],
                                  cell_size,
                                  {NEW(job, struct stop, most), NEW(job, struct stop, most)}};
    uint32_t *out = mesh->indices + seams_first_index(seams, first);
    const uint32_t *plain = mesh->indices + 3 * (size_t)before[end];
    for (size_t q = first; q < end; q++) {
        if (before[q + 1] > before[q]) {
            out = stitch_quad(&stitching, q, out);
        } else {
            uint32_t indices[6];
            memcpy(indices, plain + 6 * q, sizeof indices);
            out = mempcpy(out, indices, sizeof indices);
        }
    }
    arena_rewind(job->arena, mark);
}
