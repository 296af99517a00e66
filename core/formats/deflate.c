// The file is cut into segments, each coded by itself with a Huffman code of its own, so they can
// be coded side by side. Looking for matches in noise is slow and makes it larger, so such a
// segment is only Huffman coded, or stored.
#include "core/formats/deflate.h"

#include "core/base/writer.h"
#include "core/kernels/codec.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

enum {
    // Pieces under these sizes are joined to their neighbours. Planes differ more from one another.
    SMALLEST_LONE_PIECE = 32 << 10,
    SMALLEST_LONE_PLANE = 4 << 10,
    LARGEST_SEGMENT = 384 << 10,
    LARGEST_STORED = 65535,
    WORTH_THREADS = 256 << 10,
    PROBES = 3,
    PROBE_SIZE = 512,
    LONGEST_CODE = 14,
};

enum method { FIXED_CODE, MATCH, HUFFMAN, STORE };

// Part of one piece, or several whole ones.
struct segment {
    const meshd_piece *pieces;
    size_t piece_count, start, size;
    uint32_t crc;
    meshd_piece coded; // empty if the bytes are to be stored
};

struct gzip {
    enum content content;
    bool tiny;
    struct segment *segments;
};

// Judges a plane by a few samples: how often eight bytes come again, and how even the bytes are.
static enum method choose_method(const uint8_t *data, size_t size) {
    uint16_t seen[2048] = {0}, counts[256] = {0};
    size_t repeats = 0, pairs = 0, total = (size_t)PROBES * PROBE_SIZE;
    for (size_t probe = 0; probe < PROBES; probe++) {
        const uint8_t *at = data + (size - PROBE_SIZE) * (2 * probe + 1) / (2 * (size_t)PROBES);
        for (size_t i = 0; i < PROBE_SIZE; i++) {
            uint64_t hash;
            memcpy(&hash, at + i, sizeof hash);
            hash = (hash + 1) * 0x9E3779B97F4A7C15;
            repeats += seen[hash >> 53] == (uint16_t)(hash >> 37);
            seen[hash >> 53] = (uint16_t)(hash >> 37);
            pairs += counts[at[i]]++;
        }
    }
    if (repeats > total / 3)
        return MATCH;
    size_t pairs_in_noise = total * total / 2 / 256;
    return pairs < pairs_in_noise * 9 / 8 ? STORE : HUFFMAN;
}

// Neither method takes more than nine bits a byte, besides the table of its code.
static size_t coded_bound(size_t size) {
    return size + size / 8 + 1024;
}

static size_t code_matches(struct job *job, const uint8_t *data, size_t size, uint8_t *out,
                           bool fixed_code) {
    struct isal_zstream *stream = NEW(job, struct isal_zstream, 1);
    isal_deflate_stateless_init(stream);
    stream->next_in = (uint8_t *)data;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)coded_bound(size);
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

static void count_bytes(const uint8_t *data, size_t size, uint64_t histogram[256]) {
    uint32_t counts[4][256] = {0}; // four, so that a run of one byte does not wait on itself
    size_t i = 0;
    for (; i + 4 <= size; i += 4) {
        counts[0][data[i]]++;
        counts[1][data[i + 1]]++;
        counts[2][data[i + 2]]++;
        counts[3][data[i + 3]]++;
    }
    for (; i < size; i++)
        counts[0][data[i]]++;
    for (size_t byte = 0; byte < 256; byte++)
        histogram[byte] = counts[0][byte] + counts[1][byte] + counts[2][byte] + counts[3][byte];
}

// ISA-L has no mode without matches, but builds the code and its header. Returns 0 if the code is
// too deep.
static size_t code_literals(struct job *job, const uint8_t *data, size_t size, uint8_t *out) {
    struct isal_huff_histogram *histogram = NEW(job, struct isal_huff_histogram, 1);
    struct isal_hufftables *tables = NEW(job, struct isal_hufftables, 1);
    memset(histogram, 0, offsetof(struct isal_huff_histogram, hash_table));
    uint64_t *counts = histogram->lit_len_histogram;
    count_bytes(data, size, counts);
    // A floor under the counts keeps the code shallow. ISA-L also codes the unused lengths.
    uint64_t floor = (size >> 12) + 1;
    for (size_t symbol = 0; symbol < ISAL_DEF_LIT_LEN_SYMBOLS; symbol++)
        if (counts[symbol] ? counts[symbol] < floor : symbol >= 256)
            counts[symbol] = floor;
    isal_create_hufftables_subset(tables, histogram);
    uint32_t codes[ISAL_DEF_LIT_SYMBOLS];
    for (size_t symbol = 0; symbol < ISAL_DEF_LIT_SYMBOLS; symbol++) {
        if (tables->lit_table_sizes[symbol] > LONGEST_CODE)
            return 0;
        codes[symbol] = (uint32_t)tables->lit_table[symbol] << 8 | tables->lit_table_sizes[symbol];
    }
    memcpy(out, tables->deflate_hdr, sizeof tables->deflate_hdr);
    out[0] &= 0xFE; // not the last block
    size_t bits = 8 * (size_t)tables->deflate_hdr_count + tables->deflate_hdr_extra_bits;
    const struct codec_kernels *kernels = job->kernels->codec;
    bits = kernels->put_codes(out, bits, data, size, codes);
    // The end of the block, then an empty stored block to reach a byte boundary.
    bits = kernels->put_codes(out, bits, (uint8_t[]){0, 1}, 2, (uint32_t[256]){codes[256], 3});
    memcpy(out + (bits + 7) / 8, (uint8_t[]){0, 0, 0xFF, 0xFF}, 4);
    return (bits + 7) / 8 + 4;
}

