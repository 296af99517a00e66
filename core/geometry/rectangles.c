#include "core/geometry/rectangles.h"

#include "core/kernels/cells.h"

enum { WORDS_WORTH_COUNTING = 1024 }; // with fewer, there is simply room for every cell

struct rectangles rectangles_of_masks(struct job *job, const struct rectangle_masks *masks) {
    const struct rectangles_kernels *kernels = job->kernels->rectangles;
    size_t words = masks->words * masks->height;
    size_t most = words < WORDS_WORTH_COUNTING ? 64 * words : kernels->count_runs(masks);
    size_t room = most + SPARE_RECTANGLES;
    // The scratch follows the rectangles, which are a word each, so that one step gives both back.
    uint64_t *memory = NEW(job, uint64_t, room + MERGE_SCRATCH_ROWS * masks->words);
    struct rectangles found = {(struct rectangle *)memory};
    found.count = kernels->merge(found.items, masks, memory + room);
    arena_shrink(job->arena, memory, found.count * sizeof *found.items);
    return found;
}

struct rectangles rectangles_of_bytes(struct job *job, const uint8_t *cells, size_t width,
                                      size_t height, size_t stride, enum cover_rule rule) {
    size_t words = mask_words(width), size = words * height;
    uint64_t *solid = NEW(job, uint64_t, 3 * size);
    struct cell_masks found = {solid, solid + size, solid + 2 * size};
    job->kernels->cells->classify(&found, &(struct cell_rows){cells, (height - 1) * stride + width,
                                                              0, width, height, stride});
    job_poll(job);
    for (size_t i = 0; rule == COVER_ALL && i < words; i++)
        for (size_t at = i; at < size; at += words)
            solid[at] = low_bits(width - 64 * i);
    if (rule == COVER_SOLID)
        found.like_left = found.like_above = solid;
    return rectangles_of_masks(
        job,
        &(struct rectangle_masks){solid, found.like_left, found.like_above, words, height, words});
}
