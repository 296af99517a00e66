#include "server/work/lane.h"

#include <math.h>

#define FADING (15.0 / 16)

void lane_add(lane *queue, pool_task *task, bool at_front) {
    list_append(at_front ? queue->tasks.next : &queue->tasks, &task->link);
    task->place = ++queue->count;
    queue->memory += task->memory;
}

void lane_remove(lane *queue, pool_task *task) {
    list_remove(&task->link);
    queue->memory -= task->memory;
    if (--queue->count == 0)
        queue->short_since = 0;
}

pool_task *lane_first(const lane *queue) {
    return queue->count ? CONTAINER_OF(queue->tasks.next, pool_task, link) : NULL;
}

void lane_learn(lane *queue, size_t memory, int64_t time) {
    queue->recent_memory = queue->recent_memory * FADING + (double)memory;
    queue->recent_time = queue->recent_time * FADING + (double)time;
}

int64_t lane_expected_wait(const lane *queue, size_t workers, int64_t now) {
    if (queue->count == 0)
        return 0;
    double pace = queue->recent_time / fmax(1, queue->recent_memory);
    // The first task's real wait covers what the estimates miss. It counts for less once the lane
    // is shorter than that task found it, or the lane would refuse work until it had run dry.
    const pool_task *first = lane_first(queue);
    double share = fmin(1, (double)queue->count / (double)first->place);
    return (int64_t)fmax((double)queue->memory * pace / (double)workers,
                         (double)(now - first->queued_at) * share);
}
