// One contract for every generator and modifier, tried at values drawn from its own table.
// `test_contract NAME` runs one of them.
#include "core/mesh/mesh.h"
#include "core/request.h"
#include "tests/contract/subjects.h"
#include "tests/support/core.h"
#include "tests/support/soundness.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TRIANGLES = 40000, RANDOM_TRIALS = 40 };

static void require(const char *fault, const char *json) {
    if (fault)
        fail_msg("%s: %.900s", fault, json);
}

enum input {
    ORDINARY,
    FOLDING, // a change too sharp for the triangles, which its true normals then face away from
    EXTREME, // lengths at which float32 cannot keep corners apart
};

static void check_spec(struct subject *subject, const char *json, enum input input) {
    meshd_error error;
    meshd_spec *spec = try_spec(json, NULL, MAX_TRIANGLES, &error);
    struct digest first = {""};
    for (size_t set = 0; spec && meshd_kernel_set(set); set++) {
        meshd_workspace *workspace = good_workspace(&(meshd_settings){
            .kernels = meshd_kernel_set(set), .parallel_for = on_threads, .threads = 1 + set});
        const meshd_result *result = meshd_build(workspace, spec, &error);
        if (result && !set) {
            subject->built++;
            first = result_digest(result);
            require(estimate_fault(spec, result), json);
            require(structure_fault(result), json);
            const struct shape *shape = &spec->request.shape;
            unsigned promises = shape->double_sided ? 0 : shape_cost(shape).promises;
            if (input != EXTREME)
                require(surface_fault(result, promises, input == FOLDING), json);
        }
        if (strcmp(first.text, result ? result_digest(result).text : "") != 0)
            require("the kernel sets or thread counts differ", json);
        meshd_workspace_free(workspace);
    }
    if (error.status != MESHD_OK && error.status != MESHD_INVALID &&
        error.status != MESHD_OVER_LIMIT)
        require(error.detail, json);
    meshd_spec_free(spec);
}

static void check_draft(struct subject *subject, struct draft draft, enum input input) {
    char *json = cJSON_PrintUnformatted(draft.spec);
    cJSON_Delete(draft.spec);
    check_spec(subject, json, input);
    free(json);
}

static size_t count_texts(const char *const *texts) {
    size_t count = 0;
    while (texts[count])
        count++;
    return count;
}

static void check_examples(struct subject *subject) {
    const struct descriptor *type = subject->type;
    size_t count = count_texts(type->examples);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        check_spec(subject, type->examples[i], ORDINARY);
    assert_int_equal(subject->built, count);

    struct draft draft = new_draft(subject, 0);
    assert_string_equal(cJSON_GetObjectItem(draft.params, "type")->valuestring, type->name);
    for (size_t i = 0; i < type->params.row_count; i++) {
        const struct param *row = &type->params.rows[i];
        assert_non_null(row->help);
        if (!row->required && !row->bulk && row->kind <= PARAM_WORDS)
            cJSON_DeleteItemFromObject(draft.params, row->name);
    }
    check_draft(subject, draft, ORDINARY);
}

static void check_edges(struct subject *subject) {
    for (size_t i = 0; i < subject->type->params.row_count; i++) {
        const struct param *row = &subject->type->params.rows[i];
        size_t edges = row->kind == PARAM_WORD                     ? count_texts(row->words)
                       : is_number(row) || row->kind == PARAM_BOOL ? 2
                                                                   : 0;
        for (size_t edge = 0; edge < edges; edge++) {
            struct draft draft = new_draft(subject, 0);
            set_member(draft.params, row->name,
                       row->kind == PARAM_WORD   ? cJSON_CreateString(row->words[edge])
                       : row->kind == PARAM_BOOL ? cJSON_CreateBool(edge > 0)
                                                 : cJSON_CreateNumber(edge ? row->max : row->min));
            check_draft(subject, draft,
                        row->kind == PARAM_FLOAT || row->kind == PARAM_DOUBLE ? EXTREME : ORDINARY);
        }
    }
}

// Near the default, where people work.
static double random_number(const struct param *row, size_t part, uint64_t *seed) {
    double usual = row->initial[part], fraction = random_fraction(seed);
    double value = usual ? usual * (0.25 + 1.5 * fraction) : fraction - (row->min < 0 ? 0.5 : 0);
    if (is_whole(row->kind))
        value = fmax(row->min, -2) + floor(fraction * fmin(usual * 1.5 + 3, 40));
    return fmin(fmax(value, row->min), row->max);
}

