#include "core/spec/fields.h"

#include "core/base/utf8.h"
#include "core/spec/names.h"

#include <string.h>

enum { MOST_FIELDS = 256 };

// The link to the member of that name, or else the empty link after the last.
static struct json **link_to(struct job *job, struct json *object, const char *name) {
    // No valid object comes near this, and it keeps the searches short.
    job_limit(job, (double)object->count, MOST_FIELDS, "keys in one object",
              "remove the unknown ones");
    struct json **link = &object->first;
    while (*link && !same_name((*link)->name, name))
        link = &(*link)->next;
    return link;
}

// Adds a chain of members.
static void append(struct json *object, struct json *members) {
    struct json **link = &object->first;
    while (*link)
        link = &(*link)->next;
    for (*link = members; members; members = members->next)
        object->count++;
}

// Objects of one name are merged. Returns the member that now holds the value.
static struct json *add_member(struct job *job, struct json *object, const char *name,
                               struct json *value) {
    struct json *twin = *link_to(job, object, name);
    if (json_is(twin, JSON_OBJECT) && value->kind == JSON_OBJECT) {
        append(twin, value->first);
        return twin;
    }
    value->name = name;
    append(object, value);
    return value;
}

static struct json *new_value(struct job *job, struct json value) {
    return job_copy(job, &value, 1, sizeof value);
}

// Raw cells such as 1, 1, 2 are valid UTF-8 too, but no text has such control characters.
static bool is_text(const char *value, size_t size) {
    for (const char *c = value; c < value + size; c++)
        if ((unsigned char)*c < ' ' && *c != '\t' && *c != '\n' && *c != '\r')
            return false;
    return utf8_prefix(value, size) == size;
}

static struct json *field_value(struct job *job, const meshd_field *field) {
    const char *value = field->value;
    size_t size = field->value_size;
    if (!value)
        return new_value(job, (struct json){JSON_BOOL, .truth = true});
    if (!is_text(value, size))
        return new_value(job, (struct json){JSON_BYTES, .data = value, .size = size});
    size_t mark = size >= 3 && !memcmp(value, "\xEF\xBB\xBF", 3) ? 3 : 0;
    if (size > mark && (value[mark] == '[' || value[mark] == '{'))
        return json_parse(job, value, size);
    const char *text = job_text(job, value + mark, size - mark);
    return new_value(job, (struct json){JSON_STRING, .data = text, .size = size - mark});
}

static void add_field(struct job *job, struct json *object, const meshd_field *field) {
    size_t length = strlen(field->name), depth = 0;
    if (utf8_prefix(field->name, length) < length)
        job_fail(job, MESHD_UNREADABLE, "a parameter's name is not UTF-8");
    struct path paths[MESHD_MAX_DEPTH];
    const struct path *outside = job->path;
    char *rest = job_text(job, field->name, length);
    while (rest) {
        if (depth == MESHD_MAX_DEPTH)
            job_fail(job, MESHD_UNREADABLE, "names may nest at most 64 deep");
        const char *name = strsep(&rest, ".");
        paths[depth] = (struct path){job->path, name};
        job->path = &paths[depth++];
        object = add_member(job, object, name,
                            rest ? new_value(job, (struct json){JSON_OBJECT, .first = NULL})
                                 : field_value(job, field));
    }
    job->path = outside;
}

static void remove_member(struct json *object, struct json **link) {
    *link = (*link)->next;
    object->count--;
}

static void override(struct job *job, struct json *object, struct json *overrides) {
    for (struct json **link = &overrides->first; *link;) {
        struct json **twin = link_to(job, object, (*link)->name);
        if (json_is(*twin, JSON_OBJECT) && (*link)->kind == JSON_OBJECT) {
            override(job, *twin, *link);
            remove_member(overrides, link);
            continue;
        }
        if (*twin)
            remove_member(object, twin);
        link = &(*link)->next;
    }
    append(object, overrides->first);
}

void override_with_fields(struct job *job, struct json *object, const meshd_field *fields,
                          size_t count) {
    job_limit(job, (double)count, MOST_FIELDS, "name=value pairs", "send the spec as JSON");
    struct json overrides = {JSON_OBJECT, .first = NULL};
    for (size_t i = 0; i < count; i++)
        add_field(job, &overrides, &fields[i]);
    override(job, object, &overrides);
}
