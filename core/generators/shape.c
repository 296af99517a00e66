#include "core/generators/shape.h"

#include "core/mesh/instances.h"
#include "core/mesh/keep.h"
#include "core/mesh/weld.h"

enum { VERTICES_PER_TRIANGLE = 3, WORK_PER_TRIANGLE = 16 };

void count_step(struct cost *cost) {
    if (cost->counted_later)
        return;
    cost->most_vertices = fmax(cost->most_vertices, cost->vertices);
    cost->most_triangles = fmax(cost->most_triangles, cost->triangles);
    cost->work += cost->triangles;
}

struct cost shape_cost(const struct shape *shape) {
    struct cost cost = {0};
    shape->generator.descriptor->estimate(shape->generator.params, &cost);
    count_step(&cost);
    const struct typed *modifiers = shape->modifiers.data;
    for (size_t i = 0; i < shape->modifiers.count; i++) {
        double work_before = cost.work;
        modifiers[i].descriptor->estimate(modifiers[i].params, &cost);
        if (cost.counted_later) // the triangles are only a bound; the step is charged when it runs
            cost.work = work_before;
        count_step(&cost);
    }
    if (shape->double_sided) {
        cost.vertices *= 2;
        cost.triangles *= 2;
        count_step(&cost);
    }
    return cost;
}

void limit_cost(struct job *job, const struct cost *cost, double limit) {
    static const char ADVICE[] = "ask for fewer segments, subdivisions or copies";
    job_limit(job, cost->most_triangles, limit, "triangles", ADVICE);
    job_limit(job, cost->most_vertices, VERTICES_PER_TRIANGLE * limit, "vertices", ADVICE);
    job_limit(job, ceil(cost->work), WORK_PER_TRIANGLE * limit, "triangles' worth of work",
              "ask for a smaller or coarser mesh or volume, or for fewer steps on it");
}

static void count_mesh(struct cost *cost, const meshd_mesh *mesh) {
    cost->vertices += mesh->vertex_count;
    cost->triangles += mesh->index_count / 3.0;
}

struct cost real_cost(struct job *job, const meshd_result *result) {
    struct cost cost = {0};
    const uint32_t *uses = count_instances(job, result);
    for (size_t i = 0; i < result->instance_count; i++)
        count_mesh(&cost, &result->meshes[result->instances[i].mesh]);
    for (size_t i = 0; i < result->mesh_count; i++)
        if (!uses[i])
            count_mesh(&cost, &result->meshes[i]);
    return cost;
}

void limit_step(struct job *job, struct cost cost) {
    count_step(&cost);
    limit_cost(job, &cost, job->tally->limit);
}

static void drop_spare_attributes(struct job *job, meshd_result *result, unsigned attributes,
                                  bool fixed_layout) {
    for (meshd_mesh *mesh = result->meshes; mesh < result->meshes + result->mesh_count; mesh++) {
        if (!(mesh_attributes(mesh) & ~attributes))
            continue;
        mesh_keep_attributes(mesh, attributes);
        if (!fixed_layout)
            mesh_join_equal(job, mesh);
    }
}

// The marks are from before the generator, so that each step's dead meshes are given back.
static void apply_modifiers(struct job *job, const struct array *modifiers, unsigned attributes,
                            struct arena_mark start, const struct arena_mark *lane_starts,
                            meshd_result *result) {
    result_settle_instances(job, result, NULL);
    struct path list = {job->path, "modifiers"}, item = {&list};
    job->path = &item;
    for (; item.index < modifiers->count; item.index++) {
        job_poll(job);
        keep_result(job, start, result);
        keep_result_in_lanes(job, lane_starts, result);
        const struct typed *modifier = (const struct typed *)modifiers->data + item.index;
        struct cost next = real_cost(job, result);
        modifier->descriptor->estimate(modifier->params, &next);
        limit_step(job, next);
        modifier->descriptor->build(job, modifier->params, attributes, result);
    }
    job->path = list.parent;
    keep_last_result(job, start, result);
}

void shape_build_front(struct job *job, const struct shape *shape, unsigned attributes,
                       meshd_result *result) {
    const struct arena_mark *lane_starts = shape->modifiers.count ? mark_lanes(job) : NULL;
    struct arena_mark start = arena_mark(job->arena);
    const struct descriptor *generator = shape->generator.descriptor;
    *result = (meshd_result){.info = "{}"};
    generator->build(job, shape->generator.params, attributes, result);
    if (!result->meshes) // so that later steps may add 0 to it
        result->meshes = NEW(job, meshd_mesh, 0);
    drop_spare_attributes(job, result, attributes, generator->fixed_layout);
    if (shape->modifiers.count)
        apply_modifiers(job, &shape->modifiers, attributes, start, lane_starts, result);
}