static cJSON *random_value(const struct param *row, uint64_t *seed) {
    if (row->kind == PARAM_BOOL)
        return cJSON_CreateBool(random_fraction(seed) < 0.5);
    if (row->kind == PARAM_WORD)
        return cJSON_CreateString(
            row->words[(size_t)(random_fraction(seed) * (double)count_texts(row->words))]);
    double values[4] = {0};
    for (size_t part = 0; part < param_width(row); part++)
        values[part] = random_number(row, part, seed);
    return row->width > 1 ? cJSON_CreateDoubleArray(values, (int)row->width)
                          : cJSON_CreateNumber(values[0]);
}

// A whole deformation squeezed between a few rows of vertices folds a mesh over, and so does
// bending a long shape across its thin side.
static bool may_fold(const struct subject *subject, struct draft draft) {
    const cJSON *range = cJSON_GetObjectItem(draft.params, "range");
    const char *axis = cJSON_GetStringValue(cJSON_GetObjectItem(draft.params, "axis"));
    return (range && range->child->next->valuedouble - range->child->valuedouble < 0.59) ||
           (!strcmp(subject->type->name, "bend") && axis && strcmp(axis, "y") != 0);
}

static void check_random(struct subject *subject) {
    uint64_t seed = 7;
    size_t before = subject->built, examples = count_texts(subject->type->examples);
    const char *const *names = OUTPUT_TABLE.rows[2].words;
    assert_string_equal(OUTPUT_TABLE.rows[2].name, "attributes");
    for (size_t trial = 0; trial < RANDOM_TRIALS; trial++) {
        struct draft draft = new_draft(subject, trial % examples);
        for (size_t i = 0; i < subject->type->params.row_count; i++) {
            const struct param *row = &subject->type->params.rows[i];
            bool simple = is_number(row) || row->kind == PARAM_BOOL || row->kind == PARAM_WORD;
            if (simple && random_fraction(&seed) < 0.5)
                set_member(draft.params, row->name, random_value(row, &seed));
        }
        cJSON *output = cJSON_CreateObject();
        cJSON *attributes = cJSON_AddArrayToObject(output, "attributes");
        for (size_t a = 0; names[a]; a++)
            if (!a || random_fraction(&seed) < 0.6)
                cJSON_AddItemToArray(attributes, cJSON_CreateString(names[a]));
        set_member(draft.spec, "output", output);
        set_member(draft.spec, "double_sided", cJSON_CreateBool(trial % 5 == 4));
        check_draft(subject, draft, may_fold(subject, draft) ? FOLDING : ORDINARY);
    }
    assert_true(subject->built - before >= RANDOM_TRIALS / 5);
}

static bool count_down(void *polls_left) {
    return (*(size_t *)polls_left)-- == 0;
}

static meshd_status run_steps(const meshd_spec *spec, const meshd_settings *settings) {
    meshd_error error;
    meshd_workspace *workspace = good_workspace(settings);
    const meshd_result *result = meshd_build(workspace, spec, &error);
    const meshd_bytes *bytes = result ? meshd_encode(workspace, spec, result, &error) : NULL;
    assert_true((bytes != NULL) == (error.status == MESHD_OK));
    meshd_workspace_free(workspace);
    return error.status;
}

static void check_interruptions(const struct subject *subject) {
    meshd_spec *spec = good_spec(subject->type->examples[0], "output.format=bin");
    size_t polls = 0, limit = 64;
    for (meshd_status status = MESHD_CANCELLED; status != MESHD_OK; polls += 1 + polls / 8) {
        size_t left = polls;
        status = run_steps(spec, &(meshd_settings){.user = &left, .cancelled = count_down});
        assert_true(status == MESHD_CANCELLED || (status == MESHD_OK && polls));
    }
    for (meshd_status status = MESHD_NO_MEMORY; status != MESHD_OK; limit += limit / 4) {
        status = run_steps(spec, &(meshd_settings){.memory_limit = limit});
        assert_true(status == MESHD_NO_MEMORY || (status == MESHD_OK && limit > 64));
    }
    meshd_spec_free(spec);
}

static void keeps_the_contract(void **state) {
    struct subject *subject = *state;
    assert_true(subject->type->params.row_count <= MOST_ROWS);
    check_examples(subject);
    check_edges(subject);
    check_random(subject);
    check_interruptions(subject);
}

int main(int argc, char **argv) {
    return test_each_subject("contract", keeps_the_contract, argc > 1 ? argv[1] : NULL);
}
