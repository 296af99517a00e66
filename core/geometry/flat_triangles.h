// Rounding to float32 can leave a triangle without area where a surface is pinched or very fine.
#ifndef CORE_GEOMETRY_FLAT_TRIANGLES_H
#define CORE_GEOMETRY_FLAT_TRIANGLES_H

#include "core/mesh/mesh.h"

enum {
    FLAT_COLLAPSED = 1, // two corners are at one position
    FLAT_IN_LINE = 2,   // three different ones lie on a line
};

// The kinds of flat triangle among `count` indices from `first` on.
unsigned find_flat_triangles(struct job *job, const meshd_mesh *mesh, size_t first, size_t count);

// Given all the `kinds` in the mesh, removes the collapsed triangles and moves a corner of the
// others by a rounding error. A closed mesh stays closed. Refuses the spec if that does not help.
void mend_flat_triangles(struct job *job, meshd_mesh *mesh, unsigned kinds);

#endif
