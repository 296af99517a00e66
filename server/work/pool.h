// Worker threads behind two bounded queues. Ordinary workers take the oldest task of either, and
// idle ones help busy ones. Express workers take small tasks that would otherwise wait for a long
// one to end. A task starts only once its memory is granted.
#ifndef SERVER_WORK_POOL_H
#define SERVER_WORK_POOL_H

#include "api/problem.h"
#include "server/work/lane.h"

typedef struct pool pool;

// A pool that only lends its threads needs just `workers` and `kernels`.
typedef struct pool_settings {
    size_t workers, express_workers;
    const char *kernels;
    memory_plan *memory;
    size_t queue_limit;   // for each lane
    int64_t longest_wait; // new work that would queue for longer is refused
    int64_t express_time; // after which a task that can be cancelled leaves an express worker
    int64_t stuck_after;  // no task takes this long
} pool_settings;

typedef enum pool_entry {
    POOL_NEW,       // if there is room
    POOL_FOLLOW_UP, // for more of some work that was let in: never refused
} pool_entry;

typedef struct pool_figures {
    size_t workers, stuck; // ordinary ones
    size_t busy, queued[LANE_COUNT], queue_limit;
    uint64_t retries;
} pool_figures;

pool *pool_new(const pool_settings *settings, meshd_error *error);
// Runs what is still queued first.
void pool_free(pool *self);

bool pool_submit(pool *self, pool_task *task, pool_entry entry);
// Takes back a submitted task. False if it has started.
bool pool_withdraw(pool *self, pool_task *task);

// For a running task that has failed: whether a second try could end better, because it outgrew
// its memory or its time on this bench. If no grant would do, `failure` comes to say so.
bool pool_should_retry(const pool_task *task, const workbench *bench, problem *failure);
// Puts it at the front of the bench's retry lane, with more memory if it lacked that. It may run at
// once.
void pool_retry(pool *self, pool_task *task, const workbench *bench);

// meshd_settings.parallel_for: the caller takes part, and waits only for calls under way.
void pool_parallel_for(pool *self, size_t count, meshd_task *task, void *data);

pool_figures pool_measure(pool *self);

#endif
