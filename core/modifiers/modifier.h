// What the modifiers share.
#ifndef CORE_MODIFIERS_MODIFIER_H
#define CORE_MODIFIERS_MODIFIER_H

#include "core/mesh/extent.h"
#include "core/mesh/keep.h"
#include "core/spec/table.h"

enum axis { AXIS_X, AXIS_Y, AXIS_Z, AXIS_AUTO };

#define AXIS_WORDS WORDS("x", "y", "z")
#define AXIS_OR_AUTO WORDS("x", "y", "z", "auto"), .initial = {AXIS_AUTO}

#define KEEP_BORDERS_ROW(struct_name)                                                              \
    {                                                                                              \
        PARAM(struct_name, keep_borders, BOOL),                                                    \
            .initial = {true},                                                                     \
            .help =                                                                                \
                "Holds open borders still, so that neighbouring chunks stay joined. Otherwise "    \
                "each border is smoothed as a curve."                                              \
    }

// From this size on, reworking a result's meshes takes longer than waking other threads.
enum { WORTHWHILE_TRIANGLES = 10000 };

static inline void estimate_unchanged(const void *params, struct cost *cost) {
    (void)params, (void)cost;
}

// Outlines and convex pieces describe the shape as it was.
static inline void drop_outlines(meshd_mesh *mesh) {
    mesh->outline_count = mesh->piece_count = 0;
}

#endif
