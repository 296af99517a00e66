#include "server/work/pool.h"

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "server/base/clock.h"

// A worker that waits for something that nobody announces, such as free memory, looks this often.
#define RECHECK (2 * MILLISECOND)
// Then a task that lacks memory starts with what there is, unless a running one will give some
// back.
#define MEMORY_PATIENCE SECOND
// Small tasks count as moving for this long after an ordinary worker has taken one.
#define SMALL_TASK_TIME (20 * MILLISECOND)
// A worker that has used more than MOST_IDLE_MEMORY gives it back after this long without work.
#define COOLING_TIME (2 * SECOND)
enum { MOST_IDLE_MEMORY = 32 << 20 };

typedef struct worker {
    pool *owner;
    bool is_express;
    pthread_t thread;
    pthread_cond_t woken;
    list idle_link;
    workbench bench;
    lane_name lane;     // of its task
    int64_t started_at; // 0 between tasks
} worker;

// A parallel_for under way.
typedef struct loan {
    list link;
    meshd_task *task;
    void *data;
    size_t count, started, finished;
    pthread_cond_t all_finished;
} loan;

struct pool {
    pthread_mutex_t lock;
    pool_settings settings;
    lane lanes[LANE_COUNT];
    list loans, idle, idle_express;
    size_t busy, busy_express;
    uint64_t retries;
    bool stopping;
    size_t thread_count;
    worker workers[]; // the ordinary ones first
};

// Wakes the worker that slept last, whose memory is the warmest.
static bool wake_one(list *idle) {
    if (list_is_empty(idle))
        return false;
    worker *sleeper = CONTAINER_OF(idle->previous, worker, idle_link);
    list_remove(&sleeper->idle_link);
    pthread_cond_signal(&sleeper->woken);
    return true;
}

static void wake_for(pool *self, lane_name name) {
    if (!wake_one(&self->idle) && name == LANE_SMALL)
        wake_one(&self->idle_express);
}

// ---- Lending threads

// These two are called and return with the lock held.
static void run_share(pool *self, loan *work) {
    size_t index = work->started++;
    if (work->started == work->count)
        list_remove(&work->link);
    pthread_mutex_unlock(&self->lock);
    work->task(work->data, index);
    pthread_mutex_lock(&self->lock);
    if (++work->finished == work->count)
        pthread_cond_signal(&work->all_finished);
}

static void help(worker *runner) {
    pool *self = runner->owner;
    runner->lane = LANE_LARGE;
    runner->started_at = clock_now();
    run_share(self, CONTAINER_OF(self->loans.next, loan, link));
    runner->started_at = 0;
}

void pool_parallel_for(pool *self, size_t count, meshd_task *task, void *data) {
    if (count == 0)
        return;
    loan work = {.task = task, .data = data, .count = count};
    pthread_cond_init(&work.all_finished, NULL);
    pthread_mutex_lock(&self->lock);
    list_append(&self->loans, &work.link);
    for (size_t i = 1; i < count; i++)
        wake_one(&self->idle);
    while (work.started < count)
        run_share(self, &work);
    while (work.finished < count)
        pthread_cond_wait(&work.all_finished, &self->lock);
    pthread_mutex_unlock(&self->lock);
    pthread_cond_destroy(&work.all_finished);
}

static void lend_workers(void *user, size_t count, meshd_task *task, void *data) {
    pool_parallel_for(CONTAINER_OF(user, worker, bench)->owner, count, task, data);
}

// ---- Running tasks

// Whether an ordinary worker is free, or has lately taken a small task. Express workers stand by
// meanwhile, so that no more threads than --workers compete for the CPUs.
static bool small_tasks_are_moving(const pool *self) {
    int64_t lately = clock_now() - SMALL_TASK_TIME;
    for (const worker *other = self->workers; other < self->workers + self->settings.workers;
         other++)
        if (!other->started_at || (other->lane == LANE_SMALL && other->started_at > lately))
            return true;
    return false;
}

// What a worker has to reclaim or wait for.
typedef struct shortage {
    size_t bytes;
    bool is_last_resort;
} shortage;

static bool grant_memory(worker *runner, lane *queue, shortage *lack) {
    pool *self = runner->owner;
    workbench *bench = &runner->bench;
    size_t memory = lane_first(queue)->memory, wanted = memory - MIN(memory, bench->own);
    bench->is_short = !charge_try(&bench->extra, wanted);
    if (!bench->is_short) {
        queue->short_since = 0;
        return true;
    }
    int64_t now = clock_now();
    if (!queue->short_since)
        queue->short_since = now;
    bool waiting_is_futile = self->settings.memory->shared.by_use[FOR_JOBS] == 0;
    if (!lack->bytes)
        *lack = (shortage){wanted, waiting_is_futile};
    return waiting_is_futile && now - queue->short_since > MEMORY_PATIENCE &&
           charge_try(&bench->extra, charge_room(&bench->extra, wanted));
}

