// Gives back scratch memory that lies among a few arrays that are still needed.
#ifndef CORE_BASE_KEEP_ARRAYS_H
#define CORE_BASE_KEEP_ARRAYS_H

#include "core/base/job.h"

// `pointer` is a variable, and `count` the items of it to keep.
#define KEPT(pointer, count)                                                                       \
    { (void *)&(pointer), (const char *)(pointer), (count) * sizeof *(pointer) }

// Rewinds to the mark, but moves these ranges down to it and changes their pointers.
void keep_ranges(struct job *job, struct arena_mark mark, const struct kept_range *ranges,
                 size_t count);
// The same, but when there is little to gain it does nothing.
void keep_arrays(struct job *job, struct arena_mark mark, const struct kept_range *arrays,
                 size_t count);

#endif
