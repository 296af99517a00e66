// cJSON takes a malloc for each value and strtod for each number, which was most of a request with
// many edits or points. Here it only decodes strings that have escapes.
#include "core/spec/json.h"

#include "core/base/decimal.h"
#include "core/base/utf8.h"

#include <cjson/cJSON.h>
#include <string.h>

enum {
    MOST_NODES = 500000,
    FEWEST_NODES_AT_ONCE = 8,
    SHORT_STRING = 32,
    LONGEST_COPIED_STRING = 512,
};

struct parser {
    struct job *job;
    const char *text, *at, *end;
    size_t depth, node_count;
    // Room for all that the text could hold. Only what is used is ever touched.
    char *free_text;
    double *free_values;
    struct json *free_nodes, *nodes_end;
};

// ---- Errors

static bool starts_with(const char *at, const char *end, const char *prefix) {
    return (size_t)(end - at) >= strlen(prefix) && !strncasecmp(at, prefix, strlen(prefix));
}

static _Noreturn void unreadable(const struct parser *parser, const char *at, const char *cause) {
    uint32_t line = 1, column = 1;
    for (const char *c = parser->text; c < at; c++) {
        line += *c == '\n';
        column = *c == '\n' ? 1 : column + ((*c & 0xC0) != 0x80);
    }
    parser->job->error->line = line;
    parser->job->error->column = column;
    job_fail(parser->job, MESHD_UNREADABLE, "line %u, column %u: %s", line, column, cause);
}

// What people and programs send in place of JSON, or NULL.
static const char *other_format(const char *at, const char *end) {
    if (at == end)
        return "the spec is empty; send JSON such as {\"type\": \"plane\"}";
    if (starts_with(at, end, "\x1F\x8B"))
        return "this is gzip data; inflate it, or send Content-Encoding: gzip";
    if (starts_with(at, end, "\xFF\xFE") || starts_with(at, end, "\xFE\xFF") ||
        memchr(at, '\0', smaller((size_t)(end - at), 2)))
        return "the text is UTF-16 or UTF-32; save or send it as UTF-8";
    if (*at == '%')
        return "the body is percent-encoded; send the JSON as it is (in Unity, use "
               "UnityWebRequest.Post(url, json, \"application/json\"))";
    return NULL;
}

// What people write where JSON forbids it, or NULL.
static const char *usual_mistake(const char *at, const char *end) {
    if (at == end)
        return "the JSON ends before its brackets close; it may have been cut short";
    const char *word = at + (*at == '-');
    if (starts_with(word, end, "nan") || starts_with(word, end, "inf"))
        return "numbers must be finite, and JSON has no NaN or Infinity";
    if (*at == '/' || *at == '#')
        return "JSON has no comments; remove this one";
    if (*at == '\'' || starts_with(at, end, "\xE2\x80\x9C") || starts_with(at, end, "\xE2\x80\x9D"))
        return "JSON strings need straight double quotes";
    if (*at == '`')
        return "this is a Markdown code fence; send only the JSON inside it";
    if (*at & 0x80)
        return "JSON allows this character, perhaps a no-break space, only inside a string";
    return NULL;
}

static _Noreturn void unexpected(const struct parser *parser, const char *cause) {
    const char *mistake = usual_mistake(parser->at, parser->end);
    unreadable(parser, parser->at, mistake ? mistake : cause);
}

void refuse_node(struct job *job, const struct json *node, const char *expected) {
    static const char *const KINDS[] = {[JSON_NULL] = "null",
                                        [JSON_NUMBERS] = "a list of numbers",
                                        [JSON_LIST] = "a list",
                                        [JSON_OBJECT] = "an object",
                                        [JSON_BYTES] = "binary data; text must be UTF-8"};
    if (node->kind == JSON_STRING)
        job_refuse(job, NULL, "expected %s, not \"%s\"", expected,
                   excerpt(json_text(job, node)).text);
    if (node->kind == JSON_NUMBER)
        job_refuse(job, NULL, "expected %s, not %.9g", expected, node->number);
    if (node->kind == JSON_BOOL)
        job_refuse(job, NULL, "expected %s, not %s", expected, node->truth ? "true" : "false");
    bool points = node->kind == JSON_NUMBERS && node->numbers.group;
    job_refuse(job, NULL, "expected %s, not %s", expected,
               points ? "a list of points" : KINDS[node->kind]);
}

// ---- Punctuation

