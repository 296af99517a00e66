// 2D noise on a lattice, a strip of columns at a time. Going down a strip, the hashing and all
// that depends on x alone are done once for each cell, not for each sample.
#ifndef CORE_KERNELS_LOOPS_NOISE_LATTICE_H
#define CORE_KERNELS_LOOPS_NOISE_LATTICE_H

#include "core/kernels/loops/noise_basis.h"
#include "core/kernels/terrain.h"

// Where the rows lie in one octave. Simplex cells slant, so a row adds to both axes.
struct row_places {
    uint32_t keys[2][PATCH_ROWS];
    float within[2][PATCH_ROWS];
    float fades[PATCH_ROWS], fade_slopes[PATCH_ROWS];
};

struct strip {
    struct place columns;
    const struct row_places *rows;
    struct weights weights;
    struct sample *totals;
};

static void place_rows(struct row_places *restrict places, const double *restrict y, size_t count,
                       struct octave octave, enum noise_kind kind) {
    if (kind == NOISE_SIMPLEX) {
        // The columns bring the octave's shift and seeds.
        const struct octave plain = {.frequency = octave.frequency};
        for (int a = 0; a < 2; a++)
            for (size_t j = 0; j < count; j++)
                split_coordinate(y[j] * (simplex_skew(2) + a), &plain, a, true, &places->keys[a][j],
                                 &places->within[a][j]);
        return;
    }
    for (size_t j = 0; j < count; j++) {
        split_coordinate(y[j], &octave, 1, true, &places->keys[1][j], &places->within[1][j]);
        places->fades[j] = FADE(places->within[1][j]);
        places->fade_slopes[j] = FADE_SLOPE(places->within[1][j]);
    }
}

INLINE struct place place_columns(const double *x, const struct octave *octave,
                                  enum noise_kind kind) {
    uint32_t keys[2][LANES] = {0};
    float within[2][LANES] = {0};
    const int axis_count = kind == NOISE_SIMPLEX ? 2 : 1;
    EACH_AXIS(a, axis_count) {
        double skew = kind == NOISE_SIMPLEX ? simplex_skew(2) + !a : 1;
#pragma GCC unroll 1
        for (size_t i = 0; i < LANES; i++)
            split_coordinate(x[i] * skew, octave, a, true, &keys[a][i], &within[a][i]);
    }
    return (struct place){{*(u32_lanes *)keys[0], *(u32_lanes *)keys[1]},
                          {*(f32_lanes *)within[0], *(f32_lanes *)within[1]}};
}

// The noise along one edge of a cell, and how fast it rises away from that edge.
struct cell_edge {
    struct sample level, rise;
};

INLINE struct cell_edge edge_of(enum noise_kind kind, const struct place *columns, uint32_t key) {
    f32_lanes t = columns->within[0];
    struct sample ends[2];
    UNROLLED for (uint32_t far = 0; far < 2; far++) {
        ends[far] = lattice_point(kind, (columns->keys[0] + far * KEY_STEPS[0]) ^ key,
                                  (const f32_lanes[3]){t - (float)far}, 2);
    }
    return (struct cell_edge){
        fade_between(ends[0], ends[1], t, 0),
        fade_between((struct sample){ends[0].slopes[1]}, (struct sample){ends[1].slopes[1]}, t, 0)};
}

INLINE struct sample away_from(struct cell_edge edge, float distance, enum noise_kind kind) {
    if (kind == NOISE_PERLIN) {
        edge.level.value += edge.rise.value * distance;
        edge.level.slopes[0] += edge.rise.slopes[0] * distance;
    }
    return edge.level;
}

// These two add the rows from `j` that share its cell, and return the next.

INLINE size_t add_faded_cell(const struct strip *strip, size_t j, size_t count,
                             enum noise_kind kind, int slope_count) {
    const struct row_places *rows = strip->rows;
    uint32_t key = rows->keys[1][j];
    struct cell_edge near = edge_of(kind, &strip->columns, key);
    struct cell_edge far = edge_of(kind, &strip->columns, key + KEY_STEPS[1]);
    do {
        float t = rows->within[1][j];
        add_octave(&strip->totals[j],
                   blend(away_from(near, t, kind), away_from(far, t - 1, kind),
                         all_lanes(rows->fades[j]), all_lanes(rows->fade_slopes[j]), 1),
                   strip->weights, slope_count);
    } while (++j < count && rows->keys[1][j] == key);
    return j;
}

