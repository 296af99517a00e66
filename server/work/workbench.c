#include "server/work/workbench.h"

#include <sys/param.h>

#include "server/base/clock.h"

static bool task_is_cancelled(void *user) {
    workbench *bench = user;
    pool_task *task = bench->task;
    if (!task->cancelled)
        return false;
    if (task->cancelled(task))
        return true;
    if (bench->time_allowed && clock_has_passed(bench->give_up_at))
        bench->overran = true;
    return bench->overran;
}

bool workbench_open(workbench *bench, meshd_settings settings, meshd_error *error) {
    bench->extra = (charge){bench->plan ? &bench->plan->shared : NULL, FOR_JOBS};
    settings.user = bench;
    settings.cancelled = task_is_cancelled;
    bench->workspace = meshd_workspace_new(&settings, error);
    return bench->workspace != NULL;
}

void workbench_close(workbench *bench) {
    meshd_workspace_free(bench->workspace);
}

static bool shrink_workspace(workbench *bench, size_t bytes) {
    size_t room = bench->own + bench->extra.bytes - bench->set_aside;
    return bytes < room && meshd_workspace_limit(bench->workspace, room - bytes);
}

bool workbench_run(workbench *bench, pool_task *task, int64_t now) {
    bench->task = task;
    bench->give_up_at = now + bench->time_allowed;
    bench->set_aside = 0;
    bench->overran = false;
    shrink_workspace(bench, 0);
    bool is_typical = task->run(task, bench);
    bench->peak = MAX(bench->peak, meshd_workspace_peak(bench->workspace));
    meshd_workspace_reset(bench->workspace);
    charge_set(&bench->extra, 0);
    return is_typical;
}

bool workbench_set_aside(workbench *bench, size_t bytes) {
    bool fits = shrink_workspace(bench, bytes);
    bench->set_aside += fits ? bytes : 0;
    return fits;
}

bool workbench_claim(workbench *bench, charge *kept, size_t bytes) {
    if (charge_try(kept, bytes))
        return true;
    if (bytes > bench->extra.bytes || !shrink_workspace(bench, bytes))
        return charge_raise(kept, bytes);
    charge_set(kept, bytes);
    charge_set(&bench->extra, bench->extra.bytes - bytes);
    return true;
}
