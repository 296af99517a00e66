// Every example gives the bits recorded in golden/NAME.txt, under every kernel set.
// `test_golden NAME...` records those types afresh; raise their revision if they were released.
#include "core/request.h"
#include "tests/support/core.h"

#include <stdio.h>
#include <string.h>

enum { FILE_SIZE = 2048 };

static char **names_to_record;
static int recorded;

// One line for each example: its digest as it is, and with positions alone.
static void describe(const struct descriptor *type, const char *kernels, char *text) {
    meshd_workspace *workspace = good_workspace(&(meshd_settings){.kernels = kernels});
    text += sprintf(text, "revision %u\n", type->revision);
    for (const char *const *example = type->examples; *example; example++) {
        for (int bare = 0; bare < 2; bare++) {
            meshd_spec *spec = good_spec(*example, bare ? "output.attributes=position" : NULL);
            text += sprintf(text, "%s%c", result_digest(good_result(workspace, spec)).text,
                            bare ? '\n' : ' ');
            meshd_workspace_reset(workspace);
            meshd_spec_free(spec);
        }
    }
    meshd_workspace_free(workspace);
}

static void check_type(const struct descriptor *type) {
    char path[128], golden[FILE_SIZE] = "", actual[FILE_SIZE];
    snprintf(path, sizeof path, "tests/contract/golden/%s.txt", type->name);
    bool record = false;
    for (char **name = names_to_record; *name; name++)
        record = record || !strcmp(*name, type->name);
    if (*names_to_record && !record)
        return;
    FILE *file = fopen(path, record ? "w" : "r");
    if (!file)
        fail_msg("cannot open %s; from the root, `test_golden %s` records it", path, type->name);
    if (record) {
        recorded++;
        describe(type, "baseline", golden);
        fputs(golden, file);
    } else {
        assert_true(fread(golden, 1, sizeof golden - 1, file) > 0);
    }
    fclose(file);
    for (size_t set = 0; meshd_kernel_set(set); set++) {
        describe(type, meshd_kernel_set(set), actual);
        if (strcmp(actual, golden) != 0)
            fail_msg("%s under %s gives\n%sin place of\n%s", type->name, meshd_kernel_set(set),
                     actual, golden);
    }
}

static void check_family(const struct family *family) {
    for (const struct descriptor *const *type = family->members; *type; type++)
        check_type(*type);
}

static void generators_give_their_golden_bits(void **state) {
    (void)state;
    check_family(&GENERATORS);
}

static void modifiers_give_their_golden_bits(void **state) {
    (void)state;
    check_family(MODIFIER_TABLE.rows[0].family);
}

int main(int argc, char **argv) {
    names_to_record = argv + 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(generators_give_their_golden_bits),
                                       cmocka_unit_test(modifiers_give_their_golden_bits)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (!failures && recorded < argc - 1) {
        fputs("test_golden: a name is in no registry, or this program is older than it\n", stderr);
        return 1;
    }
    return failures;
}
