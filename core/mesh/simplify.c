#include "core/mesh/simplify.h"

#include "core/mesh/blocks.h"
#include "core/mesh/distance.h"
#include "core/mesh/keep.h"
#include "core/mesh/normals.h"
#include "core/mesh/weld.h"

#include <string.h>

enum {
    FEWEST_TRIANGLES = 12, // so that a box stays a box, and no small solid folds flat
    MOST_ATTEMPTS = 6,
    WORTHWHILE_TRIANGLES = 2000,
};

static size_t share_of(const meshd_mesh *mesh, float ratio) {
    return larger((size_t)(mesh->index_count / 3.0 * ratio + 0.5), FEWEST_TRIANGLES);
}

// Whether every corner has its triangle's normal, and hard edges hold most points in place.
static bool is_faceted(struct job *job, const meshd_mesh *mesh) {
    const float *normals = mesh->attributes[MESHD_NORMAL];
    if (!normals)
        return false;
    for (size_t first = 0; first < mesh->index_count / 3; first += SURFACE_BLOCK) {
        struct triangle_block block = block_at(job, mesh, first);
        float faces[3 * SURFACE_BLOCK];
        job->kernels->surface->face_normals(faces, block);
        for (size_t i = 0; i < 3 * block.count; i++)
            if (vec4_dot(vec4_at(faces, i / 3), vec4_at(normals, block.indices[i])) < 0.999f ||
                !same_values(normals + 3 * (size_t)block.indices[i],
                             normals + 3 * (size_t)block.indices[i - i % 3], 3))
                return false;
    }
    struct arena_mark scratch = arena_mark(job->arena);
    const uint32_t *points = mesh_points(job, mesh);
    size_t point_count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        point_count += point_of(points, v) == v;
    arena_rewind(job->arena, scratch);
    return mesh->vertex_count > 2 * point_count;
}

// The mesh with triangles of its own, on the same vertices.
static meshd_mesh with_own_triangles(struct job *job, const meshd_mesh *mesh) {
    meshd_mesh copy = *mesh;
    copy.indices = job_copy(job, mesh->indices, mesh->index_count, sizeof *mesh->indices);
    copy.submeshes = job_copy(job, mesh->submeshes, mesh->submesh_count, sizeof *mesh->submeshes);
    return copy;
}

static struct collapser start(struct job *job, meshd_mesh mesh, bool faceted) {
    if (faceted)
        mesh.attributes[MESHD_NORMAL] = NULL;
    mesh_filter_triangles(&mesh, NULL, NULL);
    return collapser_new(job, &mesh);
}

// Copies the triangles that remain. `out` may be the collapser's own mesh.
static void copy_remaining(meshd_mesh *out, const meshd_mesh *collapsed) {
    uint32_t count = 0;
    for (size_t s = 0; s < collapsed->submesh_count; s++) {
        meshd_submesh submesh = collapsed->submeshes[s];
        const uint32_t *from = collapsed->indices + submesh.start, *end = from + submesh.count;
        submesh.start = count;
        for (; from < end; from += 3) {
            uint32_t a = from[0], b = from[1], c = from[2], *to = out->indices + count;
            to[0] = a, to[1] = b, to[2] = c;
            count += a == GONE ? 0 : 3;
        }
        submesh.count = count - submesh.start;
        out->submeshes[s] = submesh;
    }
    out->index_count = count;
}

// The collapser gives each sheet of the surface its own vertices, which need not stay apart.
static void finish(struct job *job, meshd_mesh *mesh, bool faceted, bool has_copies) {
    if (faceted)
        mesh_flat_normals(job, mesh);
    else if (has_copies)
        mesh_join_equal(job, mesh);
    else
        mesh_drop_unused(job, mesh);
}

// A quadric's error is a mean, often half the real one. So the real one is measured, and the bound
// tightened until that is within it. Returns false if it never is.
static bool collapse_within(struct job *job, meshd_mesh *mesh, size_t triangles, float max_error,
                            bool faceted) {
    float bound = max_error / 2;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        struct arena_mark scratch = arena_mark(job->arena);
        struct collapser collapser = start(job, with_own_triangles(job, mesh), faceted);
        collapse_to(job, &collapser, triangles, bound);
        float error = farthest_collapsed(job, &collapser);
        if (error <= max_error) {
            *mesh = collapser.mesh;
            return true;
        }
        bound *= 0.8f * max_error / error;
        arena_rewind(job->arena, scratch);
    }
    return false;
}

