// The sum of squared distances to some planes, weighted by area, as a function of a step from a
// vertex. Measured from the vertex and not from the origin, it stays exact enough in float32.
#ifndef CORE_MESH_QUADRIC_H
#define CORE_MESH_QUADRIC_H

#include "core/kernels/vec4.h"

#include <math.h>

// For a step d it is d·A·d + 2 b·d + c, where A is symmetric.
struct quadric {
    float squares[3];  // xx, yy and zz of A
    float products[3]; // xy, yz and zx of A
    float b[3], c;
};

// The spare lane holds the next member, which a step's zero lane cancels.
static inline vec4 quadric_part(const struct quadric *q, size_t offset) {
    return *(const vec4 *)((const char *)q + offset);
}

#define QUADRIC_PART(q, member) quadric_part(q, offsetof(struct quadric, member))

// Adds a plane through the vertex, given as the cross product of two edges of a triangle in it.
static inline struct quadric plane_quadric(vec4 face) {
    float length = sqrtf(vec4_dot(face, face));
    vec4 unit = face * (length > 0 ? 1 / length : 0);
    vec4 squares = unit * face, products = unit * vec4_rolled(face);
    return (struct quadric){{squares[0], squares[1], squares[2]},
                            {products[0], products[1], products[2]}};
}

static inline void add_planes(struct quadric *sum, const struct quadric *q) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        sum->squares[k] += q->squares[k];
        sum->products[k] += q->products[k];
    }
}

static inline float quadric_weight(const struct quadric *q) {
    return q->squares[0] + q->squares[1] + q->squares[2];
}

static inline float quadric_at(const struct quadric *q, vec4 step) {
    vec4 twice = QUADRIC_PART(q, products) * vec4_rolled(step) + QUADRIC_PART(q, b);
    return vec4_dot(step, QUADRIC_PART(q, squares) * step + (twice + twice)) + q->c;
}

// Adds `q` to the quadric of a vertex that lies `step` from its own.
static inline void add_quadric(struct quadric *sum, const struct quadric *q, vec4 step) {
    vec4 products = QUADRIC_PART(q, products);
    vec4 b = QUADRIC_PART(q, b) + QUADRIC_PART(q, squares) * step + products * vec4_rolled(step) +
             vec4_rolled(vec4_rolled(products * step));
    add_planes(sum, q);
    for (size_t k = 0; k < 3; k++)
        sum->b[k] += b[k];
    sum->c += quadric_at(q, step);
}

#endif
