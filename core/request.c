#include "core/request.h"

#include "core/mesh/finish.h"
#include "core/mesh/simplify.h"
#include "core/mesh/tangents.h"
#include "core/mesh/target.h"

static const struct param ROWS[] = {
    SHAPE_ROWS,
    {PARAM(request, output, OBJECT), .table = &OUTPUT_TABLE, .help = "The form of the result."},
    {.name = "$schema", .kind = PARAM_IGNORED, .help = "For editors; it has no effect."},
};

const struct table REQUEST_TABLE = {TABLE(request, ROWS)};

// A level may keep every triangle.
static void count_copies(struct cost *cost, double copies) {
    cost->vertices *= copies;
    cost->triangles *= copies;
    if (copies > 1)
        count_step(cost);
}

struct cost request_cost(const struct request *request) {
    struct cost cost = shape_cost(&request->shape);
    count_copies(&cost, fmax(1, (double)request->output.lods.count));
    // Tangents and colours may split a vertex at each corner.
    if (request->output.attributes & (WITH_TANGENT | WITH_COLOR) || cost.colored)
        cost.vertices += 3 * cost.triangles;
    return cost;
}

static void finish_mesh(struct job *job, const struct request *request, const meshd_result *result,
                        meshd_mesh *mesh) {
    unsigned attributes = request->output.attributes;
    if (attributes & WITH_COLOR)
        mesh_fill_colors(job, mesh, result->materials);
    if (attributes & WITH_ID && !mesh->attributes[MESHD_ID])
        mesh_fill_attribute(job, mesh, MESHD_ID, &(float){0});
    if (request->shape.double_sided)
        mesh_add_back_faces(job, mesh);
    if (attributes & WITH_TANGENT)
        mesh_add_tangents(job, mesh);
    mesh_keep_attributes(mesh, attributes);
}

const meshd_result *request_build(struct job *job, const struct request *request) {
    const struct output *output = &request->output;
    // Back faces wait until after the LODs, so that both sides are simplified alike.
    struct shape front = request->shape;
    front.double_sided = false;
    meshd_result *result = NEW(job, meshd_result, 1);
    unsigned for_tangents = output->attributes & WITH_TANGENT ? WITH_SURFACE : 0;
    unsigned wanted = (output->attributes | for_tangents) & ~(unsigned)WITH_TANGENT;
    const struct target *target = target_at(output->encoding.target);
    wanted |= target->z_up ? FOR_CENTIMETRES : 0;
    *result = shape_build(job, &front, wanted | (target->left_handed ? FOR_LEFT_HAND : 0));
    double copies = fmax(1, (double)output->lods.count) * (1 + request->shape.double_sided);
    if (copies > 1) {
        struct cost cost = real_cost(job, result);
        count_copies(&cost, copies);
        limit_cost(job, &cost, job->tally->limit);
    }
    if (output->lods.count)
        result_make_lods(job, result, output->lods.data, output->lods.count);
    for (size_t i = 0; i < result->mesh_count; i++)
        finish_mesh(job, request, result, &result->meshes[i]);
    result_retarget(result, target);
    for (size_t i = 0; i < result->mesh_count; i++)
        mesh_bound(job, &result->meshes[i]);
    return result;
}
