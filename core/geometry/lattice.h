// Rows of vertices joined by quads: the body of planes, grids and surfaces of revolution.
#ifndef CORE_GEOMETRY_LATTICE_H
#define CORE_GEOMETRY_LATTICE_H

#include "core/mesh/mesh.h"

// A quad's two triangles, as corners: +1 is the next vertex of the row, +2 the next row.
typedef uint8_t quad_corners[6];

// The two ways to cut a quad whose rows run to the right and follow one another downwards.
#define FALLING_DIAGONAL ((const quad_corners){0, 2, 3, 0, 3, 1})
#define RISING_DIAGONAL ((const quad_corners){0, 2, 1, 1, 2, 3})

// Writes `rows` x `columns` quads over vertices that start at `first`, `columns` + 1 to a row.
// Returns the end of the indices.
uint32_t *lattice_indices(struct job *job, uint32_t *out, uint32_t first, size_t columns,
                          size_t rows, const quad_corners corners);

// The same over part of a wider lattice, which has `stride` vertices to a row.
uint32_t *lattice_patch(struct job *job, uint32_t *out, uint32_t first, uint32_t stride,
                        size_t columns, size_t rows, const quad_corners corners);

// Fills rows of `width`-float vertices: each is `row` with `offsets[r]` added to one component.
void lattice_rows(struct job *job, float *out, const float *row, size_t vertices, size_t width,
                  size_t component, const float *offsets, size_t rows);

// `segments` + 1 values from `from` to `to`, both exact, and symmetric if they are.
float *even_steps(struct job *job, double from, double to, size_t segments);

// Cosine and sine pairs between two angles in turns: `segments` + 1 of them.
float *circle_steps(struct job *job, double from, double to, size_t segments);

// UVs for (`columns` + 1) x (`rows` + 1) vertices, from 0 to the two `ends`. Component `along`
// changes along a row, and the other from row to row.
void lattice_uvs(struct job *job, float *out, size_t columns, size_t rows, size_t along,
                 double column_end, double row_end);

#endif
