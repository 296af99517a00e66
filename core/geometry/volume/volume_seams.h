// Removes the T-junctions of merged voxel faces, without adding a point that is not a corner.
#ifndef CORE_GEOMETRY_VOLUME_VOLUME_SEAMS_H
#define CORE_GEOMETRY_VOLUME_VOLUME_SEAMS_H

#include "core/geometry/volume/volume.h"

// The places where a corner lies inside a quad's side. Each takes a vertex and a triangle.
struct seams {
    const struct voxel_quad *quads;
    size_t quad_count, stop_count;
    bool *has_stops; // for each quad
    // The lattice's points that are corners: for each axis, a bit set in which that runs fastest.
    // For each direction, these and their strides are in the order of its two sides and its normal.
    struct corner_set {
        uint64_t *bits;
        size_t strides[3];
    } corners[DIRECTIONS][3];
};

// Counts the stops' triangles toward the job's limit.
struct seams seams_find(struct job *job, const struct volume *volume,
                        const struct voxel_quad *quads, size_t count);
// The mesh starts with 4 vertices for each quad and ends with 6 indices for each, and has room for
// the stops. Its submeshes are as they would be without those.
void seams_close(struct job *job, const struct seams *seams, float cell_size, meshd_mesh *mesh);

#endif
