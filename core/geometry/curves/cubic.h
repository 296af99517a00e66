// Cubic Bézier curves cut into straight segments: many where they bend, few where they do not.
#ifndef CORE_GEOMETRY_CURVES_CUBIC_H
#define CORE_GEOMETRY_CURVES_CUBIC_H

#include "core/base/vec3.h"

struct cubic {
    vec3 at[4];
};

// A place on a curve. `heading` is the derivative: of any length, and zero at a cusp.
struct curve_point {
    vec3 at, heading;
    double t;
};

struct flatness {
    double distance; // the farthest that the curve may be from a segment
    double sine;     // of half the most that it may turn along one, about; under a quarter turn
    double speck;    // a part this short is never cut, so that cusps and tiny hooks end
};

// Takes the end of each segment in order. Failing the job is the way to stop early.
typedef void curve_sink(void *user, const struct curve_point *point);

struct curve_point cubic_point(const struct cubic *cubic, double t);

// The way that the curve leaves its start and reaches its end, even where a handle has no length.
vec3 cubic_leaving(const struct cubic *cubic);
vec3 cubic_arriving(const struct cubic *cubic);

// The last point is exactly the curve's end.
void cubic_flatten(const struct cubic *cubic, struct flatness flatness, curve_sink *sink,
                   void *user);

#endif
