// Fetching ahead. A loop over a large upload in no order would wait on memory at every corner.
// Meshes in order are spared the cost.
#ifndef CORE_MESH_FETCH_H
#define CORE_MESH_FETCH_H

#include "core/mesh/mesh.h"

// A guess, from whether two triangles close together in the list have vertices far apart.
static inline bool is_scattered_at(const meshd_mesh *mesh, size_t first_index) {
    enum { CLOSE = 3 * 32, FAR = 1 << 16 };
    if (first_index + CLOSE >= mesh->index_count)
        return false;
    const uint32_t *index = mesh->indices + first_index;
    for (size_t k = 0; k < 3; k++)
        if (index[k] - index[CLOSE + k] + FAR > 2 * FAR)
            return true;
    return false;
}

// gcc takes a function that only fetches for one with no effect, and drops the calls to it.
#define FETCHING __attribute__((always_inline)) static inline

FETCHING void fetch_rows(const void *rows, size_t row_size, const uint32_t *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch((const char *)rows + numbers[i] * row_size);
}

#endif