static const uint8_t *segment_data(struct job *job, const struct segment *segment) {
    if (segment->piece_count == 1)
        return (const uint8_t *)segment->pieces->data + segment->start;
    uint8_t *joined = NEW(job, uint8_t, segment->size);
    meshd_bytes_copy(&(meshd_bytes){segment->pieces, segment->piece_count}, joined);
    return joined;
}

static void code_segment(struct job *job, void *file, size_t index) {
    const struct gzip *gzip = file;
    struct segment *segment = &gzip->segments[index];
    size_t size = segment->size, coded_size = 0;
    uint8_t *out = NEW(job, uint8_t, coded_bound(size));
    struct arena_mark scratch = arena_mark(job->arena);
    const uint8_t *data = segment_data(job, segment);
    segment->crc = crc32_gzip_refl(0, data, size);
    enum method method = gzip->tiny ? FIXED_CODE : MATCH;
    if (method == MATCH && gzip->content == BYTE_PLANES && size >= SMALLEST_LONE_PLANE)
        method = choose_method(data, size);
    if (method == HUFFMAN)
        coded_size = code_literals(job, data, size, out);
    if (!coded_size && method != STORE)
        coded_size = code_matches(job, data, size, out, method == FIXED_CODE);
    arena_rewind(job->arena, scratch);
    arena_shrink(job->arena, out, coded_size);
    segment->coded = (meshd_piece){out, coded_size};
}

// Joins runs of small pieces and cuts large ones. Returns the number of segments.
static size_t cut_segments(const struct gzip *gzip, const meshd_bytes *bytes) {
    size_t lone =
        gzip->content == BYTE_PLANES && !gzip->tiny ? SMALLEST_LONE_PLANE : SMALLEST_LONE_PIECE;
    size_t count = 0;
    const meshd_piece *end = bytes->pieces + bytes->piece_count;
    for (const meshd_piece *first = bytes->pieces, *next; first < end; first = next) {
        size_t size = first->size;
        for (next = first + 1;
             next < end && first->size < lone && next->size < lone && size < LARGEST_SEGMENT / 2;
             next++)
            size += next->size;
        size_t parts = (size + LARGEST_SEGMENT - 1) / LARGEST_SEGMENT;
        for (size_t part = 0; part < parts; part++) {
            size_t start = size * part / parts, stop = size * (part + 1) / parts;
            gzip->segments[count++] =
                (struct segment){first, (size_t)(next - first), start, stop - start};
        }
    }
    return count;
}

static void write_stored(struct writer *out, const struct segment *segment) {
    for (size_t i = 0; i < segment->piece_count; i++) {
        const uint8_t *data = (const uint8_t *)segment->pieces[i].data + segment->start;
        size_t size = segment->piece_count == 1 ? segment->size : segment->pieces[i].size;
        for (size_t at = 0; at < size; at += LARGEST_STORED) {
            uint32_t length = (uint32_t)smaller(LARGEST_STORED, size - at);
            write_copy(out, "", 1);
            write_u32(out, length | ~length << 16);
            write_reference(out, data + at, length);
        }
    }
}

const meshd_bytes *gzip_bytes(struct job *job, const meshd_bytes *bytes, enum content content) {
    static const uint8_t HEADER[] = {0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 4, 0xFF};
    static const uint8_t EMPTY_LAST_BLOCK[] = {3, 0};
    struct gzip gzip = {
        content, bytes->size <= LARGEST_TINY_FILE,
        NEW(job, struct segment, bytes->piece_count + bytes->size / LARGEST_SEGMENT)};
    size_t count = cut_segments(&gzip, bytes);
    job_parallel(job, count, bytes->size >= WORTH_THREADS, code_segment, &gzip);

    struct writer out = {job};
    write_copy(&out, HEADER, sizeof HEADER);
    uint32_t crc = 0;
    for (const struct segment *segment = gzip.segments; segment < gzip.segments + count;
         segment++) {
        if (segment->coded.size)
            write_reference(&out, segment->coded.data, segment->coded.size);
        else
            write_stored(&out, segment);
        crc =
            crc ? (uint32_t)crc32_combine(crc, segment->crc, (z_off_t)segment->size) : segment->crc;
    }
    write_copy(&out, EMPTY_LAST_BLOCK, sizeof EMPTY_LAST_BLOCK);
    write_u32(&out, crc);
    write_u32(&out, (uint32_t)bytes->size);
    return writer_finish(&out);
}
