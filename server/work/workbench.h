// Where a task runs: a workspace, a grant of memory that it cannot pass, and perhaps a time limit.
#ifndef SERVER_WORK_WORKBENCH_H
#define SERVER_WORK_WORKBENCH_H

#include "core/meshd.h"
#include "server/base/list.h"
#include "server/work/memory_plan.h"

typedef enum lane_name { LANE_SMALL, LANE_LARGE, LANE_COUNT } lane_name;

typedef struct workbench workbench;

typedef struct pool_task {
    // May free the task. True if it ran to its end, so that its time says something of its like.
    bool (*run)(struct pool_task *task, workbench *bench);
    // Optional. Polled from any thread while `run` is inside the core.
    bool (*cancelled)(struct pool_task *task);
    lane_name lane;
    size_t memory; // an estimate, which also stands for its time

    int64_t queued_at;
    size_t place; // its lane's length once it had joined
    list link;
} pool_task;

// Starts zeroed, with the first group filled in.
struct workbench {
    memory_plan *plan;
    size_t own;           // the memory that each task has without asking
    int64_t time_allowed; // after which a task that can be cancelled has to move; 0 for no limit
    lane_name retry_lane; // where it then goes, or if it outgrows its memory

    meshd_workspace *workspace;
    pool_task *task;
    int64_t give_up_at;
    charge extra; // the grant, beyond `own`
    size_t set_aside;
    size_t peak;         // of all tasks since the workspace was cooled
    bool is_short;       // the task got less than it asked for
    atomic_bool overran; // it was cancelled for passing `time_allowed`
};

// The bench becomes the settings' `user`.
bool workbench_open(workbench *bench, meshd_settings settings, meshd_error *error);
void workbench_close(workbench *bench);

// Returns what the task's `run` does. `extra` is charged before, and given back.
bool workbench_run(workbench *bench, pool_task *task, int64_t now);

// Keeps part of the grant for what the task allocates outside the workspace and frees again.
bool workbench_set_aside(workbench *bench, size_t bytes);
// Charges memory that outlives the task, out of the grant if the budget has no other room.
bool workbench_claim(workbench *bench, charge *kept, size_t bytes);

#endif
