// Names as people and serialisers spell them.
#ifndef CORE_SPEC_NAMES_H
#define CORE_SPEC_NAMES_H

#include "core/base/job.h"

bool same_spelt_otherwise(const char *a, const char *b);

// True for `cell_size`, `cellSize`, `CellSize`, `cell-size` and `cell size`.
static inline bool same_name(const char *a, const char *b) {
    for (; *a == *b; a++, b++)
        if (!*a)
            return true;
    // Most names differ in a small letter, which settles it.
    return (*a < 'a' || *b < 'a') && same_spelt_otherwise(a, b);
}

// Gathers what would have been right in place of `wrong`. Set `wrong`; the rest starts as zero.
struct choices {
    const char *wrong;
    const char *nearest;
    size_t distance;
    char list[320];
    char advice[400];
};

void choices_add(struct choices *choices, const char *name);
// `did you mean "x"? ` if one is near, then the whole list.
const char *choices_advice(struct choices *choices);

#endif
