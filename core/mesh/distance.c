// Only the largest distance matters, so a vertex's search ends at the first triangle that is nearer
// than the largest so far.
#include "core/mesh/distance.h"

#include "core/kernels/vec4.h"

enum { VERTICES_BETWEEN_POLLS = 1 << 12 };

struct search {
    const struct collapser *collapser;
    vec4 point;
    float nearest, enough; // squared and scaled, like all distances here
    uint32_t triangle;     // the first corner of the nearest
};

// From the origin.
static inline float to_segment(vec4 start, vec4 end) {
    vec4 edge = end - start;
    float along = -vec4_dot(start, edge), square = vec4_dot(edge, edge);
    vec4 nearest = start + edge * (along <= 0 ? 0 : along < square ? along / square : 1);
    return vec4_dot(nearest, nearest);
}

static inline void try_triangle(struct search *search, uint32_t first) {
    const struct collapser *c = search->collapser;
    vec4 p[3];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++)
        p[k] = (vec4_at(c->mesh.attributes[MESHD_POSITION], c->mesh.indices[first + k]) -
                search->point) *
               c->scale;
    vec4 face = vec4_cross(p[1] - p[0], p[2] - p[0]);
    float distance = INFINITY;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        if (vec4_dot(vec4_cross(p[k], p[(k + 1) % 3]), face) > 0)
            continue;
        float to_edge = to_segment(p[k], p[(k + 1) % 3]);
        distance = to_edge < distance ? to_edge : distance;
    }
    if (distance == INFINITY) { // it lies over the triangle
        float height = vec4_dot(p[0], face);
        distance = height * height / vec4_dot(face, face);
    }
    if (distance < search->nearest) {
        search->nearest = distance;
        search->triangle = first;
    }
}

static void try_fan(struct search *search, uint32_t corner) {
    struct fan fan;
    find_fan(&fan, search->collapser->twins, corner);
    for (size_t i = 0; i < fan.count && search->nearest > search->enough; i++)
        try_triangle(search, fan.corners[i] - fan.corners[i] % 3);
}

float farthest_collapsed(struct job *job, const struct collapser *collapser) {
    struct search search = {collapser};
    for (uint32_t v = 0, corner; v < collapser->mesh.vertex_count; v++) {
        if (v % VERTICES_BETWEEN_POLLS == 0)
            job_poll(job);
        if (!collapsed_onto(collapser, v, &corner))
            continue;
        search.point = vec4_at(collapser->mesh.attributes[MESHD_POSITION], v);
        search.nearest = INFINITY;
        try_fan(&search, corner);
        // Walks on while a triangle around the nearest one is nearer still.
        for (uint32_t from = GONE; search.nearest > search.enough && from != search.triangle;) {
            from = search.triangle;
            for (uint32_t k = 0; k < 3; k++)
                try_fan(&search, from + k);
        }
        search.enough = search.nearest > search.enough ? search.nearest : search.enough;
    }
    return sqrtf(search.enough) / collapser->scale;
}
