#include "core/mesh/unfold.h"

#include "core/mesh/topology.h"

enum { MOST_PASSES = 8, LARGEST_FAN = 64 };

#define LEAST_AGREEMENT 0.3

// The cosine between a triangle and its vertices' normals; -1 if it has no area.
static double agreement(const meshd_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    const float *p = mesh->attributes[MESHD_POSITION], *n = mesh->attributes[MESHD_NORMAL];
    vec3 face = vec3_face(vec3_at(p, a), vec3_at(p, b), vec3_at(p, c));
    vec3 normal = vec3_add(vec3_add(vec3_at(n, a), vec3_at(n, b)), vec3_at(n, c));
    double lengths = sqrt(vec3_dot(face, face) * vec3_dot(normal, normal));
    return lengths > 0 ? vec3_dot(face, normal) / lengths : -1;
}

// The corner takes over the edge of another, with its twin if it has one.
static void link_twins(uint32_t *twins, uint32_t corner, uint32_t replaced) {
    uint32_t twin = twins[replaced] == replaced ? corner : twins[replaced];
    twins[corner] = twin;
    twins[twin] = corner;
}

// Whether the corner's vertex has an edge to `vertex`, walking around it one way and then the
// other.
static bool has_edge(const meshd_mesh *mesh, const uint32_t *twins, uint32_t corner,
                     uint32_t vertex) {
    for (size_t way = 0; way < 2; way++) {
        uint32_t at = corner;
        for (size_t step = 0; step < LARGEST_FAN; step++) {
            if (mesh->indices[next_corner(at)] == vertex ||
                mesh->indices[previous_corner(at)] == vertex)
                return true;
            uint32_t crossed = way ? at : previous_corner(at), twin = twins[crossed];
            if (twin == crossed)
                break;
            at = way ? next_corner(twin) : twin;
        }
    }
    return false;
}

// Turns triangles (a, b, c) and (b, a, d) into (a, d, c) and (b, c, d), if the worse gets better.
static bool try_flip(meshd_mesh *mesh, uint32_t *twins, uint32_t at_a, uint32_t at_b) {
    uint32_t *indices = mesh->indices, a = indices[at_a], b = indices[at_b];
    uint32_t c = indices[previous_corner(at_a)], d = indices[previous_corner(at_b)];
    if (fmin(agreement(mesh, a, d, c), agreement(mesh, b, c, d)) <=
            fmin(agreement(mesh, a, b, c), agreement(mesh, b, a, d)) ||
        has_edge(mesh, twins, previous_corner(at_a), d))
        return false;
    uint32_t after_a = next_corner(at_a), after_b = next_corner(at_b);
    indices[after_a] = d;
    indices[after_b] = c;
    link_twins(twins, at_a, after_b);
    link_twins(twins, at_b, after_a);
    twins[after_a] = after_b;
    twins[after_b] = after_a;
    return true;
}

// Returns whether it flipped any. `twins` are found when first needed.
static bool flip_folded(struct job *job, meshd_mesh *mesh, uint32_t **twins) {
    job_poll(job);
    bool flipped = false;
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        const uint32_t *v = mesh->indices + i;
        if (agreement(mesh, v[0], v[1], v[2]) >= LEAST_AGREEMENT)
            continue;
        if (!*twins) {
            const struct edges edges = mesh_edges(job, mesh, NULL);
            pair_corners(job, mesh, &edges);
            *twins = edges.rings;
        }
        bool done = false;
        for (uint32_t k = i; k < i + 3 && !done; k++)
            done = (*twins)[k] != k && try_flip(mesh, *twins, k, (*twins)[k]);
        flipped = flipped || done;
    }
    return flipped;
}

void mesh_unfold(struct job *job, meshd_mesh *mesh) {
    struct arena_mark scratch = arena_mark(job->arena);
    uint32_t *twins = NULL;
    for (size_t pass = 0; pass < MOST_PASSES && flip_folded(job, mesh, &twins);)
        pass++;
    arena_rewind(job->arena, scratch);
}