static inline const char *skip_space(const char *at, const char *end) {
    while (at < end && *at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

// Moves past white space, and then past `c` and more space if it is next.
static inline bool take(const char **at, const char *end, char c) {
    *at = skip_space(*at, end);
    if (*at == end || **at != c)
        return false;
    *at = skip_space(*at + 1, end);
    return true;
}

static bool take_word(struct parser *parser, const char *word) {
    size_t length = strlen(word);
    if ((size_t)(parser->end - parser->at) < length || memcmp(parser->at, word, length) != 0)
        return false;
    parser->at += length;
    return true;
}

// ---- Lists of numbers

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// Reads `1, 2, 3]`. Returns the count, or 0 for anything else.
static inline size_t read_row(const char **at, const char *end, double *values) {
    const char *next = *at;
    size_t count = 0;
    do {
        for (; end - next > 2 && next[1] == ',' && is_digit(next[0]) && is_digit(next[2]);
             next += 2)
            values[count++] = *next - '0'; // as a map's cells are
        if (!(next = scan_number(next, end, &values[count++])))
            return 0;
    } while (take(&next, end, ','));
    *at = next;
    return take(at, end, ']') ? count : 0;
}

// Reads `"x": 1, "y": 2}`, and likewise.
static size_t read_point(const char **at, const char *end, double *values) {
    size_t count = 0;
    do {
        if (count == 4 || end - *at < 3 || memcmp(*at, (char[]){'"', "xyzw"[count], '"'}, 3) != 0)
            return 0;
        *at += 3;
        if (!take(at, end, ':') || !(*at = scan_number(*at, end, &values[count++])))
            return 0;
    } while (take(at, end, ','));
    return count > 1 && take(at, end, '}') ? count : 0;
}

// Reads the rest of a list. False, with nothing taken, unless it is numbers in one pattern.
static bool read_numbers(struct parser *parser, struct json_numbers *numbers) {
    const char *at = parser->at, *end = parser->end;
    if (!parser->free_values)
        parser->free_values = NEW(parser->job, double, (size_t)(end - at) / 2 + 1);
    double *values = parser->free_values;
    *numbers = (struct json_numbers){values, .named = at < end && *at == '{'};
    if (at < end && *at != '[' && *at != '{') {
        if (!(numbers->count = read_row(&at, end, values)))
            return false;
    } else {
        do {
            if (!take(&at, end, numbers->named ? '{' : '['))
                return false;
            size_t count = numbers->named ? read_point(&at, end, values + numbers->count)
                                          : read_row(&at, end, values + numbers->count);
            if (!count || (numbers->group && count != numbers->group))
                return false;
            numbers->group = (uint32_t)count;
            numbers->count += count;
        } while (take(&at, end, ','));
        if (parser->depth == MESHD_MAX_DEPTH || !take(&at, end, ']'))
            return false;
    }
    parser->free_values += numbers->count;
    parser->at = at;
    return true;
}

// ---- Strings

// Sets `escaped` if there is a backslash on the way.
static const char *closing_quote(const struct parser *parser, bool *escaped) {
    for (const char *at = parser->at + 1, *quote = parser->at;; *escaped = true) {
        if (quote < at && !(quote = memchr(at, '"', (size_t)(parser->end - at))))
            unreadable(parser, parser->at, "this string has no closing quote");
        const char *escape = memchr(at, '\\', (size_t)(quote - at));
        if (!escape)
            return quote;
        if (escape[1] == 'u' && starts_with(escape, quote, "\\u0000"))
            unreadable(parser, escape, "text cannot hold \\u0000");
        at = escape + 2;
    }
}

// Returns the length of what it puts at `free_text`.
static size_t unescape(const struct parser *parser, const char *quote) {
    const char *stop = parser->at;
    cJSON *string = cJSON_ParseWithLengthOpts(stop, (size_t)(quote + 1 - stop), &stop, false);
    if (!string)
        unreadable(parser, stop, "JSON has no such escape; write a backslash as \\\\");
    size_t length = (size_t)(stpcpy(parser->free_text, string->valuestring) - parser->free_text);
    cJSON_Delete(string);
    return length;
}

// Reads the string whose quote is next. If it is longer than `longest_copied`, it may be left in
// the text.
static const char *read_string(struct parser *parser, size_t longest_copied, size_t *size) {
    const char *start = parser->at + 1;
    char *copy = parser->free_text;
    size_t length = 0, left = (size_t)(parser->end - start);
    // Names and words end before a call to memchr would pay.
    for (size_t most = smaller(left, SHORT_STRING);
         length < most && start[length] != '"' && start[length] != '\\'; length++)
        copy[length] = start[length];
    const char *quote = start + length;
    if (length == left || *quote != '"') {
        bool escaped = false;
        quote = closing_quote(parser, &escaped);
        length = escaped ? unescape(parser, quote) : (size_t)(quote - start);
        if (!escaped && length > longest_copied) {
            parser->at = quote + 1;
            *size = length;
            return start;
        }
        if (!escaped)
            memcpy(copy, start, length);
    }
    copy[length] = '\0';
    parser->free_text += length + 1;
    parser->at = quote + 1;
    *size = length;
    return copy;
}

static const char *read_name(struct parser *parser) {
    if (parser->at == parser->end || *parser->at != '"')
        unexpected(parser, "expected a name, in double quotes");
    const char *name = read_string(parser, SIZE_MAX, &(size_t){0});
    if (!take(&parser->at, parser->end, ':'))
        unexpected(parser, "expected a colon after the name");
    return name;
}

// ---- Values

static struct json *new_node(struct parser *parser) {
    if (parser->free_nodes == parser->nodes_end) {
        job_limit(parser->job, (double)parser->node_count + 1, MOST_NODES,
                  "separate JSON values or more",
                  "write bulk data as a flat list of plain numbers, or as base64");
        size_t count =
            smaller(FEWEST_NODES_AT_ONCE + parser->node_count, MOST_NODES - parser->node_count);
        parser->free_nodes = NEW(parser->job, struct json, count);
        parser->nodes_end = parser->free_nodes + count;
        parser->node_count += count;
    }
    *parser->free_nodes = (struct json){JSON_NULL};
    return parser->free_nodes++;
}

static struct json *read_value(struct parser *parser);

// Reads the rest of a list or an object.
static void read_items(struct parser *parser, struct json *parent) {
    bool named = parent->kind == JSON_OBJECT;
    char closing = named ? '}' : ']';
    struct json **last = &parent->first;
    parent->first = NULL;
    for (parent->count = 0; !take(&parser->at, parser->end, closing); parent->count++) {
        const char *comma = parser->at;
        if (parent->count && !take(&parser->at, parser->end, ','))
            unexpected(parser, named ? "expected a comma or }" : "expected a comma or ]");
        if (parser->at < parser->end && *parser->at == closing)
            unreadable(parser, comma, "JSON allows no comma after the last item; remove it");
        const char *name = named ? read_name(parser) : NULL;
        *last = read_value(parser);
        (*last)->name = name;
        last = &(*last)->next;
    }
}

static struct json *read_value(struct parser *parser) {
    struct json *node = new_node(parser);
    const char *start = parser->at, *end = parser->end, *after;
    if (start < end && *start == '"') {
        node->kind = JSON_STRING;
        node->data = read_string(parser, LONGEST_COPIED_STRING, &node->size);
    } else if (start < end && (*start == '[' || *start == '{')) {
        if (++parser->depth > MESHD_MAX_DEPTH)
            unreadable(parser, start, "lists and objects may nest at most 64 deep");
        parser->at = skip_space(start + 1, end);
        node->kind = *start == '{'                          ? JSON_OBJECT
                     : read_numbers(parser, &node->numbers) ? JSON_NUMBERS
                                                            : JSON_LIST;
        if (node->kind != JSON_NUMBERS)
            read_items(parser, node);
        parser->depth--;
    } else if ((after = scan_number(start, end, &node->number))) {
        node->kind = JSON_NUMBER;
        parser->at = after;
    } else if (take_word(parser, "true") || take_word(parser, "false")) {
        node->kind = JSON_BOOL;
        node->truth = *start == 't';
    } else if (!take_word(parser, "null")) {
        unexpected(parser, "expected a JSON value; words need double quotes, numbers start with a "
                           "digit, and true, false and null are lower case");
    }
    return node;
}

static void check_encoding(const struct parser *parser) {
    const char *at = parser->at, *end = parser->end;
    size_t size = (size_t)(end - at), valid = utf8_prefix(at, size);
    const char *nul = memchr(at, '\0', size);
    if (size && *at == '{' && valid == size && !nul)
        return;
    if (other_format(at, end))
        unreadable(parser, at, other_format(at, end));
    if (valid < size)
        unreadable(parser, at + valid, "this byte is not UTF-8; save or send the text as UTF-8");
    if (nul)
        unreadable(parser, nul, "JSON cannot hold a NUL byte");
}

struct json *json_parse(struct job *job, const char *text, size_t size) {
    struct parser parser = {job, .at = text, .end = text + size};
    take_word(&parser, "\xEF\xBB\xBF");
    parser.text = parser.at;
    parser.at = skip_space(parser.at, parser.end);
    check_encoding(&parser);
    parser.free_text = NEW(job, char, size);
    struct json *root = read_value(&parser);
    parser.at = skip_space(parser.at, parser.end);
    if (parser.at < parser.end)
        unexpected(&parser, "more text follows the JSON value; send one spec");
    return root;
}
