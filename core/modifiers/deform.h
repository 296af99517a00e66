// What bend, twist and taper share: each changes the whole result gradually along one axis.
#ifndef CORE_MODIFIERS_DEFORM_H
#define CORE_MODIFIERS_DEFORM_H

#include "core/kernels/deform.h"
#include "core/modifiers/modifier.h"

struct span {
    uint32_t axis;
    float range[2];
};

// The first rows of the table of any struct that starts with a span.
#define SPAN_ROWS                                                                                  \
    {PARAM(span, axis, WORD), AXIS_WORDS, .initial = {AXIS_Y},                                     \
     .help = "The change grows along this axis, through the middle of the bounds."},               \
    {                                                                                              \
        PARAM(span, range, FLOAT),                                                                 \
            .width = 2, .initial = {0, 1}, .max = 1,                                               \
            .help = "Where the change starts and ends, as fractions of the bounds along the axis." \
    }

void check_span(struct job *job, void *span);
// `how` has its kind, axes and amounts; the rest is filled in here.
void deform_result(struct job *job, meshd_result *result, const struct span *span,
                   struct deformation how);

#endif
