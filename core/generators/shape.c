#include "core/generators/shape.h"

#include "core/mesh/keep.h"
#include "core/mesh/transform.h"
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
        modifiers[i].descriptor->estimate(modifiers[i].params, &cost);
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
    job_limit(job, cost->work, WORK_PER_TRIANGLE * limit, "triangles' worth of work",
              "use fewer modifiers, or a smaller mesh or volume");
}

struct cost real_cost(struct job *job, const meshd_result *result) {
    meshd_result shown = *result;
    result_instance_all(job, &shown);
    struct cost cost = {0};
    for (size_t i = 0; i < shown.instance_count; i++) {
        cost.vertices += shown.meshes[shown.instances[i].mesh].vertex_count;
        cost.triangles += shown.meshes[shown.instances[i].mesh].index_count / 3.0;
    }
    return cost;
}

void limit_step(struct job *job, struct cost cost) {
    count_step(&cost);
    limit_cost(job, &cost, job->tally->limit);
}

meshd_result shape_build(struct job *job, const struct shape *shape, unsigned attributes) {
    struct arena_mark start = arena_mark(job->arena);
    meshd_result result = {.info = "{}"};
    shape->generator.descriptor->build(job, shape->generator.params, attributes, &result);
    for (size_t i = 0; i < result.mesh_count; i++) {
        if (!(mesh_attributes(&result.meshes[i]) & ~attributes))
            continue;
        mesh_keep_attributes(&result.meshes[i], attributes);
        if (!shape->generator.descriptor->fixed_layout)
            mesh_join_equal(job, &result.meshes[i]);
    }
    if (shape->modifiers.count)
        result_bake_instances(job, &result, NULL);
    const struct typed *modifiers = shape->modifiers.data;
    struct path list = {job->path, "modifiers"}, item = {&list};
    job->path = &item;
    for (; item.index < shape->modifiers.count; item.index++) {
        job_poll(job);
        keep_result(job, start, &result);
        const struct typed *modifier = &modifiers[item.index];
        struct cost next = real_cost(job, &result);
        modifier->descriptor->estimate(modifier->params, &next);
        limit_step(job, next);
        modifier->descriptor->build(job, modifier->params, attributes, &result);
    }
    job->path = list.parent;
    if (shape->modifiers.count)
        keep_result(job, start, &result);
    for (size_t i = 0; shape->double_sided && i < result.mesh_count; i++)
        mesh_add_back_faces(job, &result.meshes[i]);
    return result;
}
