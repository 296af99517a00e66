#include "core/request.h"

#include "core/mesh/finish.h"
#include "core/mesh/keep.h"
#include "core/mesh/simplify.h"
#include "core/mesh/tangents.h"
#include "core/mesh/target.h"

// The triangles from which finishing takes longer than waking other threads.
enum { WORTH_SHARING = 200000, WORTH_SHARING_TANGENTS = 10000 };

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
    // Tangents, colours and a flat-shaded level's new normals may split a vertex at each corner.
    if (request->output.attributes & (WITH_TANGENT | WITH_COLOR) || cost.colored ||
        request->output.lods.count)
        cost.vertices += 3 * cost.triangles;
    return cost;
}

struct finishing {
    const struct request *request;
    const struct target *target;
    const meshd_material *materials;
};

// Back faces wait until after the LODs, so that both sides are simplified alike.
static void finish_mesh(struct job *job, meshd_mesh *mesh, const void *data) {
    const struct finishing *finishing = data;
    unsigned attributes = finishing->request->output.attributes;
    if (attributes & WITH_COLOR)
        mesh_fill_colors(job, mesh, finishing->materials);
    if (attributes & WITH_ID && !mesh->attributes[MESHD_ID])
        mesh_fill_attribute(job, mesh, MESHD_ID, &(float){0});
    if (finishing->request->shape.double_sided)
        mesh_add_back_faces(job, mesh);
    if (attributes & WITH_TANGENT) {
        mesh_add_tangents(job, mesh);
        mesh_keep_attributes(mesh, attributes);
    }
    mesh_retarget(mesh, finishing->target);
    mesh_bound(job, mesh);
}

// What the generator and the modifiers are asked for.
static unsigned attributes_to_build(const struct output *output, const struct target *target) {
    unsigned attributes = output->attributes;
    if (attributes & WITH_TANGENT)
        attributes = (attributes | WITH_SURFACE) & ~(unsigned)WITH_TANGENT;
    return attributes | (target->left_handed ? FOR_LEFT_HAND : 0) |
           (target->z_up ? FOR_CENTIMETRES : 0);
}

const meshd_result *request_build(struct job *job, const struct request *request) {
    const struct output *output = &request->output;
    const struct target *target = target_at(output->encoding.target);
    meshd_result *result = NEW(job, meshd_result, 1);
    shape_build_front(job, &request->shape, attributes_to_build(output, target), result);
    size_t copies = larger(1, output->lods.count) * (1 + request->shape.double_sided);
    if (copies > 1) {
        struct cost cost = real_cost(job, result);
        count_copies(&cost, (double)copies);
        limit_cost(job, &cost, job->tally->limit);
    }
    if (output->lods.count)
        result_make_lods(job, result, output->lods.data, output->lods.count);
    result_for_each(job, result,
                    output->attributes & WITH_TANGENT ? WORTH_SHARING_TANGENTS : WORTH_SHARING,
                    finish_mesh, &(struct finishing){request, target, result->materials});
    result_retarget(result, target);
    return result;
}
