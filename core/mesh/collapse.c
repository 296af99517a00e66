// It works in rounds, each a sweep in the order of memory that makes the collapses under a price.
#include "core/mesh/collapse.h"

#include "core/mesh/extent.h"
#include "core/mesh/keep.h"
#include "core/mesh/quadric.h"
#include "core/mesh/split.h"
#include "core/mesh/weld.h"

enum { BETWEEN_POLLS = 1 << 14, MOST_ROUNDS = 250 };

// Grades below GRADES are the top bits of a cost, which is a squared distance.
enum {
    GRADE_SHIFT = 20,
    GRADES = 1 << (31 - GRADE_SHIFT),
    STALE = GRADES, // its fan has changed in this round
    STUCK,          // no collapse is allowed until its fan changes
    HELD,           // on a border
    COLLAPSED,
};

#define NO_EDGE UINT32_MAX
#define LEAST_TURN_COSINE 0.4f // of a triangle's normal in one collapse
#define LEAST_AGREEMENT 0.3f   // between a triangle and its vertices' normals

struct node {
    struct quadric quadric;
    uint32_t corner; // whose edge is the cheapest to collapse along; or the node that it went to
};

static inline uint32_t node_at(const struct collapser *c, uint32_t corner) {
    return point_of(c->nodes, c->mesh.indices[corner]);
}

static inline vec4 position_at(const struct collapser *c, uint32_t corner) {
    return vec4_at(c->mesh.attributes[MESHD_POSITION], c->mesh.indices[corner]) * c->scale;
}

// Has the node graded afresh, starting from this corner.
static inline void disturb(const struct collapser *c, uint32_t node, uint32_t corner) {
    c->states[node].corner = corner;
    c->grades[node] = c->grades[node] == HELD ? HELD : STALE;
}

// ---- Setting out

// Equal vertices that are apart would count as a seam, and one vertex on two sheets would tie them.
static void find_nodes(struct job *job, struct collapser *c) {
    meshd_mesh *mesh = &c->mesh;
    struct arena_mark scratch = arena_mark(job->arena);
    const uint32_t *points = mesh_points(job, mesh);
    if (points)
        mesh_redirect_to_alike(job, mesh, points);
    const struct edges edges = mesh_edges(job, mesh, points);
    pair_corners(job, mesh, &edges);
    memcpy(c->twins, edges.rings, mesh->index_count * sizeof *c->twins);
    c->node_count = number_fans(job, edges.rings, mesh->index_count);
    struct splitter splitter = splitter_new(job, mesh, 1);
    for (size_t i = 0, count = mesh->index_count; i < count; i++)
        split_corner(&splitter, mesh->indices + i, edges.rings + i, 1);
    c->nodes = splitter_finish(&splitter, &(uint32_t){GONE});
    if (!points) {
        c->nodes = NULL;
        c->node_count = mesh->vertex_count;
    }
    keep_mesh_and(job, scratch, mesh, &c->nodes, mesh->vertex_count * sizeof *c->nodes);
}

static inline void add_triangle(const struct collapser *c, uint32_t first, uint32_t submesh_start) {
    const uint32_t nodes[] = {node_at(c, first), node_at(c, first + 1), node_at(c, first + 2)};
    vec4 a = position_at(c, first);
    const struct quadric plane =
        plane_quadric(vec4_cross(position_at(c, first + 1) - a, position_at(c, first + 2) - a));
#pragma GCC unroll 3
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t corner = first + k, twin = c->twins[corner];
        add_planes(&c->states[nodes[k]].quadric, &plane);
        disturb(c, nodes[k], corner);
        if (twin == corner || twin < submesh_start)
            c->grades[nodes[k]] = c->grades[nodes[(k + 1) % 3]] = HELD;
    }
}

