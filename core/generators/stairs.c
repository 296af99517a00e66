#include "core/base/turns.h"
#include "core/generators/round.h"
#include "core/geometry/facets.h"

struct stairs {
    float size[3];
    uint32_t steps;
    float angle, inner_radius;
    bool sides;
};

static const struct param ROWS[] = {
    {PARAM(stairs, size, FLOAT), .width = 3, .initial = {1, 1, 2}, LENGTH_RANGE,
     .help = "Width, height and depth of the whole flight. Curved stairs do not use the depth."},
    {PARAM(stairs, steps, UINT), .initial = {8}, .min = 1, .max = MOST_SEGMENTS,
     .help = "How many treads it has."},
    {PARAM(stairs, angle, FLOAT), .min = -359, .max = 359, .unit = "degrees",
     .help = "How far it curves to the climber's left; negative is to the right."},
    {PARAM(stairs, inner_radius, FLOAT), .initial = {0.5}, LENGTH_RANGE,
     .help = "From the axis of curved stairs to their inner side."},
    {PARAM(stairs, sides, BOOL), .initial = {true},
     .help = "Closes the sides, back and underside. False leaves only treads and risers."},
};

static void check(struct job *job, void *params) {
    const struct stairs *stairs = params;
    float angle = fabsf(stairs->angle);
    if (angle > 0 && angle < 0.01f)
        job_refuse(job, "angle", "give 0 for straight stairs, or at least 0.01 either way");
    if (angle > 90.0f * (float)stairs->steps)
        job_refuse(job, "steps", "a step turns at most 90 degrees; give at least %g",
                   ceil(angle / 90.0));
    if (angle > 0) {
        double outer = (double)stairs->inner_radius + stairs->size[0];
        check_detail(job, "size", stairs->size[0], outer);
        check_detail(job, "inner_radius", TAU / 360 * angle * stairs->inner_radius / stairs->steps,
                     outer);
    }
}

static void estimate(const void *params, struct cost *cost) {
    const struct stairs *stairs = params;
    cost->vertices = stairs->sides ? 22.0 * stairs->steps + 2 : 8.0 * stairs->steps;
    cost->triangles = (stairs->sides ? 12.0 : 4.0) * stairs->steps;
    cost->promises = stairs->sides ? PROMISE_SOLID : PROMISE_MANIFOLD;
}

// The line on the ground under a riser, or under the back.
struct station {
    vec3 ends[2]; // left, right
    vec3 right;
    double share; // of the way up
};

static struct station station_at(const struct stairs *stairs, uint32_t step) {
    double share = (double)step / stairs->steps, width = stairs->size[0];
    if (stairs->angle == 0) {
        double z = stairs->size[2] * (0.5 - share);
        return (struct station){{{-width / 2, 0, z}, {width / 2, 0, z}}, {1, 0, 0}, share};
    }
    struct circle_point at = on_circle(share * stairs->angle / 360);
    vec3 right = {at.cos, 0, -at.sin};
    double left = stairs->angle > 0 ? stairs->inner_radius : -(stairs->inner_radius + width);
    return (struct station){
        {vec3_scale(right, left), vec3_scale(right, left + width)}, right, share};
}

struct flight {
    struct facets out;
    double height;
};

// `rise` is a share of the whole height.
static vec3 above(const struct flight *flight, vec3 ground, double rise) {
    return (vec3){ground.x, flight->height * (rise - 0.5), ground.z};
}

// A riser, or the back.
static void put_upright(struct flight *flight, const struct station *at, double low, double high,
                        bool back) {
    vec3 normal = vec3_scale((vec3){-at->right.z, 0, at->right.x}, back ? -1 : 1);
    for (size_t corner = 0; corner < 4; corner++) {
        bool right = corner == 1 || corner == 2;
        double rise = corner < 2 ? low : high;
        facet_corner(&flight->out, above(flight, at->ends[right], rise), normal, right != back,
                     1 - rise);
    }
    facet_fan(&flight->out, 4, back);
}

// A tread, or the underside of its step.
static void put_level(struct flight *flight, const struct station step[2], bool under) {
    for (size_t corner = 0; corner < 4; corner++) {
        bool right = corner == 1 || corner == 2;
        const struct station *at = &step[corner / 2];
        facet_corner(&flight->out, above(flight, at->ends[right], under ? 0 : step[1].share),
                     (vec3){0, under ? -1 : 1, 0}, right != under, 1 - at->share);
    }
    facet_fan(&flight->out, 4, under);
}

// The wall under one end of a tread. It has a corner where the step before meets it, so that there
// is no T-junction.
static void put_side(struct flight *flight, const struct station step[2], bool right) {
    const struct {
        const struct station *at;
        double rise;
    } corners[] = {{step + 1, 0},
                   {step + 1, step[1].share},
                   {step, step[1].share},
                   {step, step->share},
                   {step, 0}};
    uint32_t count = step->share > 0 ? 5 : 4;
    for (size_t i = 0; i < count; i++) {
        const struct station *at = corners[i].at;
        facet_corner(&flight->out, above(flight, at->ends[right], corners[i].rise),
                     vec3_scale(at->right, right ? 1 : -1), right ? at->share : 1 - at->share,
                     1 - corners[i].rise);
    }
    facet_fan(&flight->out, count, !right);
}

static void build(struct job *job, const void *params, unsigned attributes, meshd_result *result) {
    (void)attributes;
    const struct stairs *stairs = params;
    struct cost cost;
    estimate(stairs, &cost);
    meshd_mesh *mesh =
        result_single(job, result, (size_t)cost.vertices, 3 * (size_t)cost.triangles, WITH_SURFACE);
    struct flight flight = {{mesh, 0, mesh->indices}, stairs->size[1]};
    struct station step[2] = {[1] = station_at(stairs, 0)};
    for (uint32_t i = 0; i < stairs->steps; i++) {
        if (i % 4096 == 0)
            job_poll(job);
        step[0] = step[1];
        step[1] = station_at(stairs, i + 1);
        put_upright(&flight, step, step[0].share, step[1].share, false);
        put_level(&flight, step, false);
        if (!stairs->sides)
            continue;
        put_level(&flight, step, true);
        put_side(&flight, step, false);
        put_side(&flight, step, true);
    }
    if (stairs->sides)
        put_upright(&flight, &step[1], 0, 1, true);
    if (stairs->angle != 0)
        center_on_origin(job, mesh);
}

const struct descriptor stairs_generator = {
    .name = "stairs",
    .summary = "A straight or curved flight of steps that starts by climbing toward -Z.",
    .revision = 1,
    .params = {TABLE(stairs, ROWS), .check = check},
    EXAMPLES(JSON({"type" : "stairs", "size" : [ 1.5, 1, 2 ], "steps" : 6}),
             JSON({"type" : "stairs", "size" : [ 1, 2, 1 ], "steps" : 14, "angle" : 180})),
    .estimate = estimate,
    .build = build,
};