// Within a lane nothing overtakes, so that a task that needs much memory gets it in the end.
static pool_task *take_task(worker *runner, shortage *lack) {
    lane *lanes = runner->owner->lanes;
    pool_task *firsts[] = {lane_first(&lanes[LANE_SMALL]),
                           runner->is_express ? NULL : lane_first(&lanes[LANE_LARGE])};
    size_t oldest = firsts[0] && firsts[1] && firsts[1]->queued_at < firsts[0]->queued_at;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        pool_task *task = firsts[i ^ oldest];
        if (task && grant_memory(runner, &lanes[task->lane], lack)) {
            lane_remove(&lanes[task->lane], task);
            return task;
        }
    }
    return NULL;
}

// These two are called and return with the lock held.
static void run_task(worker *runner, pool_task *task) {
    pool *self = runner->owner;
    size_t *busy = runner->is_express ? &self->busy_express : &self->busy, memory = task->memory;
    lane *queue = &self->lanes[task->lane];
    ++*busy;
    runner->lane = task->lane;
    int64_t now = runner->started_at = clock_now();
    // This worker may have been woken for another task than the one that it took.
    for (lane_name name = 0; name < LANE_COUNT; name++)
        if (self->lanes[name].count)
            wake_for(self, name);
    pthread_mutex_unlock(&self->lock);
    bool is_typical = workbench_run(&runner->bench, task, now);
    pthread_mutex_lock(&self->lock);
    if (is_typical)
        lane_learn(queue, memory, clock_now() - runner->started_at);
    runner->started_at = 0;
    --*busy;
}

static bool reclaim_memory(worker *runner, shortage lack) {
    pthread_mutex_unlock(&runner->owner->lock);
    bool freed = charge_make_room(&runner->bench.extra, lack.bytes, lack.is_last_resort);
    // Small bodies are freed into the heap, which the task's mappings cannot reuse.
    if (freed)
        malloc_trim(0);
    pthread_mutex_lock(&runner->owner->lock);
    return freed;
}

// False if nobody woke it in time.
static bool sleep_for(worker *runner, int64_t time) {
    int64_t until = clock_now() + time;
    return pthread_cond_clockwait(&runner->woken, &runner->owner->lock, CLOCK_MONOTONIC,
                                  &(struct timespec){until / SECOND, until % SECOND}) == 0;
}

static void cool_down(worker *runner) {
    pthread_mutex_unlock(&runner->owner->lock);
    meshd_workspace_cool(runner->bench.workspace);
    runner->bench.peak = 0;
    pthread_mutex_lock(&runner->owner->lock);
}

static void sleep_until_woken(worker *runner, bool lacks_memory) {
    pool *self = runner->owner;
    bool is_unused = false;
    list_append(runner->is_express ? &self->idle_express : &self->idle, &runner->idle_link);
    if (lacks_memory)
        sleep_for(runner, RECHECK);
    else if (runner->bench.peak > MOST_IDLE_MEMORY)
        is_unused = !sleep_for(runner, COOLING_TIME);
    else
        pthread_cond_wait(&runner->woken, &self->lock);
    list_remove(&runner->idle_link);
    if (is_unused)
        cool_down(runner);
}

static bool has_work(const pool *self) {
    return self->busy || self->busy_express || self->lanes[LANE_SMALL].count ||
           self->lanes[LANE_LARGE].count;
}

