// Simplifies a mesh by collapsing edges onto their ends, cheapest first, by the error quadrics of
// Garland and Heckbert, "Surface simplification using quadric error metrics".
//
// meshoptimizer does the same job, but takes its own memory, cannot be cancelled, and starts anew
// for each level of detail.
#ifndef CORE_MESH_COLLAPSE_H
#define CORE_MESH_COLLAPSE_H

#include "core/mesh/topology.h"

#define GONE UINT32_MAX // in place of a collapsed triangle's indices

enum { LARGEST_FAN = 64 };

// A node is one fan of corners: a point on one sheet of the surface. Each vertex is in one.
struct collapser {
    meshd_mesh mesh; // its indices change in place
    uint32_t *twins;
    uint32_t *nodes; // for each vertex, or NULL if each is its own
    struct node *states;
    uint16_t
        *grades; // for each node: what its cheapest collapse costs, roughly, or why it has none
    size_t node_count, triangle_count;
    float scale; // a power of two that keeps products of lengths within float32
};

// Takes over the mesh's indices. Its vertices are only read, and it has no collapsed triangles.
struct collapser collapser_new(struct job *job, const meshd_mesh *mesh);
// Goes on down to this many triangles, unless the next collapse strays by a mean of over `bound`.
void collapse_to(struct job *job, struct collapser *collapser, size_t triangles, float bound);

// A corner of the node that the vertex has gone to. False if it has not gone anywhere.
bool collapsed_onto(const struct collapser *collapser, uint32_t vertex, uint32_t *corner);

// Up to LARGEST_FAN corners around a point. If it is whole and closed, they are in order.
struct fan {
    uint32_t corners[LARGEST_FAN], count;
    bool closed;
};

static inline void find_fan(struct fan *fan, const uint32_t *twins, uint32_t start) {
    uint32_t count = 0, at = start, reaching;
    do {
        fan->corners[count++] = at;
        reaching = previous_corner(at);
        at = twins[reaching];
    } while (at != start && at != reaching && count < LARGEST_FAN);
    fan->closed = at == start;
    for (at = start; !fan->closed && twins[at] != at && count < LARGEST_FAN;)
        at = fan->corners[count++] = next_corner(twins[at]);
    fan->count = count;
}

#endif
