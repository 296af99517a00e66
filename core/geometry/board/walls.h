// Upright faces between level cells. A wall has a vertex at every level that meets its ends, so
// no corner of one lies on the edge of another.
#ifndef CORE_GEOMETRY_BOARD_WALLS_H
#define CORE_GEOMETRY_BOARD_WALLS_H

#include "core/geometry/board/board.h"

// Other cells are distances in the table of levels.
struct wall_side {
    ptrdiff_t across;
    struct wall_end {
        uint8_t corner[2];
        ptrdiff_t others[MOST_SIDES - 2];
    } ends[2]; // left and right, seen from outside
    float normal[3];
};

struct walls {
    const struct tiling *tiling;
    struct levels levels;
    size_t other_count;
    struct wall_side sides[2][MOST_SIDES]; // of each form
};

// Adds the most that the walls of a tiling take.
void walls_estimate(const struct tiling *tiling, double *vertices, double *triangles);
struct walls walls_new(const struct tiling *tiling, struct levels levels);
// Appends the walls from one cell down to its lower neighbours. The mesh has room for them.
void walls_add(const struct walls *walls, size_t i, size_t j, meshd_mesh *mesh);

#endif
