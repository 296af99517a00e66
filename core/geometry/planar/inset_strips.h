// The strip between an edge and its inset copy. Lengths are in steps of the triangulation's grid.
#ifndef CORE_GEOMETRY_PLANAR_INSET_STRIPS_H
#define CORE_GEOMETRY_PLANAR_INSET_STRIPS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// More than rounding can take from a gap.
#define CLEARANCE 2.0

typedef struct {
    double x, y;
} vec2;

struct corner {
    vec2 at, mitre; // the mitre is for a width of 1
    vec2 way;       // of the edge that starts here, of unit length
    double length, width, limit;
    uint32_t next, before;
};

struct strip {
    vec2 points[4];
    vec2 normals[4];   // of its sides, outwards, of any length
    double reaches[4]; // along them, with the clearance
};

static inline double dot(vec2 a, vec2 b) {
    return a.x * b.x + a.y * b.y;
}

static inline double cross(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static inline double least(double a, double b) {
    return a < b ? a : b;
}

static inline double most(double a, double b) {
    return a > b ? a : b;
}

static inline vec2 moved(const struct corner *corner) {
    return (vec2){corner->at.x + corner->mitre.x * corner->width,
                  corner->at.y + corner->mitre.y * corner->width};
}

static inline double reach_along(const struct strip *strip, vec2 normal) {
    const vec2 *points = strip->points;
    return CLEARANCE * (fabs(normal.x) + fabs(normal.y)) +
           most(most(dot(normal, points[0]), dot(normal, points[1])),
                most(dot(normal, points[2]), dot(normal, points[3])));
}

static inline struct strip strip_of(const struct corner *a, const struct corner *b) {
    struct strip strip = {{a->at, b->at, moved(b), moved(a)}};
    vec2 back = {strip.points[3].x - strip.points[2].x, strip.points[3].y - strip.points[2].y};
    const vec2 sides[4] = {a->way, b->mitre, back, {-a->mitre.x, -a->mitre.y}};
    for (size_t i = 0; i < 4; i++) {
        strip.normals[i] = (vec2){sides[i].y, -sides[i].x};
        strip.reaches[i] = reach_along(&strip, strip.normals[i]);
    }
    return strip;
}

static inline bool is_clear_of(const struct strip *strip, const struct corner *a,
                               const struct corner *b) {
    vec2 inner_a = moved(a), inner_b = moved(b);
    for (size_t i = 0; i < 4; i++) {
        vec2 normal = strip->normals[i];
        if (least(least(dot(normal, a->at), dot(normal, b->at)),
                  least(dot(normal, inner_a), dot(normal, inner_b))) > strip->reaches[i])
            return true;
    }
    return false;
}

// `ends` are those of two edges. If their strips are not clear of each other, this lowers widths
// and limits until they are, or to 0.
void part_strips(struct corner *const ends[4]);

#endif
