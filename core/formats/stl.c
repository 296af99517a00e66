// Binary STL: every triangle, in world space.
#include "core/formats/format.h"
#include "core/kernels/codec.h"
#include "core/mesh/instances.h"

// This runs at the speed of memory, so other threads would not help.
static void write_triangles(struct writer *out, const meshd_mesh *mesh) {
    for (size_t first = 0, end = mesh->index_count / 3, count; first < end; first += count) {
        count = smaller(end - first, STL_BATCH);
        char *records = writer_room(out, count * STL_RECORD_SIZE);
        out->job->kernels->codec->stl_records(records, mesh->attributes[MESHD_POSITION],
                                              mesh->origin, mesh->indices + 3 * first, count);
        out->at += count * STL_RECORD_SIZE;
    }
}

static void write_stl(struct writer *out, const meshd_result *result,
                      const struct encoding *encoding) {
    (void)encoding;
    meshd_result baked = *result;
    result_bake_instances(out->job, &baked, NULL);
    size_t triangles = 0;
    for (size_t m = 0; m < baked.mesh_count; m++)
        triangles += baked.meshes[m].index_count / 3;
    write_copy(out, (char[80]){"meshd"}, 80);
    write_u32(out, (uint32_t)triangles);
    for (size_t m = 0; m < baked.mesh_count; m++)
        write_triangles(out, &baked.meshes[m]);
}

const struct format STL_FORMAT = {
    .media_type = "model/stl", .single_lod = true, .usual_memory = 2.9, .write = write_stl};
