// `name=value` pairs become JSON, so that one decoder serves bodies, URLs and command lines.
#ifndef CORE_SPEC_FIELDS_H
#define CORE_SPEC_FIELDS_H

#include "core/spec/json.h"

// Adds the fields to `object`, in place of its members of the same name. A field named twice
// appears twice, for the decoder to refuse. The tree points into the fields.
void override_with_fields(struct job *job, struct json *object, const meshd_field *fields,
                          size_t count);

#endif
