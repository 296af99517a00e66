// ISA-L looks for a match at every byte. In noise that is slow and makes it larger, and in arrays
// of floats or indices a look at every fourth byte finds as much in half the time. Those two are
// coded by our kernels, with a Huffman code that ISA-L builds.
#include "core/formats/deflate.h"

#include "core/kernels/deflate.h"

#include <isa-l/igzip_lib.h>
#include <string.h>

enum {
    FEWEST_PROBED_PLANE_BYTES = 4 << 10,
    PLANE_PROBES = 3,
    PLANE_PROBE_SIZE = 512,
    FEWEST_PROBED_WORD_BYTES = 48 << 10,
    WORD_PROBES = 256,
    SAMPLE_SIZE = 12 << 10, // several rows of a lattice
    BYTES_PER_SAMPLE = 112 << 10,
    END_OF_BLOCK = 256,
};

enum method { FIXED_CODE, ANY_MATCHES, WORD_MATCHES, LITERALS, STORED };

// ---- Choosing

// Judges by a few samples: how often eight bytes come again, and how even the bytes are.
static enum method method_for_plane(const uint8_t *data, size_t size) {
    uint16_t seen[2048] = {0}, counts[256] = {0};
    size_t repeats = 0, pairs = 0, total = (size_t)PLANE_PROBES * PLANE_PROBE_SIZE;
    for (size_t probe = 0; probe < PLANE_PROBES; probe++) {
        const uint8_t *at = data + (size - PLANE_PROBE_SIZE) * (2 * probe + 1) / PLANE_PROBES / 2;
        for (size_t i = 0; i < PLANE_PROBE_SIZE; i++) {
            uint64_t hash;
            memcpy(&hash, at + i, sizeof hash);
            hash = (hash + 1) * 0x9E3779B97F4A7C15;
            repeats += seen[hash >> 53] == (uint16_t)(hash >> 37);
            seen[hash >> 53] = (uint16_t)(hash >> 37);
            pairs += counts[at[i]]++;
        }
    }
    if (repeats > total / 3)
        return ANY_MATCHES;
    size_t pairs_in_noise = total * total / 2 / 256;
    return pairs < pairs_in_noise * 9 / 8 ? STORED : LITERALS;
}

// In floats and indices, the second and the top bytes differ much in how they vary. In 16-bit
// values and unaligned records, the two are alike.
static bool holds_words(const uint8_t *data, size_t size) {
    uint16_t seconds[256] = {0}, tops[256] = {0};
    size_t second_pairs = 0, top_pairs = 0;
    bool is_text = true;
    for (uint32_t probe = 0; probe < WORD_PROBES; probe++) {
        uint32_t fraction = probe * 0x9E3779B1U; // steps of the golden ratio fit no period
        const uint8_t *word = data + 4 * ((uint64_t)fraction * (size / 4) >> 32);
        second_pairs += seconds[word[1]]++;
        top_pairs += tops[word[3]]++;
        is_text &= word[3] && (word[1] | word[3]) < 0x80;
    }
    return !is_text && larger(top_pairs, second_pairs) > smaller(top_pairs, second_pairs) * 3 / 2;
}

static enum method choose_method(const uint8_t *data, size_t size, enum content content) {
    if (content == FEW_BYTES)
        return FIXED_CODE;
    if (content == BYTE_PLANES)
        return size >= FEWEST_PROBED_PLANE_BYTES ? method_for_plane(data, size) : ANY_MATCHES;
    return size >= FEWEST_PROBED_WORD_BYTES && holds_words(data, size) ? WORD_MATCHES : ANY_MATCHES;
}

// ---- Coding

// The longest codes, and the table of them.
size_t deflate_bound(size_t size) {
    return size * LONGEST_LITERAL_CODE / 8 + 512;
}

static size_t code_with_isal(struct job *job, uint8_t *out, const uint8_t *data, size_t size,
                             bool fixed_code) {
    struct isal_zstream *stream = NEW(job, struct isal_zstream, 1);
    isal_deflate_stateless_init(stream);
    stream->next_in = (uint8_t *)data;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)deflate_bound(size);
    stream->hist_bits = ISAL_DEF_MAX_HIST_BITS; // which ISA-L 2.30 leaves uninitialised
    stream->flush = FULL_FLUSH;
    if (fixed_code) {
        isal_deflate_set_hufftables(stream, NULL, IGZIP_HUFFTABLE_STATIC);
    } else {
        stream->level = 1;
        stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
        stream->level_buf = NEW(job, uint8_t, ISAL_DEF_LVL1_DEFAULT);
    }
    if (isal_deflate_stateless(stream) != COMP_OK)
        job_fail(job, MESHD_NO_MEMORY, "deflate ran out of room");
    return stream->total_out;
}

static size_t length_symbol(size_t bytes) {
    size_t offset = bytes - 3, extra_bits = offset < 8 ? 0 : (size_t)(61 - __builtin_clzll(offset));
    return END_OF_BLOCK + 1 + 4 * extra_bits + (offset >> extra_bits);
}

