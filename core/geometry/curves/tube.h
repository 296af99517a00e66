// A flat outline carried along a path, as one ring of vertices in each frame.
#ifndef CORE_GEOMETRY_CURVES_TUBE_H
#define CORE_GEOMETRY_CURVES_TUBE_H

#include "core/geometry/curves/section.h"
#include "core/kernels/sweep.h"

// In each ring X cross Y points back along the path.
struct tube {
    struct section section;
    const struct tube_ring *rings; // with SPARE_RINGS
    size_t ring_count;
    size_t crease_count;            // rings after the first that start a strip
    bool closed;                    // the last ring has the positions of the first
    const struct section_face *cap; // for both ends, or NULL
};

size_t tube_triangles(const struct tube *tube);
// Whether two corners of a triangle may round to one position: at a tip, or where a bend pinches
// the inner wall. `reach` is the section's, from its origin.
bool tube_may_collapse(const struct tube *tube, float reach);

// Makes the result's one mesh, with positions, normals and UVs: the rings in order, then the caps.
// If `attributes` has neither normals nor UVs, it has only positions, and seams and creases share
// them.
meshd_mesh *tube_build(struct job *job, meshd_result *result, const struct tube *tube,
                       unsigned attributes);

#endif
