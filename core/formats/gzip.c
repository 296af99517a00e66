// The file is cut into segments, which are deflated each by itself, and so side by side.
#include "core/formats/gzip.h"

#include "core/base/writer.h"
#include "core/kernels/codec.h"

#include <isa-l/crc.h>
#include <zlib.h>

enum {
    // Pieces under these sizes are joined to their neighbours. Planes differ more from one another.
    SMALLEST_LONE_PIECE = 32 << 10,
    SMALLEST_LONE_PLANE = 4 << 10,
    LARGEST_SEGMENT = 384 << 10,
    LARGEST_STORED = 65535,
    WORTH_THREADS = 256 << 10,
};

// Part of one piece, or several whole ones.
struct segment {
    const meshd_piece *pieces;
    size_t piece_count, start, size;
    uint32_t crc;
    meshd_piece coded; // empty if the bytes are to be stored
};

struct gzip {
    enum content content;
    GROWING(struct segment) segments;
};

static const uint8_t *segment_data(struct job *job, const struct segment *segment) {
    if (segment->piece_count == 1)
        return (const uint8_t *)segment->pieces->data + segment->start;
    uint8_t *joined = NEW(job, uint8_t, segment->size);
    meshd_bytes_copy(&(meshd_bytes){segment->pieces, segment->piece_count}, joined);
    return joined;
}

static void code_segment(struct job *job, void *file, size_t index) {
    const struct gzip *gzip = file;
    struct segment *segment = &gzip->segments.at[index];
    size_t size = segment->size;
    uint8_t *out = NEW(job, uint8_t, deflate_bound(size));
    struct arena_mark scratch = arena_mark(job->arena);
    const uint8_t *data = segment_data(job, segment);
    segment->crc = crc32_gzip_refl(0, data, size);
    size_t coded_size = deflate_bytes(job, out, data, size, gzip->content);
    kernels_at(0)->codec->clean_up_after_isal(); // it too takes the best that the CPU has
    arena_rewind(job->arena, scratch);
    arena_shrink(job->arena, out, coded_size);
    segment->coded = (meshd_piece){out, coded_size};
}

// Joins runs of small pieces and cuts large ones.
static void cut_segments(struct job *job, struct gzip *gzip, const meshd_bytes *bytes) {
    size_t lone = gzip->content == BYTE_PLANES ? SMALLEST_LONE_PLANE : SMALLEST_LONE_PIECE;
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
            APPEND(job, gzip->segments) =
                (struct segment){first, (size_t)(next - first), start, stop - start};
        }
    }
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
    struct gzip gzip = {bytes->size <= LARGEST_TINY_FILE ? FEW_BYTES : content};
    cut_segments(job, &gzip, bytes);
    job_parallel(job, gzip.segments.count, bytes->size >= WORTH_THREADS, code_segment, &gzip);

    struct writer out = {job};
    write_copy(&out, HEADER, sizeof HEADER);
    uLong crc = 0;
    for (size_t i = 0; i < gzip.segments.count; i++) {
        const struct segment *segment = &gzip.segments.at[i];
        if (segment->coded.size)
            write_reference(&out, segment->coded.data, segment->coded.size);
        else
            write_stored(&out, segment);
        crc = i ? crc32_combine(crc, segment->crc, (z_off_t)segment->size) : segment->crc;
    }
    write_copy(&out, EMPTY_LAST_BLOCK, sizeof EMPTY_LAST_BLOCK);
    write_u32(&out, (uint32_t)crc);
    write_u32(&out, (uint32_t)bytes->size);
    return writer_finish(&out);
}