// Unless `counts` is of all the bytes, those that it lacks get codes too.
static const struct isal_hufftables *build_code(struct job *job, const struct symbols *counts,
                                                bool is_sample) {
    struct isal_huff_histogram *histogram = NEW(job, struct isal_huff_histogram, 1);
    memset(histogram, 0, offsetof(struct isal_huff_histogram, hash_table));
    uint64_t *symbols = histogram->lit_len_histogram, total = 0;
    for (size_t byte = 0; byte < COUNT_OF(counts->literals); byte++)
        total += symbols[byte] = counts->literals[byte];
    for (size_t words = 1; words <= LONGEST_WORD_MATCH; words++) {
        symbols[length_symbol(4 * words)] += counts->lengths[words];
        total += counts->lengths[words];
    }
    // A floor under the counts keeps the code shallow. ISA-L also codes the unused lengths.
    uint64_t floor = (total >> 12) + 1;
    for (size_t symbol = 0; symbol < ISAL_DEF_LIT_LEN_SYMBOLS; symbol++)
        if (symbols[symbol] || is_sample || symbol >= END_OF_BLOCK)
            symbols[symbol] = larger(symbols[symbol], floor);
    for (size_t symbol = 0; is_sample && symbol < DISTANCE_SYMBOLS; symbol++)
        histogram->dist_histogram[symbol] = larger(counts->distances[symbol], floor);
    struct isal_hufftables *tables = NEW(job, struct isal_hufftables, 1);
    isal_create_hufftables_subset(tables, histogram);
    return tables;
}

// False if the code is too deep for the kernels.
static bool read_code(const struct isal_hufftables *tables, struct symbols *codes) {
    _Static_assert(IGZIP_DECODE_OFFSET == 0, "ISA-L keeps the code of every distance symbol");
    for (size_t byte = 0; byte < COUNT_OF(codes->literals); byte++) {
        if (tables->lit_table_sizes[byte] > LONGEST_LITERAL_CODE)
            return false;
        codes->literals[byte] =
            (uint32_t)tables->lit_table[byte] << 8 | tables->lit_table_sizes[byte];
    }
    for (size_t words = 1; words <= LONGEST_WORD_MATCH; words++) {
        uint32_t entry = tables->len_table[4 * words - 3];
        codes->lengths[words] = entry >> 5 << 8 | (entry & 31);
    }
    for (size_t symbol = 0; symbol < DISTANCE_SYMBOLS; symbol++)
        codes->distances[symbol] =
            (uint32_t)tables->dcodes[symbol] << 8 | tables->dcodes_sizes[symbol];
    return true;
}

static struct bit_writer start_block(uint8_t *out, const struct isal_hufftables *tables) {
    memcpy(out, tables->deflate_hdr, sizeof tables->deflate_hdr);
    out[0] &= 0xFE; // not the last block
    uint8_t *at = out + tables->deflate_hdr_count;
    uint32_t count = tables->deflate_hdr_extra_bits;
    return (struct bit_writer){at, *at & ((1U << count) - 1), count};
}

// An empty stored block follows, to reach a byte boundary. Returns the end.
static uint8_t *end_block(struct bit_writer bits, const struct isal_hufftables *tables) {
    add_code(&bits, (uint32_t)tables->lit_table[END_OF_BLOCK] << 8 |
                        tables->lit_table_sizes[END_OF_BLOCK]);
    add_code(&bits, 3);
    flush_bits(&bits);
    return mempcpy(bits.at + (bits.count > 0), "\0\0\xFF\xFF", 4);
}

// Returns 0 if it finds no usable code.
static size_t code_with_kernels(struct job *job, uint8_t *out, const uint8_t *data, size_t size,
                                bool words) {
    const struct deflate_kernels *kernels = job->kernels->deflate;
    struct symbols counts = {0}, codes;
    for (size_t i = 0, samples = words ? larger(1, size / BYTES_PER_SAMPLE) : 0; i < samples; i++) {
        size_t start = (size - SAMPLE_SIZE) * (2 * i + 1) / (2 * samples);
        kernels->count_words(&counts, data + start / 4 * 4, SAMPLE_SIZE);
    }
    if (!words)
        kernels->count_literals(&counts, data, size);
    const struct isal_hufftables *tables = build_code(job, &counts, words);
    if (!read_code(tables, &codes))
        return 0;
    struct bit_writer bits = start_block(out, tables);
    (words ? kernels->put_words : kernels->put_literals)(&bits, &codes, data, size);
    return (size_t)(end_block(bits, tables) - out);
}

size_t deflate_bytes(struct job *job, uint8_t *out, const uint8_t *data, size_t size,
                     enum content content) {
    enum method method = choose_method(data, size, content);
    size_t coded_size = 0;
    if (method == WORD_MATCHES || method == LITERALS)
        coded_size = code_with_kernels(job, out, data, size, method == WORD_MATCHES);
    if (!coded_size && method != STORED)
        coded_size = code_with_isal(job, out, data, size, method == FIXED_CODE);
    return coded_size < size ? coded_size : 0;
}
