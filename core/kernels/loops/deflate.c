#include "core/kernels/deflate.h"

#include <string.h>

enum { HASH_BITS = 13, WINDOW_WORDS = 8192 };

static void clean_up_after_isal(void) {
#ifdef __AVX__
    __builtin_ia32_vzeroupper();
#endif
}

static void count_literals(struct symbols *counts, const uint8_t *data, size_t size) {
    uint32_t parts[4][256] = {0}; // four, so that a run of one byte does not wait on itself
    size_t i = 0;
    for (; i + 4 <= size; i += 4)
        for (size_t k = 0; k < 4; k++)
            parts[k][data[i + k]]++;
    for (; i < size; i++)
        parts[0][data[i]]++;
    for (size_t byte = 0; byte < 256; byte++)
        counts->literals[byte] += parts[0][byte] + parts[1][byte] + parts[2][byte] + parts[3][byte];
}

static inline void put_few(struct bit_writer *bits, const struct symbols *codes,
                           const uint8_t *data, size_t count) {
    for (size_t k = 0; k < count; k++)
        add_code(bits, codes->literals[data[k]]);
    flush_bits(bits);
}

static void put_literals(struct bit_writer *writer, const struct symbols *codes,
                         const uint8_t *data, size_t size) {
    struct bit_writer bits = *writer; // a copy that the stores cannot alias
    for (; size >= 4; size -= 4, data += 4)
        put_few(&bits, codes, data, 4);
    put_few(&bits, codes, data, size);
    *writer = bits;
}

static inline uint32_t word_at(const uint8_t *data, size_t index) {
    uint32_t word;
    memcpy(&word, data + 4 * index, sizeof word);
    return word;
}

struct match {
    size_t length, distance; // in words; the length is 0 if there is no match
};

// `seen` has the place of the latest word with each hash. A place that has left the window stands
// for some other within it, which spares a branch that could not be predicted.
static inline struct match find_match(uint16_t *seen, const uint8_t *data, size_t at) {
    uint32_t word = word_at(data, at), hash = word * 0x9E3779B1U >> (32 - HASH_BITS);
    struct match match = {0, (at - seen[hash] - 1) % WINDOW_WORDS + 1};
    seen[hash] = (uint16_t)at;
    if (word != word_at(data, at - match.distance))
        return match;
    do
        match.length++;
    while (match.length < LONGEST_WORD_MATCH &&
           word_at(data, at + match.length) == word_at(data, at + match.length - match.distance));
    return match;
}

struct distance_symbol {
    uint32_t symbol, extra; // the extra bits are a code
};

static inline struct distance_symbol distance_symbol(size_t words) {
    uint32_t offset = 4 * (uint32_t)words - 1, bits = (uint32_t)(30 - __builtin_clz(offset));
    return (struct distance_symbol){2 * bits + (offset >> bits),
                                    (offset & ((1U << bits) - 1)) << 8 | bits};
}

static void count_words(struct symbols *counts, const uint8_t *data, size_t size) {
    uint16_t seen[1 << HASH_BITS] = {0};
    for (size_t at = 1; at + LONGEST_WORD_MATCH <= size / 4;) {
        struct match match = find_match(seen, data, at);
        if (match.length) {
            counts->lengths[match.length]++;
            counts->distances[distance_symbol(match.distance).symbol]++;
            at += match.length;
        } else {
            for (size_t k = 0; k < 4; k++)
                counts->literals[data[4 * at + k]]++;
            at++;
        }
    }
}

// The first word and the last few are literals, so that no search needs to check its bounds.
static void put_words(struct bit_writer *writer, const struct symbols *codes, const uint8_t *data,
                      size_t size) {
    uint16_t seen[1 << HASH_BITS] = {0};
    struct bit_writer bits = *writer;
    size_t at = size >= 4;
    put_few(&bits, codes, data, 4 * at);
    while (at + LONGEST_WORD_MATCH <= size / 4) {
        struct match match = find_match(seen, data, at);
        if (match.length) {
            struct distance_symbol distance = distance_symbol(match.distance);
            add_code(&bits, codes->lengths[match.length]);
            add_code(&bits, codes->distances[distance.symbol]);
            add_code(&bits, distance.extra);
            flush_bits(&bits);
            at += match.length;
        } else {
            put_few(&bits, codes, data + 4 * at++, 4);
        }
    }
    *writer = bits;
    put_literals(writer, codes, data + 4 * at, size - 4 * at);
}

KERNEL_TABLE(deflate_kernels) = {
    .clean_up_after_isal = clean_up_after_isal,
    .count_literals = count_literals,
    .put_literals = put_literals,
    .count_words = count_words,
    .put_words = put_words,
};
