#ifndef CORE_MESH_DISTANCE_H
#define CORE_MESH_DISTANCE_H

#include "core/mesh/collapse.h"

// The distance from the triangles that remain to the farthest vertex that has gone. Each vertex is
// measured to the nearest surface around where it went, so this is never too small.
float farthest_collapsed(struct job *job, const struct collapser *collapser);

#endif
