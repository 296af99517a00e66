// A tiling with heights, and the steps that make a mesh of it. Cell (i, j) is number i * nz + j.
#ifndef CORE_GEOMETRY_BOARD_BOARD_H
#define CORE_GEOMETRY_BOARD_BOARD_H

#include "core/geometry/board/tiling.h"

struct board {
    struct tiling tiling;
    double y, slope[2];
    const float *heights; // NULL, or with `apron` more on every side
    size_t apron;
    bool cell_uvs;
};

// A float for each cell, with a margin that is NaN where there is no cell.
struct levels {
    const float *values; // of cell (0, 0)
    ptrdiff_t stride;
};

// The heights alone, or `raised` by the board's y and slope.
struct levels board_levels(struct job *job, const struct board *board, bool raised);

// Fills the first vertices with those of level cells, cell by cell.
void board_level_cells(struct job *job, const struct board *board, struct levels levels,
                       meshd_mesh *mesh);
// Makes one vertex of each corner, ordered by X and then Z, at the mean height of its cells.
// Returns the vertex at each lattice point, Z fastest.
const uint32_t *board_shared_corners(struct job *job, const struct board *board, meshd_mesh *mesh);
// Gives each cell copies of its shared vertices. `vertex_at` is NULL if every lattice point has
// one.
void board_split_cells(struct job *job, const struct board *board, const uint32_t *vertex_at,
                       meshd_mesh *mesh);

// How the vertices are laid out, and what goes with the cells' triangles.
struct board_faces {
    bool discrete, shared;
    const uint32_t *vertex_at; // if shared; as for board_split_cells
    const uint8_t *materials;  // NULL for one plain submesh
    const struct walls *walls; // or NULL
};

// Fills the indices, with a submesh for each material used, and any colours and ids.
void board_add_faces(struct job *job, const struct board *board, const struct board_faces *faces,
                     const meshd_material *materials, meshd_mesh *mesh);
// Colours shared vertices by submesh, adding a copy of one wherever unlike colours meet.
void board_color_shared(struct job *job, const meshd_material *materials, meshd_mesh *mesh);

#endif