static void *work_until_stopped(void *argument) {
    worker *runner = argument;
    pool *self = runner->owner;
    pthread_setname_np(pthread_self(), runner->is_express ? "meshd-express" : "meshd-worker");
    pthread_mutex_lock(&self->lock);
    while (!self->stopping || has_work(self)) {
        if (runner->is_express && self->lanes[LANE_SMALL].count && small_tasks_are_moving(self)) {
            sleep_for(runner, RECHECK);
            continue;
        }
        shortage lack = {0};
        pool_task *task = take_task(runner, &lack);
        if (task)
            run_task(runner, task);
        else if (!runner->is_express && !list_is_empty(&self->loans))
            help(runner);
        else if (!lack.bytes || !reclaim_memory(runner, lack))
            sleep_until_woken(runner, lack.bytes);
    }
    wake_for(self, LANE_SMALL); // each worker that leaves tells the next
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

// ---- Start and end

static bool start_worker(pool *self, worker *runner, bool is_express, meshd_error *error) {
    memory_plan *memory = self->settings.memory;
    *runner = (worker){.owner = self,
                       .is_express = is_express,
                       .woken = PTHREAD_COND_INITIALIZER,
                       .bench = {.plan = memory,
                                 .own = memory ? memory->own : 0,
                                 .time_allowed = is_express ? self->settings.express_time : 0,
                                 .retry_lane = LANE_LARGE}};
    meshd_settings settings = {.parallel_for = lend_workers,
                               .threads = is_express ? 1 : self->settings.workers,
                               .kernels = self->settings.kernels,
                               .warm_memory = memory ? memory->warm : 0};
    if (!workbench_open(&runner->bench, settings, error))
        return false;
    if (pthread_create(&runner->thread, NULL, work_until_stopped, runner) == 0)
        return true;
    workbench_close(&runner->bench);
    *error = (meshd_error){MESHD_NO_MEMORY, "Cannot start a worker thread."};
    return false;
}

pool *pool_new(const pool_settings *settings, meshd_error *error) {
    size_t threads = settings->workers + settings->express_workers;
    pool *self = calloc(1, sizeof *self + threads * sizeof(worker));
    if (!self) {
        *error = (meshd_error){MESHD_NO_MEMORY, "Out of memory."};
        return NULL;
    }
    pthread_mutex_init(&self->lock, NULL);
    self->settings = *settings;
    for (lane_name name = 0; name < LANE_COUNT; name++)
        list_init(&self->lanes[name].tasks);
    list_init(&self->loans);
    list_init(&self->idle);
    list_init(&self->idle_express);
    for (size_t i = 0; i < threads; self->thread_count = ++i)
        if (!start_worker(self, &self->workers[i], i >= settings->workers, error)) {
            pool_free(self);
            return NULL;
        }
    return self;
}

void pool_free(pool *self) {
    if (!self)
        return;
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    wake_for(self, LANE_SMALL);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->thread_count; i++) {
        pthread_join(self->workers[i].thread, NULL);
        workbench_close(&self->workers[i].bench);
    }
    pthread_mutex_destroy(&self->lock);
    free(self);
}

// ---- The queues

static bool has_room(const pool *self, const lane *queue, int64_t now) {
    const pool_settings *settings = &self->settings;
    return self->busy + queue->count < settings->workers + settings->queue_limit &&
           lane_expected_wait(queue, settings->workers, now) <= settings->longest_wait;
}

bool pool_submit(pool *self, pool_task *task, pool_entry entry) {
    lane *queue = &self->lanes[task->lane];
    task->queued_at = clock_now();
    pthread_mutex_lock(&self->lock);
    bool admitted = entry == POOL_FOLLOW_UP || has_room(self, queue, task->queued_at);
    if (admitted) {
        lane_add(queue, task, false);
        wake_for(self, task->lane);
    }
    pthread_mutex_unlock(&self->lock);
    return admitted;
}

bool pool_withdraw(pool *self, pool_task *task) {
    pthread_mutex_lock(&self->lock);
    bool is_queued = !list_is_empty(&task->link);
    if (is_queued)
        lane_remove(&self->lanes[task->lane], task);
    pthread_mutex_unlock(&self->lock);
    return is_queued;
}

bool pool_should_retry(const pool_task *task, const workbench *bench, problem *failure) {
    if (failure->error.status != MESHD_NO_MEMORY)
        return bench->overran;
    if (bench->is_short)
        return problem_no_memory(failure);
    size_t most = bench->plan->largest_job;
    return task->memory < most || problem_needs_too_much_memory(failure, 0, most);
}

void pool_retry(pool *self, pool_task *task, const workbench *bench) {
    pthread_mutex_lock(&self->lock);
    if (!bench->overran)
        task->memory = MIN(bench->plan->largest_job, 3 * MAX(task->memory, bench->own));
    task->lane = bench->retry_lane;
    lane_add(&self->lanes[task->lane], task, true);
    wake_for(self, task->lane);
    self->retries++;
    pthread_mutex_unlock(&self->lock);
}

pool_figures pool_measure(pool *self) {
    int64_t stuck_before = clock_now() - self->settings.stuck_after;
    pthread_mutex_lock(&self->lock);
    pool_figures figures = {
        .workers = self->settings.workers,
        .busy = self->busy + self->busy_express,
        .queued = {self->lanes[LANE_SMALL].count, self->lanes[LANE_LARGE].count},
        .queue_limit = self->settings.queue_limit,
        .retries = self->retries};
    for (size_t i = 0; i < figures.workers; i++)
        figures.stuck += self->workers[i].started_at && self->workers[i].started_at < stuck_before;
    pthread_mutex_unlock(&self->lock);
    return figures;
}