void mesh_simplify(struct job *job, meshd_mesh *mesh, float ratio, float max_error) {
    size_t triangles = share_of(mesh, ratio), vertex_count = mesh->vertex_count;
    if (triangles >= mesh->index_count / 3)
        return;
    struct arena_mark scratch = arena_mark(job->arena);
    bool faceted = is_faceted(job, mesh);
    if (max_error == 0) {
        struct collapser collapser = start(job, *mesh, faceted);
        collapse_to(job, &collapser, triangles, INFINITY);
        *mesh = collapser.mesh;
    } else if (!collapse_within(job, mesh, triangles, max_error, faceted)) {
        return;
    }
    copy_remaining(mesh, mesh);
    keep_meshes(job, scratch, mesh, 1);
    finish(job, mesh, faceted, mesh->vertex_count > vertex_count);
}

// What remains so far, with buffers of its own.
static meshd_mesh take_level(struct job *job, const struct collapser *collapser) {
    meshd_mesh level = collapser->mesh;
    level.indices = NEW(job, uint32_t, 3 * (collapser->triangle_count + 1));
    level.submeshes = NEW(job, meshd_submesh, level.submesh_count);
    copy_remaining(&level, &collapser->mesh);
    const uint32_t *sources = mesh_renumber_used(job, &level);
    if (sources)
        mesh_pick_vertices(job, &level, sources, level.vertex_count);
    else
        level = mesh_copy(job, &level);
    level.error = farthest_collapsed(job, collapser);
    return level;
}

struct lod_work {
    const meshd_result *full;
    const float *ratios;
    size_t level_count;
    meshd_mesh *meshes; // the levels of each mesh in turn
};

// Each level goes on from the one before, with the quadrics and vertices of the full mesh.
static void make_levels(struct job *job, void *data, size_t index) {
    const struct lod_work *work = data;
    const meshd_mesh *full = &work->full->meshes[index];
    meshd_mesh *levels = work->meshes + index * work->level_count;
    struct arena_mark scratch = arena_mark(job->arena);
    struct collapser collapser = {0};
    bool faceted = is_faceted(job, full);
    for (uint32_t lod = 0; lod < work->level_count; lod++) {
        size_t triangles = share_of(full, work->ratios[lod]);
        if (triangles >= full->index_count / 3) {
            levels[lod] = lod ? mesh_copy(job, full) : *full;
            levels[lod].error = 0;
        } else {
            if (!collapser.twins)
                collapser = start(job, with_own_triangles(job, full), faceted);
            collapse_to(job, &collapser, triangles, INFINITY);
            struct arena_mark level_scratch = arena_mark(job->arena);
            levels[lod] = take_level(job, &collapser);
            finish(job, &levels[lod], faceted, collapser.mesh.vertex_count > full->vertex_count);
            keep_meshes(job, level_scratch, &levels[lod], 1);
        }
        levels[lod].lod = lod;
        if (lod)
            levels[lod].outline_count = levels[lod].piece_count = 0;
    }
    keep_meshes(job, scratch, levels, work->level_count);
}

void result_make_lods(struct job *job, meshd_result *result, const float *ratios, size_t levels) {
    const meshd_result full = *result;
    result->mesh_count *= (uint32_t)levels;
    struct lod_work work = {&full, ratios, levels, NEW(job, meshd_mesh, result->mesh_count)};
    job_parallel(job, full.mesh_count, result_triangles(&full) >= WORTHWHILE_TRIANGLES, make_levels,
                 &work);
    result->meshes = NEW(job, meshd_mesh, result->mesh_count);
    for (size_t i = 0; i < result->mesh_count; i++)
        result->meshes[i] = work.meshes[i % full.mesh_count * levels + i / full.mesh_count];
    result->instance_count *= (uint32_t)levels;
    result->instances = NEW(job, meshd_instance, result->instance_count);
    for (uint32_t i = 0; i < result->instance_count; i++) {
        result->instances[i] = full.instances[i % full.instance_count];
        result->instances[i].mesh += i / full.instance_count * full.mesh_count;
    }
}
