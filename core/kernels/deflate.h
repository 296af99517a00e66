// The symbols of deflate blocks (RFC 1951), for the two kinds of data that suit no general coder:
// noise, which has no matches, and arrays of 4-byte words, whose matches are whole words.
#ifndef CORE_KERNELS_DEFLATE_H
#define CORE_KERNELS_DEFLATE_H

#include "core/kernels/kernels.h"

enum { LONGEST_LITERAL_CODE = 14, LONGEST_WORD_MATCH = 64, DISTANCE_SYMBOLS = 30 };

// For each symbol, either how often it comes, or its code: bits << 8 | their number.
struct symbols {
    uint32_t literals[256];
    uint32_t lengths[LONGEST_WORD_MATCH + 1]; // in words; a code includes its extra bits
    uint32_t distances[DISTANCE_SYMBOLS];
};

struct bit_writer {
    uint8_t *at;
    uint64_t held;
    uint32_t count; // of held bits, in its low byte
};

// At most 56 bits may be added between flushes.
static inline void add_code(struct bit_writer *bits, uint32_t code) {
    bits->held |= (uint64_t)(code >> 8) << (bits->count & 63);
    bits->count += code;
}

// Stores 8 bytes, and holds on to the bits that do not fill one.
static inline void flush_bits(struct bit_writer *bits) {
    __builtin_memcpy(bits->at, &bits->held, sizeof bits->held);
    bits->at += (bits->count & 56) / 8;
    bits->held >>= bits->count & 56;
    bits->count &= 7;
}

struct deflate_kernels {
    // ISA-L returns with the upper halves of the vector registers in use, which slows the thread's
    // SSE code, even that of its next job, to as little as a third.
    void (*clean_up_after_isal)(void);
    // These are scalar, but here for the one-step variable shifts of the later instruction sets.
    void (*count_literals)(struct symbols *counts, const uint8_t *data, size_t size);
    void (*put_literals)(struct bit_writer *bits, const struct symbols *codes, const uint8_t *data,
                         size_t size);
    void (*count_words)(struct symbols *counts, const uint8_t *data, size_t size);
    void (*put_words)(struct bit_writer *bits, const struct symbols *codes, const uint8_t *data,
                      size_t size);
};

#endif
