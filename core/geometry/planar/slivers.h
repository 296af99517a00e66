// Flips edges to be rid of triangles that are all but flat, which later rounding would turn over.
#ifndef CORE_GEOMETRY_PLANAR_SLIVERS_H
#define CORE_GEOMETRY_PLANAR_SLIVERS_H

#include "core/geometry/planar/drawing.h"

#include <stdlib.h>

enum { SLIVER_HEIGHT = 256 };

// Triangles, as in struct triangulation.
struct faces {
    uint32_t *indices, *across;
    size_t index_count;
    bool has_hairline; // the fill is somewhere no thicker than a rounding error
};

// A quick test that most triangles fail, on the two edges from one corner.
static inline bool may_be_sliver(struct spot ab, struct spot ac) {
    int64_t longest = abs(ab.x) + abs(ab.y) + abs(ac.x) + abs(ac.y);
    return spot_cross(ab, ac) < SLIVER_HEIGHT * longest;
}

// `suspects` are the first edges of the triangles that may be slivers. Returns whether one of those
// that stay is a hairline.
bool flip_slivers(struct job *job, const struct spot *spots, struct faces faces,
                  const uint32_t *suspects, size_t count);

// Rounding opens an edge that doubles back on itself into a hairline, which would show as a fin.
// Replaces the drawing's segments by the boundary of the faces without those, and spoils the faces.
void draw_without_hairlines(struct job *job, struct drawing *drawing, struct faces faces);

#endif
