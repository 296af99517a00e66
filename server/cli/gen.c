// `meshd gen`: one spec to a file, on all threads, or many to a folder, one on each thread.
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/files.h"
#include "server/cli/recipe.h"
#include "server/work/pool.h"

enum { BAR_WIDTH = 30 };

static const int STOPPING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct bakery {
    const config *settings;
    recipe fields;
    char **specs;
    size_t count;
    bool to_folder;
    pool *helpers;
    atomic_size_t next, done, written;
} bakery;

// Stopping signals stay blocked while threads work, so that none of them leaves a draft behind.
static bool is_interrupted(void *unused) {
    (void)unused;
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < sizeof STOPPING_SIGNALS / sizeof *STOPPING_SIGNALS; i++)
        if (sigismember(&pending, STOPPING_SIGNALS[i]))
            return true;
    return false;
}

static void share_out(void *helpers, size_t count, meshd_task *task, void *data) {
    pool_parallel_for(helpers, count, task, data);
}

static int stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    return (int)(dot ? (size_t)(dot - name) : strlen(name));
}

static bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool bake(const bakery *self, meshd_workspace *workspace, const char *source) {
    char label[PATH_MAX] = "", in_folder[PATH_MAX];
    if (self->to_folder)
        snprintf(label, sizeof label, "%s: ", source);
    meshd_spec *spec = recipe_parse(&self->fields, source, label);
    if (!spec)
        return false;
    const char *path = self->settings->output, *name = basename(source);
    if (self->to_folder) {
        snprintf(in_folder, sizeof in_folder, "%s%s%.*s.%s", path,
                 path[strlen(path) - 1] == '/' ? "" : "/", stem_length(name), name,
                 meshd_spec_describe(spec)->format);
        path = in_folder;
    }
    meshd_error error;
    const meshd_result *result = meshd_build(workspace, spec, &error);
    const meshd_bytes *bytes = result ? meshd_encode(workspace, spec, result, &error) : NULL;
    bool ok = !bytes ? log_failure("%s%s", label, error.detail)
              : same_file(source, path)
                  ? log_failure("%s is the spec itself; write elsewhere", path)
                  : file_write(path, bytes);
    meshd_workspace_reset(workspace);
    meshd_spec_free(spec);
    return ok;
}

// The cursor goes back to the line's start, so that a message or the next bar covers this one.
static void show_progress(size_t done, size_t count) {
    char bar[BAR_WIDTH + 1] = "";
    memset(memset(bar, ' ', BAR_WIDTH), '#', BAR_WIDTH * done / count);
    fprintf(stderr, "[%s] %zu/%zu%c", bar, done, count, done < count ? '\r' : '\n');
}

static void bake_some(void *data, size_t thread) {
    (void)thread;
    bakery *self = data;
    bool alone = self->count == 1;
    meshd_settings sharing = {.user = self->helpers,
                              .cancelled = is_interrupted,
                              .parallel_for = share_out,
                              .threads = alone ? self->settings->workers : 1,
                              .kernels = self->settings->kernels};
    meshd_error error;
    meshd_workspace *workspace = meshd_workspace_new(&sharing, &error);
    if (!workspace)
        log_message(LOG_ERROR, "%s", error.detail);
    for (size_t i; workspace && !is_interrupted(NULL) && (i = self->next++) < self->count;) {
        self->written += bake(self, workspace, self->specs[i]);
        if (!alone && isatty(STDERR_FILENO))
            show_progress(atomic_fetch_add(&self->done, 1) + 1, self->count);
    }
    meshd_workspace_free(workspace);
}

static bool bake_all(bakery *self) {
    sigset_t stopping, before;
    sigemptyset(&stopping);
    for (size_t i = 0; i < sizeof STOPPING_SIGNALS / sizeof *STOPPING_SIGNALS; i++)
        sigaddset(&stopping, STOPPING_SIGNALS[i]);
    pthread_sigmask(SIG_BLOCK, &stopping, &before);
    size_t workers = self->settings->workers;
    meshd_error error;
    self->helpers = pool_new(
        &(pool_settings){.workers = workers - 1, .kernels = self->settings->kernels}, &error);
    if (self->count == 1) // it may wait on a terminal or a pipe, and only this thread writes
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!self->helpers)
        log_message(LOG_ERROR, "%s", error.detail);
    else if (self->count == 1)
        bake_some(self, 0);
    else
        pool_parallel_for(self->helpers, MIN(workers, self->count), bake_some, self);
    pool_free(self->helpers);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return self->written == self->count;
}

static int compare_stems(const void *left, const void *right) {
    const char *a = basename(*(char *const *)left), *b = basename(*(char *const *)right);
    int lengths = stem_length(a) - stem_length(b);
    return lengths ? lengths : strncmp(a, b, (size_t)stem_length(a));
}

static bool check_usage(bakery *self, char **assignments, size_t count) {
    const char *output = self->settings->output;
    if (!output)
        return log_failure("name a file with -o FILE, or use -o - for standard output");
    struct stat status;
    self->to_folder = (*output && output[strlen(output) - 1] == '/') ||
                      (stat(output, &status) == 0 && S_ISDIR(status.st_mode));
    for (size_t i = 0; i < count; i++)
        if (!strchr(assignments[i], '='))
            return log_failure("\"%s\" is not of the form name=value", assignments[i]);
    if (self->count > 1 && !self->to_folder)
        return log_failure("\"%s\" is not of the form name=value; for several specs, end -o with /",
                           self->specs[1]);
    qsort(self->specs, self->count, sizeof *self->specs, compare_stems);
    for (size_t i = 0; i < self->count; i++) {
        if (self->to_folder && strcmp(self->specs[i], "-") == 0)
            return log_failure("a spec on standard input has no name; give -o a file");
        if (i && !compare_stems(&self->specs[i - 1], &self->specs[i]))
            return log_failure("%s and %s would be written to one file; rename one",
                               self->specs[i - 1], self->specs[i]);
    }
    return true;
}

int command_gen(const config *settings, char **arguments, size_t count) {
    bakery self = {settings, {.max_triangles = settings->max_triangles}, arguments, 1};
    while (self.count < count && !strchr(arguments[self.count], '='))
        self.count++;
    if (!check_usage(&self, arguments + self.count, count - self.count))
        return EXIT_USAGE;
    bool ok = recipe_read(&self.fields, arguments + self.count, count - self.count);
    if (ok && !self.to_folder)
        recipe_suit(&self.fields, settings->output);
    if (ok && self.to_folder && mkdir(settings->output, 0777) != 0 && errno != EEXIST)
        ok = log_failure("cannot make %s: %s", settings->output, strerror(errno));
    ok = ok && bake_all(&self);
    recipe_free(&self.fields);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