struct collapser collapser_new(struct job *job, const meshd_mesh *mesh) {
    struct collapser c = {*mesh, NEW(job, uint32_t, mesh->index_count),
                          .triangle_count = mesh->index_count / 3};
    int exponent;
    frexp(fmax(mesh_size(job, mesh), 1e-30), &exponent);
    c.scale = ldexpf(1024, -exponent);
    find_nodes(job, &c);
    c.states = NEW_ZEROED(job, struct node, c.node_count);
    c.grades = NEW(job, uint16_t, c.node_count);
    for (size_t node = 0; node < c.node_count; node++)
        c.grades[node] = STUCK;
    for (size_t s = 0; s < mesh->submesh_count; s++) {
        const meshd_submesh submesh = mesh->submeshes[s];
        for (uint32_t i = submesh.start; i < submesh.start + submesh.count; i += 3) {
            if (i % BETWEEN_POLLS == 0)
                job_poll(job);
            add_triangle(&c, i, submesh.start);
        }
    }
    return c;
}

// ---- One node

// A node's closed fan. Spoke i is the edge of corner i, between triangles i - 1 and i.
struct star {
    struct fan fan;
    vec4 spokes[LARGEST_FAN];
    uint32_t ends[LARGEST_FAN];    // the vertex at each spoke's end, in triangle i
    uint32_t seams[2], seam_count; // the spokes with different vertices of the node on each side
};

static inline uint32_t before(const struct star *star, uint32_t i) {
    return (i ? i : star->fan.count) - 1;
}

static inline uint32_t after(const struct star *star, uint32_t i) {
    return i + 1 < star->fan.count ? i + 1 : 0;
}

static inline bool find_star(const struct collapser *c, uint32_t node, struct star *star) {
    const uint32_t *corners = star->fan.corners, *indices = c->mesh.indices;
    find_fan(&star->fan, c->twins, c->states[node].corner);
    vec4 center = position_at(c, corners[0]);
    uint32_t seam_count = 0, last_vertex = indices[corners[star->fan.count - 1]];
    for (uint32_t i = 0; i < star->fan.count; i++) {
        uint32_t end = next_corner(corners[i]);
        star->ends[i] = indices[end];
        star->spokes[i] = position_at(c, end) - center;
        if (indices[corners[i]] != last_vertex)
            star->seams[seam_count++ % 2] = i;
        last_vertex = indices[corners[i]];
    }
    star->seam_count = seam_count;
    return star->fan.closed && star->fan.count > 2 && seam_count <= 2;
}

// The vertex at the spoke's end in the triangle before it.
static inline uint32_t end_before(const struct collapser *c, const struct star *star, uint32_t i) {
    return c->mesh.indices[c->twins[star->fan.corners[i]]];
}

// The mean squared distance from the node's planes. A node on a seam moves only along it, and pays
// for how far it stood from the straightened seam. Short edges win a tie.
static inline float cost_along(const struct quadric *quadric, float per_weight,
                               const struct star *star, uint32_t i) {
    vec4 step = star->spokes[i];
    float cost = fabsf(quadric_at(quadric, step)) * per_weight + 1e-8f * vec4_dot(step, step);
    if (!star->seam_count)
        return cost;
    if (i != star->seams[0] && i != star->seams[1])
        return INFINITY;
    vec4 one = star->spokes[star->seams[0]], chord = star->spokes[star->seams[1]] - one;
    vec4 moment = vec4_cross(one, chord);
    return cost + vec4_dot(moment, moment) / (vec4_dot(chord, chord) + 1e-30f);
}

// The cosine between two vectors, squared but keeping its sign.
static inline float signed_square_cosine(vec4 a, vec4 b) {
    float dot = vec4_dot(a, b);
    return dot * fabsf(dot) / (vec4_dot(a, a) * vec4_dot(b, b) + 1e-36f);
}

