// JSON text to a tree in the job's arena, with limits and with errors that name their cause.
#ifndef CORE_SPEC_JSON_H
#define CORE_SPEC_JSON_H

#include "core/base/job.h"

enum json_kind {
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_NUMBERS, // a list of numbers, or of equal lists or {x, y, z} points of them
    JSON_LIST,    // any other list
    JSON_OBJECT,
    JSON_BYTES, // a field that is not text
};

struct json_numbers {
    const double *values;
    size_t count;
    uint32_t group; // the length of the inner lists, or 0 if flat
    bool named;     // they were {x, y, z} objects
};

struct json {
    enum json_kind kind;
    const char *name;  // of an object's member
    struct json *next; // in the same list or object
    union {
        bool truth;
        double number;
        struct json_numbers numbers;
        struct { // a string or bytes; a long string ends at its quote, not at a NUL
            const char *data;
            size_t size;
        };
        struct { // a list or an object
            struct json *first;
            size_t count;
        };
    };
};

// The tree also points into `text`.
struct json *json_parse(struct job *job, const char *text, size_t size);

static inline bool json_is(const struct json *node, enum json_kind kind) {
    return node && node->kind == kind;
}

// A string's text, ending in a NUL. NULL if the node is anything else.
static inline const char *json_text(struct job *job, const struct json *node) {
    if (!json_is(node, JSON_STRING))
        return NULL;
    return node->data[node->size] ? job_text(job, node->data, node->size) : node->data;
}

// Fails with "expected ..., not ..." for this node.
_Noreturn void refuse_node(struct job *job, const struct json *node, const char *expected);

#endif
