// Loops over height fields.
#ifndef CORE_KERNELS_TERRAIN_H
#define CORE_KERNELS_TERRAIN_H

#include "core/kernels/kernels.h"

// Kernels may read this many floats past the last height.
enum { HEIGHT_PADDING = 16 };

// height = (the weighted sum of the colours - zero) / divisor
struct pixel_formula {
    double red, green, blue, zero, divisor;
};

struct height_grid {
    const float *heights;
    int32_t segments[2];
};

// A sample's column and row in one number, for grids under 2^15 across.
#define GRID_POINT(x, z) ((uint32_t)(z) << 16 | (uint32_t)(x))
#define POINT_X(point) ((int32_t)((point)&0xFFFF))
#define POINT_Z(point) ((int32_t)((point) >> 16))

struct misfit {
    float error; // 0 if no sample is past the tolerance
    uint32_t point;
    uint32_t effort; // about how many samples were looked at, alike on every instruction set
};

struct terrain_kernels {
    // x y z for one row.
    void (*positions)(float *out, const float *x, const float *heights, float z, size_t count);
    void (*normals)(float *out, const float *slopes_x, const float *slopes_z, size_t count);
    // out = (after - before) * scale
    void (*differences)(float *out, const float *before, const float *after, float scale,
                        size_t count);
    // From 16-bit r g b a. Returns whether every pixel is grey.
    bool (*pixel_heights)(float *out, const uint16_t *pixels, const struct pixel_formula *formula,
                          size_t count);
    // The first of the samples that lie farthest above or below an upward-facing triangle. Those
    // on the grid's border do not count.
    struct misfit (*worst_sample)(const struct height_grid *grid, const uint32_t corners[3],
                                  float tolerance);
};

#endif
