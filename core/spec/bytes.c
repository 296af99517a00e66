// Nettle decodes base64 with a call for each character, over ten times as slowly as the kernel,
// and takes one alphabet at a time.
#include "core/spec/bytes.h"

#include "core/kernels/base64.h"

#include <string.h>

static bool is_line_break(uint8_t c) {
    return c == '\n' || c == '\r' || c == '\t';
}

static bool decode_digits(uint8_t *out, const uint8_t *digits, size_t count, size_t *size) {
    *size = count * 3 / 4;
    return count % 4 != 1 && kernels_at(0)->base64->decode(out, digits, count);
}

// Line breaks are skipped, and padding is optional.
static bool decode_base64(struct job *job, uint8_t *out, const uint8_t *text, const uint8_t *end,
                          size_t *size) {
    const uint8_t *padding = memchr(text, '=', (size_t)(end - text));
    for (; padding && end > padding; end--)
        if (end[-1] != '=' && end[-1] != ' ' && !is_line_break(end[-1]))
            return false;
    if (decode_digits(out, text, (size_t)(end - text), size))
        return true;
    struct arena_mark scratch = arena_mark(job->arena);
    uint8_t *digits = NEW(job, uint8_t, (size_t)(end - text));
    size_t count = 0;
    for (; text < end; text++) {
        digits[count] = *text;
        count += !is_line_break(*text);
    }
    bool decoded = decode_digits(out, digits, count, size);
    arena_rewind(job->arena, scratch);
    return decoded;
}

size_t read_bytes(struct job *job, const struct json *node, void **data) {
    if (node->kind == JSON_BYTES) {
        *data = job_copy(job, node->data, node->size, 1);
        return node->size;
    }
    const uint8_t *text = (const uint8_t *)node->data, *end = text + node->size;
    bool data_url = node->size > 5 && !memcmp(text, "data:", 5); // from a browser
    const uint8_t *comma = data_url ? memchr(text, ',', node->size) : NULL;
    *data = NEW(job, uint8_t, node->size * 3 / 4 + BASE64_SLACK);
    size_t size = 0;
    if (!decode_base64(job, *data, comma ? comma + 1 : text, end, &size))
        job_refuse(job, NULL,
                   "\"%s\" is neither base64 nor a list of numbers; to send a file, use a "
                   "multipart part or name=@path",
                   excerpt(json_text(job, node)).text);
    return size;
}
