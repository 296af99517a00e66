// The loop that bends, twists and tapers.
#ifndef CORE_KERNELS_DEFORM_H
#define CORE_KERNELS_DEFORM_H

#include "core/kernels/kernels.h"

enum deformation_kind { DEFORM_BEND, DEFORM_TWIST, DEFORM_TAPER };

// Works in a frame whose third axis runs through the middle of the shape, from where the change
// starts to where it ends, `length` further on.
struct deformation {
    enum deformation_kind kind;
    size_t axes[3];
    double into_frame[3], out_of_frame[3]; // added to x, y and z
    double length;
    double turns;        // a bend goes toward the first axis; a twist turns the first to the second
    double scales[2][2]; // of a taper, at its start and its end, along the first two axes
};

struct deform_kernels {
    // In place. `normals` may be NULL.
    void (*deform)(float *positions, float *normals, size_t count, const struct deformation *how);
};

#endif
