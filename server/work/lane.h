// A queue of tasks that knows about how long it will take. Not thread-safe.
#ifndef SERVER_WORK_LANE_H
#define SERVER_WORK_LANE_H

#include "server/work/workbench.h"

// Starts zeroed, but for `tasks`.
typedef struct lane {
    list tasks;
    size_t count, memory;
    double recent_time, recent_memory; // of finished tasks, fading
    int64_t short_since;               // when its first task found no memory, or 0
} lane;

void lane_add(lane *queue, pool_task *task, bool at_front);
void lane_remove(lane *queue, pool_task *task);
// NULL if it is empty.
pool_task *lane_first(const lane *queue);

void lane_learn(lane *queue, size_t memory, int64_t time);
// How long a task that is added now may expect to wait.
int64_t lane_expected_wait(const lane *queue, size_t workers, int64_t now);

#endif
