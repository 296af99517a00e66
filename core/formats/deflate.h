// One run of bytes as deflate blocks.
#ifndef CORE_FORMATS_DEFLATE_H
#define CORE_FORMATS_DEFLATE_H

#include "core/base/job.h"

enum content {
    FEW_BYTES, // too few to pay for a Huffman code of their own
    ANY_BYTES,
    BYTE_PLANES, // prediction has taken out the distant repeats, and much of the rest is noise
};

size_t deflate_bound(size_t size);
// Writes blocks that end on a byte, and of which none is marked as the last. Returns their size, or
// 0 for a plane of noise, which is better stored. Leaves scratch in the arena.
size_t deflate_bytes(struct job *job, uint8_t *out, const uint8_t *data, size_t size,
                     enum content content);

#endif
