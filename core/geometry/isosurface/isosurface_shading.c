// Normals and UVs, where the triangles around a vertex cannot all share one.
#include "core/geometry/facets.h"
#include "core/geometry/isosurface/isosurface_parts.h"

#include <string.h>

enum { BETWEEN_POLLS = 1 << 15 };

struct shading {
    struct job *job;
    const struct iso_grid *grid;
    meshd_mesh mesh;
    size_t vertex_room;
    uint8_t *facings;
};

static uint32_t copy_vertex(struct shading *iso, uint32_t vertex) {
    if (iso->mesh.vertex_count == iso->vertex_room) {
        const meshd_mesh old = iso->mesh;
        iso->vertex_room += iso->vertex_room / 2 + 1;
        mesh_new_vertices(iso->job, &iso->mesh, iso->vertex_room, WITH_POSITION | WITH_NORMAL);
        mesh_copy_vertices(&iso->mesh, 0, &old, 0, old.vertex_count);
        iso->mesh.vertex_count = old.vertex_count;
    }
    meshd_mesh *mesh = &iso->mesh;
    for (size_t a = MESHD_POSITION; a <= MESHD_NORMAL; a++)
        memcpy(mesh->attributes[a] + 3 * (size_t)mesh->vertex_count,
               mesh->attributes[a] + 3 * (size_t)vertex, sizeof(float[3]));
    return mesh->vertex_count++;
}

static bool is_on_wall(const struct shading *iso, size_t vertex) {
    const float *position = iso->mesh.attributes[MESHD_POSITION] + 3 * vertex;
    for (size_t axis = 0; axis < 3; axis++)
        if (position[axis] == iso->grid->planes[axis][ISO_APRON] ||
            position[axis] == iso->grid->planes[axis][ISO_APRON + iso->grid->box->cells[axis]])
            return true;
    return false;
}

// At detail finer than a cell, the field's normals can point behind a triangle and light it black.
// It then takes its own normal, but for corners on an open wall, which the next box has too.
static uint8_t mend_backward(struct shading *iso, size_t triangle, bool with_normals) {
    vec3 p[3];
    mesh_corners(&iso->mesh, 3 * triangle, p);
    float normal[3];
    vec3_put(normal, 0, vec3_unit(vec3_face(p[0], p[1], p[2])));
    for (size_t k = 0; with_normals && k < 3; k++) {
        uint32_t *index = &iso->mesh.indices[3 * triangle + k];
        if (!iso->grid->box->caps && is_on_wall(iso, *index))
            continue;
        *index = copy_vertex(iso, *index);
        memcpy(iso->mesh.attributes[MESHD_NORMAL] + 3 * (size_t)*index, normal, sizeof normal);
    }
    return facing_of(normal, normal);
}

// Gives each vertex one side, with a copy for each other side that its triangles face.
static uint8_t *split_by_side(struct shading *iso, const uint8_t *facings) {
    uint32_t *indices = iso->mesh.indices;
    size_t triangles = iso->mesh.index_count / 3, count = iso->mesh.vertex_count;
    size_t room = count + smaller(3 * triangles, (FACINGS - 1) * count);
    uint8_t *sides = memset(NEW(iso->job, uint8_t, room), 0, count);
    uint32_t *next_copy = memset(NEW(iso->job, uint32_t, room), 0, count * sizeof(uint32_t));
    for (size_t t = 0; t < triangles; t++) {
        size_t a = indices[3 * t], b = indices[3 * t + 1], c = indices[3 * t + 2];
        sides[a] = sides[b] = sides[c] = facings[t];
    }
    for (size_t t = 0; t < triangles; t++) {
        if (t % BETWEEN_POLLS == 0)
            job_poll(iso->job);
        uint8_t side = facings[t];
        for (size_t k = 0; k < 3; k++) {
            uint32_t *index = &indices[3 * t + k];
            while (sides[*index] != side) {
                if (!next_copy[*index]) {
                    uint32_t copy = next_copy[*index] = copy_vertex(iso, *index);
                    sides[copy] = side;
                    next_copy[copy] = 0;
                }
                *index = next_copy[*index];
            }
        }
    }
    return sides;
}

// A texture coordinate that follows one axis.
struct texture_axis {
    size_t axis;
    float scale, start;
};

// Starts at a whole repeat near the origin, so that the texture runs on into the next box.
static struct texture_axis texture_axis(const struct shading *iso, vec3 direction) {
    size_t axis = direction.x != 0 ? 0 : direction.y != 0 ? 1 : 2;
    double scale = (direction.x + direction.y + direction.z) / iso->grid->box->tile_size;
    double repeats = iso->mesh.origin[axis] * scale;
    return (struct texture_axis){axis, (float)scale, (float)(repeats - floor(repeats)) + 0.0f};
}

static void cast_texture(struct shading *iso, const uint8_t *sides) {
    static const vec3 NORMALS[FACINGS] = {{1}, {-1}, {0, 1}, {0, -1}, {0, 0, 1}, {0, 0, -1}};
    struct texture_axis views[FACINGS][2];
    for (size_t side = 0; side < FACINGS; side++) {
        struct picture_axes axes = upright_axes(NORMALS[side]);
        views[side][0] = texture_axis(iso, axes.right);
        views[side][1] = texture_axis(iso, axes.down);
    }
    size_t count = iso->mesh.vertex_count;
    const float *positions = iso->mesh.attributes[MESHD_POSITION];
    float *uvs = iso->mesh.attributes[MESHD_UV] = NEW(iso->job, float, 2 * count);
    for (size_t v = 0; v < count; v++) {
        for (size_t k = 0; k < 2; k++) {
            const struct texture_axis *along = &views[sides[v]][k];
            uvs[2 * v + k] = positions[3 * v + along->axis] * along->scale + along->start;
        }
    }
}

static void find_facings(struct job *job, void *data, size_t index) {
    const struct shading *iso = data;
    const meshd_mesh *mesh = &iso->mesh;
    size_t first = index * BETWEEN_POLLS;
    job->kernels->sdf->facings(iso->facings + first, mesh->attributes[MESHD_POSITION],
                               mesh->attributes[MESHD_NORMAL], mesh->indices + 3 * first,
                               smaller(mesh->index_count / 3 - first, BETWEEN_POLLS));
}

void iso_shade(struct job *job, const struct iso_grid *grid, meshd_mesh *mesh, size_t vertex_room,
               unsigned attributes) {
    size_t count = mesh->index_count / 3;
    struct shading iso = {job, grid, *mesh, vertex_room, NEW(job, uint8_t, count)};
    job_parallel(job, (count + BETWEEN_POLLS - 1) / BETWEEN_POLLS, true, find_facings, &iso);
    uint8_t *end = iso.facings + count;
    for (uint8_t *at = iso.facings; (at = memchr(at, BACKWARD, (size_t)(end - at))); at++)
        *at = mend_backward(&iso, (size_t)(at - iso.facings), attributes & WITH_NORMAL);
    if (attributes & WITH_UV)
        cast_texture(&iso, split_by_side(&iso, iso.facings));
    *mesh = iso.mesh;
}
