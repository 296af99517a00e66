#include "core/geometry/facets.h"

#include "core/base/growing.h"
#include "core/kernels/vertex.h"

static inline vec3 face_of(const meshd_mesh *mesh, const uint32_t corners[3]) {
    const float *positions = mesh->attributes[MESHD_POSITION];
    return vec3_face(vec3_at(positions, corners[0]), vec3_at(positions, corners[1]),
                     vec3_at(positions, corners[2]));
}

void mend_normals(struct job *job, meshd_mesh *mesh) {
    GROWING(uint32_t) opposed = {0}; // their first indices
    const float *normals = mesh->attributes[MESHD_NORMAL];
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        if (i % (3 << 18) == 0)
            job_poll(job);
        const uint32_t *corners = mesh->indices + i;
        vec3 sum = vec3_add(vec3_add(vec3_at(normals, corners[0]), vec3_at(normals, corners[1])),
                            vec3_at(normals, corners[2]));
        if (vec3_dot(face_of(mesh, corners), sum) <= 0)
            APPEND(job, opposed) = i;
    }
    if (!opposed.count)
        return;
    const meshd_mesh old = *mesh;
    mesh_new_vertices(job, mesh, old.vertex_count + 3 * opposed.count, mesh_attributes(&old));
    mesh_copy_vertices(mesh, 0, &old, 0, old.vertex_count);
    for (uint32_t i = 0, vertex = old.vertex_count; i < opposed.count; i++) {
        uint32_t *corners = mesh->indices + opposed.at[i];
        vec3 normal = vec3_unit(face_of(&old, corners));
        for (size_t k = 0; k < 3; k++) {
            mesh_copy_vertices(mesh, vertex, &old, corners[k], 1);
            vec3_put(mesh->attributes[MESHD_NORMAL], vertex, normal);
            corners[k] = vertex++;
        }
    }
}

void center_on_origin(struct job *job, meshd_mesh *mesh) {
    mesh_bound(job, mesh);
    float move[12] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    for (size_t axis = 0; axis < 3; axis++)
        move[9 + axis] = 0 - (mesh->min[axis] + mesh->max[axis]) / 2;
    job->kernels->vertex->transform(mesh->attributes[MESHD_POSITION], mesh->vertex_count, move);
}
