#include "core/base/keep_arrays.h"

enum { LEAST_GAIN = 256 << 10 };

void keep_arrays(struct job *job, struct arena_mark mark, const struct kept_range *arrays,
                 size_t count) {
    size_t bytes = 0, sorted_count = 0;
    for (size_t i = 0; i < count; i++)
        bytes += arrays[i].size;
    if (job->arena->used - mark.used < bytes + LEAST_GAIN)
        return;
    struct kept_range *sorted = NEW(job, struct kept_range, count);
    for (const struct kept_range *array = arrays; array < arrays + count; array++) {
        if (!array->size)
            continue;
        size_t at = sorted_count++;
        for (; at && (uintptr_t)sorted[at - 1].from > (uintptr_t)array->from; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = *array;
    }
    arena_keep(job->arena, mark, sorted, sorted_count);
}