// Whether the triangles that remain keep their area and their side, and still match their normals.
static bool keeps_shape(const struct collapser *c, const struct star *star, uint32_t spoke) {
    const float *normals = c->mesh.attributes[MESHD_NORMAL];
    vec4 step = star->spokes[spoke];
    for (uint32_t i = after(star, spoke), next; (next = after(star, i)) != spoke; i = next) {
        vec4 was = vec4_cross(star->spokes[i], star->spokes[next]);
        vec4 face = vec4_cross(star->spokes[i] - step, star->spokes[next] - step);
        float old_square = vec4_dot(was, was), square = vec4_dot(face, face);
        float dot = vec4_dot(was, face);
        if (square <= 1e-4f * old_square ||
            dot * fabsf(dot) < LEAST_TURN_COSINE * LEAST_TURN_COSINE * old_square * square)
            return false;
        if (!normals)
            continue;
        vec4 shade = vec4_at(normals, star->ends[i]) + vec4_at(normals, end_before(c, star, next));
        float agreement = signed_square_cosine(face, shade);
        if (agreement < LEAST_AGREEMENT * LEAST_AGREEMENT &&
            agreement < signed_square_cosine(was, shade))
            return false;
    }
    return true;
}

// Whether the two ends share no neighbours but the two beside the spoke, which would pinch the
// surface, and are not on a tetrahedron, which would fold flat.
static bool keeps_topology(const struct collapser *c, const struct star *star, uint32_t spoke) {
    if (!star->seam_count && star->ends[spoke] != end_before(c, star, spoke))
        return false; // it would have two vertices to become
    struct fan far;
    find_fan(&far, c->twins, c->twins[star->fan.corners[spoke]]);
    if (far.count == LARGEST_FAN || (far.closed && far.count + star->fan.count <= 6))
        return false;
    uint32_t others[LARGEST_FAN], other_count = star->fan.count - 3, shared = 0;
    for (uint32_t k = 0, i = after(star, spoke); k < other_count; k++)
        others[k] = point_of(c->nodes, star->ends[i = after(star, i)]);
    for (uint32_t i = 0; i < far.count; i++) {
        uint32_t one = node_at(c, next_corner(far.corners[i]));
        uint32_t other = far.closed ? one : node_at(c, previous_corner(far.corners[i]));
        for (uint32_t k = 0; k < other_count; k++)
            shared |= (others[k] == one) | (others[k] == other);
    }
    return !shared;
}

static inline bool is_allowed(const struct collapser *c, const struct star *star, uint32_t spoke) {
    return keeps_shape(c, star, spoke) && keeps_topology(c, star, spoke);
}

// Grades the node by its cheapest spoke. Most are allowed, so that is asked only if `checked`.
static inline uint32_t choose_spoke(const struct collapser *c, uint32_t node,
                                    const struct star *star, bool checked) {
    struct node *state = &c->states[node];
    float per_weight = 1 / (quadric_weight(&state->quadric) + 1e-30f);
    uint32_t best = UINT32_MAX; // a cost's bits with the spoke in the lowest, which need no branch
    for (uint32_t i = 0; i < star->fan.count; i++) {
        float cost = cost_along(&state->quadric, per_weight, star, i);
        uint32_t bits;
        memcpy(&bits, &cost, sizeof bits);
        bits = cost < INFINITY ? (bits & -(uint32_t)LARGEST_FAN) | i : UINT32_MAX;
        if (!checked || (bits < best && is_allowed(c, star, i)))
            best = bits < best ? bits : best;
    }
    if (best == UINT32_MAX) {
        c->grades[node] = STUCK;
        return NO_EDGE;
    }
    c->grades[node] = (uint16_t)(best >> GRADE_SHIFT);
    state->corner = star->fan.corners[best % LARGEST_FAN];
    return best % LARGEST_FAN;
}

static inline void link_twins(uint32_t *twins, uint32_t inner, uint32_t removed) {
    uint32_t outer = twins[removed] == removed ? inner : twins[removed];
    twins[inner] = outer;
    twins[outer] = inner;
}

