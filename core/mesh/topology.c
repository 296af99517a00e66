#include "core/mesh/topology.h"

#include <string.h>

enum { BETWEEN_POLLS = 1 << 16, MOST_PAIRED_AT_ONCE = 8 };

#define NO_CORNER UINT32_MAX
#define NEXT_END (1U << 31)
#define VISITED (1U << 31)

static inline void find_ends(uint32_t ends[4], const struct edges *edges, uint32_t first) {
    ends[0] = ends[3] = point_at(edges, first);
    ends[1] = point_at(edges, first + 1);
    ends[2] = point_at(edges, first + 2);
}

// Sorts the corners by the lower end of their edge, with NEXT_END where that changes. Leaves each
// one's upper end in `rings`.
static const uint32_t *sort_by_lower_end(struct job *job, const meshd_mesh *mesh,
                                         const struct edges edges) {
    const uint32_t corners = mesh->index_count, vertices = mesh->vertex_count;
    uint32_t *sorted = NEW(job, uint32_t, (size_t)corners + 1), ends[4];
    struct arena_mark scratch = arena_mark(job->arena);
    uint32_t *places = NEW_ZEROED(job, uint32_t, vertices);
    for (uint32_t i = 0; i < corners; i += 3) {
        find_ends(ends, &edges, i);
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++)
            places[smaller(ends[k], ends[k + 1])]++;
    }
    for (uint32_t v = 0, sum = 0; v < vertices; v++) {
        uint32_t size = places[v];
        places[v] = sum;
        sum += size;
    }
    job_poll(job);
    for (uint32_t i = 0; i < corners; i += 3) {
        find_ends(ends, &edges, i);
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            sorted[places[smaller(ends[k], ends[k + 1])]++] = i + k;
            edges.rings[i + k] = (uint32_t)larger(ends[k], ends[k + 1]);
        }
    }
    sorted[corners] = 0;
    for (uint32_t v = 0; v < vertices; v++)
        sorted[places[v]] |= NEXT_END;
    arena_rewind(job->arena, scratch);
    return sorted;
}

// Among those with one lower end, the upper end names the edge.
static void link_rings(struct job *job, const meshd_mesh *mesh, const struct edges edges) {
    const uint32_t *sorted = sort_by_lower_end(job, mesh, edges);
    // For each upper end, the least of its corners with their turns above them. Turns count down
    // from one lower end to the next, so that is the first corner of the latest edge to it.
    uint64_t *reached = NEW(job, uint64_t, mesh->vertex_count), turn = UINT32_MAX;
    memset(reached, 0xFF, mesh->vertex_count * sizeof *reached);
    job_poll(job);
    for (size_t i = 0, end = mesh->index_count; i < end; i++) {
        turn -= sorted[i] >= NEXT_END;
        uint32_t corner = sorted[i] & ~NEXT_END;
        uint64_t *least = &reached[edges.rings[corner]];
        uint32_t first = (uint32_t)(*least = smaller(*least, turn << 32 | corner));
        edges.rings[corner] = edges.rings[first];
        edges.rings[first] = corner;
    }
}

struct edges mesh_edges(struct job *job, const meshd_mesh *mesh, const uint32_t *points) {
    struct edges edges = {mesh->indices, points, NEW(job, uint32_t, mesh->index_count)};
    struct arena_mark scratch = arena_mark(job->arena);
    link_rings(job, mesh, edges);
    arena_rewind(job->arena, scratch);
    edges.firsts = NEW(job, uint32_t, mesh->index_count);
    for (uint32_t i = 0, count = mesh->index_count; i < count; i += 3) {
#pragma GCC unroll 3
        for (uint32_t k = 0; k < 3; k++) {
            edges.firsts[edges.count] = i + k;
            edges.count += edges.rings[i + k] >= i + k;
        }
    }
    arena_shrink(job->arena, edges.firsts, edges.count * sizeof *edges.firsts);
    return edges;
}

static inline bool may_pair(const struct edges *edges, uint32_t a, uint32_t b) {
    return point_at(edges, a) != point_at(edges, b) && !is_fold(edges, a, b);
}

static void pair_flattest(const meshd_mesh *mesh, const struct edges *edges,
                          const uint32_t *corners, size_t count) {
    vec3 normals[MOST_PAIRED_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        vec3 p[3];
        mesh_corners(mesh, corners[i] - corners[i] % 3, p);
        normals[i] = vec3_unit(vec3_face(p[0], p[1], p[2]));
    }
    uint32_t *twins = edges->rings;
    for (size_t pairs = 0; pairs < count / 2; pairs++) {
        uint32_t best[2] = {NO_CORNER, NO_CORNER};
        double flattest = -2;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < i; j++) {
                uint32_t a = corners[i], b = corners[j];
                double cosine = vec3_dot(normals[i], normals[j]);
                if (cosine > flattest && twins[a] == a && twins[b] == b && may_pair(edges, a, b))
                    flattest = cosine, best[0] = a, best[1] = b;
            }
        }
        if (best[0] == NO_CORNER)
            return;
        twins[best[0]] = best[1];
        twins[best[1]] = best[0];
    }
}

// A few corners at a time, so that an edge with thousands of triangles is not quadratic.
static void pair_ring(const meshd_mesh *mesh, const struct edges *edges, uint32_t first) {
    uint32_t at = first;
    do {
        uint32_t corners[MOST_PAIRED_AT_ONCE], count = 0;
        do {
            uint32_t corner = corners[count++] = at;
            at = edges->rings[corner];
            edges->rings[corner] = corner;
        } while (at != first && count < MOST_PAIRED_AT_ONCE);
        pair_flattest(mesh, edges, corners, count);
    } while (at != first);
}

void pair_corners(struct job *job, const meshd_mesh *mesh, const struct edges *edges) {
    for (size_t e = 0; e < edges->count; e++) {
        if (e % BETWEEN_POLLS == 0)
            job_poll(job);
        uint32_t corner = edges->firsts[e], other = edges->rings[corner];
        if (other != corner && (edges->rings[other] != corner || !may_pair(edges, corner, other)))
            pair_ring(mesh, edges, corner);
    }
}

size_t number_fans(struct job *job, uint32_t *twins, size_t corner_count) {
    // The twin of the edge that reaches a corner is the next corner around its point.
    uint32_t *links = twins;
    for (uint32_t a = 0, b = 1, c = 2; a < corner_count; a += 3, b += 3, c += 3) {
        uint32_t after_a = twins[c], after_b = twins[a], after_c = twins[b];
        links[a] = after_a == c ? a : after_a;
        links[b] = after_b == a ? b : after_b;
        links[c] = after_c == b ? c : after_c;
    }
    // Makes each corner name an earlier one of its fan, or itself if it is the first.
    for (uint32_t start = 0; start < corner_count; start++) {
        if (start % (16 * BETWEEN_POLLS) == 0)
            job_poll(job);
        uint32_t link = links[start];
        for (uint32_t at = start; !(link & VISITED); at = link, link = links[at])
            links[at] = VISITED | start;
        // An open fan may run into its part that was walked before.
        links[start] = link;
    }
    for (size_t corner = 0; corner < corner_count; corner++)
        links[corner] &= ~VISITED;
    return number_firsts(links, corner_count);
}
