// A shape is a generator, its modifiers and `double_sided`: a whole spec but for its output.
#ifndef CORE_GENERATORS_SHAPE_H
#define CORE_GENERATORS_SHAPE_H

#include "core/spec/table.h"

struct shape {
    struct typed generator;
    struct array modifiers; // of struct typed
    bool double_sided;
};

extern const struct family GENERATORS;
extern const struct table MODIFIER_TABLE;

// The first rows of the table of any struct that starts with a shape.
#define SHAPE_ROWS                                                                                 \
    {.name = "type", .kind = PARAM_TYPE, .family = &GENERATORS, .help = "What to make."},          \
        {PARAM(shape, modifiers, LIST), .table = &MODIFIER_TABLE, .max = 64,                       \
         .help = "Changes to the shape, applied in order."},                                       \
    {                                                                                              \
        PARAM(shape, double_sided, BOOL),                                                          \
            .help = "Adds back faces with vertices of their own, after the modifiers."             \
    }

struct cost shape_cost(const struct shape *shape);
// Takes the cost's present counts into its peaks and its work.
void count_step(struct cost *cost);
void limit_cost(struct job *job, const struct cost *cost, double limit);
// For steps after a type that is counted as it builds: the counts of all that a result shows, and
// a check of the counts that the next step would make of them.
struct cost real_cost(struct job *job, const meshd_result *result);
void limit_step(struct job *job, struct cost cost);

// All but `double_sided`. The meshes may lack colours and ids, have no tangents, and their bounds
// are not yet set.
void shape_build_front(struct job *job, const struct shape *shape, unsigned attributes,
                       meshd_result *result);

#endif