// Moves the node to the spoke's end, and closes the gaps of the two triangles beside it.
static void collapse(struct collapser *c, uint32_t node, const struct star *star, uint32_t spoke) {
    const uint32_t *corners = star->fan.corners;
    uint32_t *indices = c->mesh.indices, ahead = corners[spoke];
    uint32_t behind = corners[before(star, spoke)];
    uint32_t target = point_of(c->nodes, star->ends[spoke]);
    add_quadric(&c->states[target].quadric, &c->states[node].quadric, star->spokes[spoke]);
    c->states[node].corner = target;
    c->grades[node] = COLLAPSED;

    uint32_t vertex_ahead = indices[ahead], end_behind = end_before(c, star, spoke);
    for (uint32_t i = 0; i < star->fan.count; i++)
        indices[corners[i]] = indices[corners[i]] == vertex_ahead ? star->ends[spoke] : end_behind;
    link_twins(c->twins, corners[after(star, spoke)], next_corner(ahead));
    link_twins(c->twins, c->twins[behind], next_corner(behind));

    // Every node around it gets a corner that remains.
    for (uint32_t i = after(star, spoke); corners[i] != behind; i = after(star, i))
        disturb(c, point_of(c->nodes, star->ends[i]), next_corner(corners[i]));
    uint32_t last = corners[before(star, before(star, spoke))];
    disturb(c, node_at(c, previous_corner(last)), previous_corner(last));
    disturb(c, target, last);
    indices[ahead - ahead % 3] = indices[behind - behind % 3] = GONE;
    c->triangle_count -= 2;
}

// ---- Rounds

static uint32_t grade_of(float cost) {
    uint32_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits >> GRADE_SHIFT;
}

// Grades the stale nodes. Returns the grade that lets about `wanted` collapses through, or GRADES
// if none is to be had.
static uint32_t set_price(struct job *job, const struct collapser *c, size_t wanted) {
    uint32_t counts[COLLAPSED + 1] = {0};
    for (uint32_t node = 0; node < c->node_count; node++) {
        if (node % BETWEEN_POLLS == 0)
            job_poll(job);
        struct star star;
        if (c->grades[node] == STALE && find_star(c, node, &star))
            choose_spoke(c, node, &star, false);
        else if (c->grades[node] == STALE)
            c->grades[node] = STUCK;
        counts[c->grades[node]]++;
    }
    size_t offered = c->node_count - counts[STUCK] - counts[HELD] - counts[COLLAPSED];
    if (!offered)
        return GRADES;
    // Each collapse puts off its neighbours'. The floor keeps the last rounds from being many.
    size_t admitted = larger(smaller(wanted + wanted / 2, offered / 2), offered / 32 + 1);
    uint32_t price = 0;
    for (size_t total = counts[0]; total < admitted;)
        total += counts[++price];
    return price;
}

// Returns whether any node was under the price.
static bool sweep(struct job *job, struct collapser *c, uint32_t price, size_t triangles) {
    struct star star = {0};
    bool any = false;
    for (uint32_t node = 0; node < c->node_count && c->triangle_count > triangles; node++) {
        if (node % BETWEEN_POLLS == 0)
            job_poll(job);
        if (c->grades[node] > price)
            continue;
        any = true;
        find_star(c, node, &star); // which starts from the cheapest spoke
        uint32_t spoke = is_allowed(c, &star, 0) ? 0 : choose_spoke(c, node, &star, true);
        if (spoke != NO_EDGE && c->grades[node] <= price)
            collapse(c, node, &star, spoke);
    }
    return any;
}

void collapse_to(struct job *job, struct collapser *c, size_t triangles, float bound) {
    uint32_t most = grade_of(bound * c->scale * bound * c->scale);
    for (size_t round = 0; round < MOST_ROUNDS && c->triangle_count > triangles; round++) {
        uint32_t price = set_price(job, c, (c->triangle_count - triangles + 1) / 2);
        if (price == GRADES || !sweep(job, c, (uint32_t)smaller(price, most), triangles))
            return;
    }
}

bool collapsed_onto(const struct collapser *c, uint32_t vertex, uint32_t *corner) {
    uint32_t node = point_of(c->nodes, vertex), last = node;
    if (node == GONE || c->grades[node] != COLLAPSED)
        return false;
    while (c->grades[last] == COLLAPSED)
        last = c->states[last].corner;
    c->states[node].corner = last;
    *corner = c->states[last].corner;
    return true;
}