INLINE size_t add_cellular_cell(const struct strip *strip, size_t j, size_t count,
                                int slope_count) {
    const struct row_places *rows = strip->rows;
    uint32_t key = rows->keys[1][j];
    f32_lanes across[9], along[9];
    UNROLLED for (int cell = 0; cell < 9; cell++) {
        int x = cell % 3 - 1, y = cell / 3 - 1;
        u32_lanes both = (strip->columns.keys[0] + (uint32_t)x * KEY_STEPS[0]) ^
                         (key + (uint32_t)y * KEY_STEPS[1]);
        across[cell] = strip->columns.within[0] - feature_point(both, 0, x);
        along[cell] = feature_point(both, 1, y);
    }
    do {
        struct sample nearest = no_feature();
        UNROLLED for (int cell = 0; cell < 9; cell++) {
            keep_nearer(&nearest,
                        (const f32_lanes[3]){across[cell], rows->within[1][j] - along[cell]}, 2);
        }
        add_octave(&strip->totals[j], feature_distance(nearest), strip->weights, slope_count);
    } while (++j < count && rows->keys[1][j] == key);
    return j;
}

INLINE size_t add_simplex_row(const struct strip *strip, size_t j, int slope_count) {
    struct place at;
    EACH_AXIS(a, 2) {
        f32_lanes within = strip->columns.within[a] + strip->rows->within[a][j];
        signed_lanes carry = within >= 1;
        at.within[a] = within - where(carry, all_lanes(1), all_lanes(0));
        at.keys[a] =
            strip->columns.keys[a] + strip->rows->keys[a][j] + ((u32_lanes)carry & KEY_STEPS[a]);
    }
    add_octave(&strip->totals[j], simplex_noise(&at, 2), strip->weights, slope_count);
    return j + 1;
}

INLINE void sum_patch(const struct octave_sum *sum, const struct noise_patch *patch,
                      const struct row_places *rows, enum noise_kind kind, int slope_count) {
    const size_t count = patch->rows;
    for (size_t first = 0; first < patch->columns; first += LANES) {
        size_t room = patch->columns - first;
        double x[LANES];
        for (size_t i = 0; i < LANES; i++)
            x[i] = patch->x[first + (i < room ? i : 0)];
        _Alignas(64) struct sample totals[PATCH_ROWS];
        for (size_t j = 0; j < count; j++) {
            totals[j].value = all_lanes(0);
            EACH_AXIS(a, slope_count) totals[j].slopes[a] = all_lanes(0);
        }
        for (size_t o = 0; o < sum->count; o++) {
            const struct strip strip = {place_columns(x, &sum->octaves[o], kind), &rows[o],
                                        weights_of(sum, &sum->octaves[o], 2), totals};
            for (size_t j = 0; j < count;)
                j = kind == NOISE_SIMPLEX    ? add_simplex_row(&strip, j, slope_count)
                    : kind == NOISE_CELLULAR ? add_cellular_cell(&strip, j, count, slope_count)
                                             : add_faded_cell(&strip, j, count, kind, slope_count);
        }
        for (size_t j = 0; j < count; j++) {
            totals[j].value = within_limit(totals[j].value, sum);
            store_sample(&patch->out, j * patch->stride + first, &totals[j], room, slope_count);
        }
    }
}

static void noise_patch(const struct octave_sum *sum, const struct noise_patch *patch) {
    struct row_places rows[MOST_OCTAVES];
    for (size_t o = 0; o < sum->count; o++)
        place_rows(&rows[o], patch->y, patch->rows, sum->octaves[o], sum->kind);
    if (patch->out.slopes[0])
        WITH_CONSTANT_WIDTH(sum->kind + 1, sum_patch(sum, patch, rows, WIDTH - 1, 2));
    else
        WITH_CONSTANT_WIDTH(sum->kind + 1, sum_patch(sum, patch, rows, WIDTH - 1, 0));
}

#endif
