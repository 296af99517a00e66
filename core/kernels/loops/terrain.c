#include "core/kernels/terrain.h"

#include "core/kernels/loops/lane_maths.h"

#include <string.h>

// Past this, a slope's square would overflow.
#define STEEPEST 1e18f

static void positions(float *restrict out, const float *restrict x, const float *restrict heights,
                      float z, size_t count) {
    for (size_t i = 0; i < count; i++) {
        out[3 * i] = x[i];
        out[3 * i + 1] = heights[i];
        out[3 * i + 2] = z;
    }
}

static inline float tame(float slope) {
    slope = slope < STEEPEST ? slope : STEEPEST;
    return slope > -STEEPEST ? slope : -STEEPEST;
}

static void normals(float *restrict out, const float *restrict slopes_x,
                    const float *restrict slopes_z, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float x = tame(slopes_x[i]), z = tame(slopes_z[i]), y = 1 / sqrtf(x * x + z * z + 1);
        out[3 * i] = 0 - x * y;
        out[3 * i + 1] = y;
        out[3 * i + 2] = 0 - z * y;
    }
}

static void differences(float *restrict out, const float *before, const float *after, float scale,
                        size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = (after[i] - before[i]) * scale;
}

static bool pixel_heights(float *restrict out, const uint16_t *restrict pixels,
                          const struct pixel_formula *formula, size_t count) {
    const struct pixel_formula f = *formula;
    const double scale = 1 / f.divisor;
    int32_t tint = 0;
    for (size_t i = 0; i < count; i++) {
        int32_t r = pixels[4 * i], g = pixels[4 * i + 1], b = pixels[4 * i + 2];
        out[i] = (float)((r * f.red + g * f.green + b * f.blue - f.zero) * scale);
        tint |= (r ^ g) | (r ^ b);
    }
    return !tint;
}

static const int32_t LANE_NUMBERS[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

INLINE int32_t least(int32_t a, int32_t b) {
    return a < b ? a : b;
}

INLINE int32_t most(int32_t a, int32_t b) {
    return a > b ? a : b;
}

// Twice the area between a point and each of a triangle's edges, which is negative outside.
struct edge_areas {
    int32_t at_start[3], per_x[3], per_z[3];
};

// The columns of one row that may be inside, counted from the start. Rounding only widens them.
INLINE void narrow_row(const struct edge_areas *areas, const float inverses[3], int32_t row,
                       int32_t *from, int32_t *to) {
    EACH_AXIS(k, 3) {
        int32_t cut = (int32_t)((float)(areas->at_start[k] + row * areas->per_z[k]) * inverses[k]);
        *from = most(*from, areas->per_x[k] > 0 ? cut - 1 : 0);
        *to = least(*to, areas->per_x[k] < 0 ? cut + 1 : *to);
    }
}

// Errors are compared as their bits, which keep their order.
INLINE struct misfit first_worst(signed_lanes errors, signed_lanes points) {
    int32_t lanes[2][LANES], worst = 0, first = INT32_MAX;
    *(signed_lanes *)lanes[0] = errors;
#pragma GCC unroll 1
    for (size_t i = 0; i < LANES; i++)
        worst = most(worst, lanes[0][i]);
    *(signed_lanes *)lanes[1] = points | ((errors != worst) & INT32_MAX);
#pragma GCC unroll 1
    for (size_t i = 0; i < LANES; i++)
        first = least(first, lanes[1][i]);
    struct misfit misfit = {.point = (uint32_t)first};
    memcpy(&misfit.error, &worst, sizeof worst);
    return misfit;
}

static struct misfit worst_sample(const struct height_grid *grid, const uint32_t corners[3],
                                  float tolerance) {
    const size_t stride = (size_t)grid->segments[0] + 1;
    int32_t x[3], z[3];
    float y[3], inverses[3] = {0};
    EACH_AXIS(k, 3) {
        x[k] = POINT_X(corners[k]), z[k] = POINT_Z(corners[k]);
        y[k] = grid->heights[(size_t)z[k] * stride + (size_t)x[k]];
    }
    int32_t left = most(least(least(x[0], x[1]), x[2]), 1);
    int32_t top = most(least(least(z[0], z[1]), z[2]), 1);
    int32_t last_column = least(most(most(x[0], x[1]), x[2]), grid->segments[0] - 1) - left;
    int32_t last_row = least(most(most(z[0], z[1]), z[2]), grid->segments[1] - 1) - top;
    const bool wide = last_column >= 3 * (int32_t)LANES;
    struct edge_areas areas;
    EACH_AXIS(k, 3) {
        int from = (k + 1) % 3, to = (k + 2) % 3;
        areas.per_x[k] = z[to] - z[from];
        areas.per_z[k] = x[from] - x[to];
        areas.at_start[k] = areas.per_x[k] * (left - x[from]) + areas.per_z[k] * (top - z[from]);
        if (wide && areas.per_x[k])
            inverses[k] = -1 / (float)areas.per_x[k];
    }
    // Weighing the corners stays accurate on slivers, where a plane's gradient would not.
    int32_t whole = areas.at_start[0] + areas.at_start[1] + areas.at_start[2];
    float rise_1 = (y[1] - y[0]) / (float)whole, rise_2 = (y[2] - y[0]) / (float)whole;

    const signed_lanes lane = *(const signed_lanes *)LANE_NUMBERS;
    signed_lanes lane_areas[3];
    EACH_AXIS(k, 3) lane_areas[k] = lane * areas.per_x[k] + areas.at_start[k];
    f32_lanes worst = {0}, points = {0};
    for (int32_t row = 0; row <= last_row; row++) {
        int32_t from = 0, to = last_column;
        if (wide)
            narrow_row(&areas, inverses, row, &from, &to);
        const float *heights = grid->heights + (size_t)(top + row) * stride + left;
        for (; from <= to; from += LANES) {
            signed_lanes column = lane + from, area[3];
            EACH_AXIS(k, 3) area[k] = lane_areas[k] + from * areas.per_x[k];
            f32_lanes gap = *(const f32_lanes *)(heights + from) - y[0] -
                            (__builtin_convertvector(area[1], f32_lanes) * rise_1 +
                             __builtin_convertvector(area[2], f32_lanes) * rise_2);
            // Samples outside take the sign bit, and so lose.
            signed_lanes outside = area[0] | area[1] | area[2] | (last_column - column);
            f32_lanes error = (f32_lanes)(((signed_lanes)gap & INT32_MAX) | (outside & INT32_MIN));
            points = where(error > worst,
                           (f32_lanes)(column + (int32_t)GRID_POINT(left, top + row)), points);
            worst = greater(error, worst);
        }
        EACH_AXIS(k, 3) lane_areas[k] += areas.per_z[k];
    }
    struct misfit misfit = first_worst((signed_lanes)worst, (signed_lanes)points);
    misfit.error = misfit.error > tolerance ? misfit.error : 0;
    misfit.effort = (uint32_t)(whole / 2 + 16 * (last_row + 2));
    return misfit;
}

KERNEL_TABLE(terrain_kernels) = {
    .positions = positions,
    .normals = normals,
    .differences = differences,
    .pixel_heights = pixel_heights,
    .worst_sample = worst_sample,
};
