// The rule for peak memory, on inputs that the contract's grown examples do not reach.
#include "core/base/vec3.h"
#include "core/mesh/mesh.h"
#include "tests/support/core.h"

#include <stdio.h>

// Returns the mesh's area.
static double build_within(const char *json, size_t largest_bytes) {
    meshd_error error;
    meshd_spec *spec = try_spec(json, "", 0, &error);
    assert_non_null(spec);
    meshd_workspace *workspace = good_workspace(NULL);
    const meshd_result *result = meshd_build(workspace, spec, &error);
    assert_non_null(result);
    assert_in_range(meshd_workspace_peak(workspace), 1, 3 * largest_bytes + (1 << 20));
    double area = 0;
    for (size_t i = 0; i < result->meshes->index_count; i += 3) {
        vec3 corners[3];
        mesh_corners(result->meshes, i, corners);
        area += vec3_length(vec3_face(corners[0], corners[1], corners[2])) / 2;
    }
    meshd_workspace_free(workspace);
    meshd_spec_free(spec);
    return area;
}

static void flat_volumes_with_occlusion(void **state) {
    (void)state;
    enum { SIDE = 1500, HOLE = 70 };
    for (size_t thin = 0; thin < 3; thin++) {
        int size[3] = {SIDE, SIDE, SIDE}, low[3] = {50, 50, 50};
        size[thin] = 1, low[thin] = 0;
        char json[300];
        snprintf(json, sizeof json,
                 "{\"type\": \"voxels\", \"ao\": true, \"size\": [%d, %d, %d], \"edits\": ["
                 "{\"type\": \"box\", \"min\": 0, \"max\": %d, \"material\": 1},"
                 "{\"type\": \"box\", \"min\": [%d, %d, %d], \"max\": %d}]}",
                 size[0], size[1], size[2], SIDE, low[0], low[1], low[2], 50 + HOLE);
        assert_true(build_within(json, (size_t)SIDE * SIDE) ==
                    2 * (SIDE * SIDE - HOLE * HOLE) + 4 * (SIDE + HOLE));
    }
}

// A step has 6 positions and 12 triangles.
static void stairs_with_only_positions(void **state) {
    (void)state;
    build_within(
        "{\"type\": \"stairs\", \"steps\": 20000, \"output\": {\"attributes\": [\"position\"]}}",
        20000 * (6 * sizeof(float[3]) + 12 * sizeof(uint32_t[3])));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(flat_volumes_with_occlusion),
                                       cmocka_unit_test(stairs_with_only_positions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
