#include "core/kernels/map.h"

#include <math.h>
#include <string.h>

enum { WALLS_AT_ONCE = 64 };

static void text_cells(uint8_t *restrict out, const char *restrict text, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = text[i] > '0' ? (uint8_t)(text[i] - '0') : text[i] == '#';
}

static inline uint64_t even_word(const uint8_t *row, const uint8_t *next, size_t count) {
    uint8_t flags[64] = {0};
    for (size_t i = 0; i < count; i++)
        flags[i] = (row[i] == row[i + 1]) & (row[i] == next[i]) & (row[i] == next[i + 1]);
    uint64_t word = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        word |= (eight * 0x0102040810204080 >> 56) << i; // gathers each byte's lowest bit
    }
    return word;
}

static void even_squares(uint64_t *bits, const uint8_t *row, const uint8_t *next_row,
                         size_t count) {
    size_t i = 0;
    for (; i + 64 <= count; i += 64)
        *bits++ = even_word(row + i, next_row + i, 64);
    if (i < count)
        *bits = even_word(row + i, next_row + i, count - i);
}

static inline float along_texture(const struct map_frame *frame, size_t axis, int32_t value) {
    return (float)(value * frame->uv_scale + frame->uv_shift[axis]);
}

// Mirroring the mesh mirrors its picture, so u turns round with it.
static inline float u_of(const struct map_frame *frame, float u) {
    return (frame->mirrored ? 1.0f : 0.0f) + (frame->mirrored ? -1.0f : 1.0f) * u;
}

static inline float deep_z(const struct map_frame *frame) {
    return frame->mirrored ? frame->depth : 0 - frame->depth;
}

static void fill_flat(float *restrict positions, float *restrict normals, float *restrict uvs,
                      const struct whole_point *restrict points, size_t count,
                      const struct map_frame frame, float z, float side) {
    float facing = frame.mirrored ? -side : side;
    for (size_t i = 0; i < count; i++) {
        positions[3 * i] = map_coordinate(&frame, 0, points[i].x);
        positions[3 * i + 1] = map_coordinate(&frame, 1, points[i].y);
        positions[3 * i + 2] = z;
        uvs[2 * i] = u_of(&frame, side * along_texture(&frame, 0, points[i].x));
        uvs[2 * i + 1] = 1 - along_texture(&frame, 1, points[i].y);
    }
    for (size_t i = 0; i < count; i++)
        normals[3 * i] = 0, normals[3 * i + 1] = 0, normals[3 * i + 2] = facing;
}

static void flat_vertices(struct map_vertices out, const struct whole_point *points, size_t count,
                          const struct map_frame *frame, bool deep, bool away) {
    fill_flat(out.positions, out.normals, out.uvs, points, count, *frame, deep ? deep_z(frame) : 0,
              away ? -1.0f : 1.0f);
}

// Walls by their values rather than by their vertices, so that the arithmetic runs in vectors.
struct wall_values {
    float x[2][WALLS_AT_ONCE], y[2][WALLS_AT_ONCE], normal[2][WALLS_AT_ONCE];
    float u[4][WALLS_AT_ONCE], v[4][WALLS_AT_ONCE];
};

static void measure_walls(struct wall_values *restrict out,
                          const struct whole_point *restrict pairs, size_t count,
                          const struct map_frame frame) {
    for (size_t i = 0; i < count; i++) {
        float right = (float)(pairs[2 * i + 1].y - pairs[2 * i].y);
        float up = (float)(pairs[2 * i].x - pairs[2 * i + 1].x);
        float length = sqrtf(right * right + up * up);
        out->normal[0][i] = right / length;
        out->normal[1][i] = up / length;
        // The texture is projected along the axis that the wall faces most.
        bool steep = fabsf(right) > fabsf(up);
        float deep_u = right > 0 ? frame.uv_depth : -frame.uv_depth;
        float deep_v = up > 0 ? frame.uv_depth : -frame.uv_depth;
        for (size_t end = 0; end < 2; end++) {
            int32_t x = pairs[2 * i + end].x, y = pairs[2 * i + end].y;
            float u = along_texture(&frame, 0, x), v = along_texture(&frame, 1, y);
            out->x[end][i] = map_coordinate(&frame, 0, x);
            out->y[end][i] = map_coordinate(&frame, 1, y);
            out->u[end][i] = u_of(&frame, steep ? 0 : u);
            out->v[end][i] = 1 - (steep ? v : 0);
            out->u[2 + end][i] = u_of(&frame, steep ? deep_u : u);
            out->v[2 + end][i] = 1 - (steep ? v : deep_v);
        }
    }
}

static void write_walls(float *restrict positions, float *restrict normals, float *restrict uvs,
                        const struct wall_values *restrict walls, size_t count, float z) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 4; k++) {
            size_t vertex = 4 * i + k;
            positions[3 * vertex] = walls->x[k % 2][i];
            positions[3 * vertex + 1] = walls->y[k % 2][i];
            positions[3 * vertex + 2] = k < 2 ? 0 : z;
            normals[3 * vertex] = walls->normal[0][i];
            normals[3 * vertex + 1] = walls->normal[1][i];
            normals[3 * vertex + 2] = 0;
            uvs[2 * vertex] = walls->u[k][i];
            uvs[2 * vertex + 1] = walls->v[k][i];
        }
    }
}

static void wall_vertices(struct map_vertices out, const struct whole_point *pairs, size_t count,
                          const struct map_frame *frame) {
    struct wall_values walls;
    for (size_t first = 0; first < count; first += WALLS_AT_ONCE) {
        size_t batch = count - first < WALLS_AT_ONCE ? count - first : WALLS_AT_ONCE;
        measure_walls(&walls, pairs + 2 * first, batch, *frame);
        write_walls(out.positions + 12 * first, out.normals + 12 * first, out.uvs + 8 * first,
                    &walls, batch, deep_z(frame));
    }
}

KERNEL_TABLE(map_kernels) = {text_cells, even_squares, flat_vertices, wall_vertices};
