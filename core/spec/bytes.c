#include "core/spec/bytes.h"

#include <nettle/base64.h>
#include <string.h>

// The URL-safe alphabet has - and _, and a URL turns + into a space.
static void restore_standard_alphabet(char *text) {
    for (char *c = text; (c = strpbrk(c, "-_ =")) && *c != '='; c++)
        *c = *c == '_' ? '/' : '+';
}

size_t read_bytes(struct job *job, const cJSON *node, void **data) {
    const meshd_piece *binary = json_bytes(node);
    if (binary) {
        *data = job_copy(job, binary->data, binary->size, 1);
        return binary->size;
    }
    char *text = node->valuestring;
    const struct excerpt as_sent = excerpt(text);
    char *comma = strncmp(text, "data:", 5) == 0 ? strchr(text, ',') : NULL; // from a browser
    text = comma ? comma + 1 : text;
    restore_standard_alphabet(text);
    size_t length = strlen(text), size = 0;
    *data = NEW(job, uint8_t, BASE64_DECODE_LENGTH(length));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    // Padding is optional, so in place of base64_decode_final, only a lone last digit is refused.
    if (!base64_decode_update(&decoder, &size, *data, length, text) || decoder.bits == 6)
        job_refuse(job, NULL,
                   "\"%s\" is neither base64 nor a list of numbers; to send a file, use a "
                   "multipart part or name=@path",
                   as_sent.text);
    return size;
}
