#include "server/work/jobs.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "server/base/clock.h"
#include "server/work/key_table.h"

enum {
    TINY_WORK = 512,     // about as long as the way to a worker and back takes
    SMALL_WORK = 150000, // a few milliseconds: a terrain of 256 by 256 cells
    SMALL_MEMORY = 16 << 20,
};

struct jobs {
    pthread_mutex_t lock; // taken before the pool's
    cache *store;
    key_table open_jobs;
    jobs_figures figures;
    histogram stage_times[STAGE_COUNT];
    pool *workers;
    memory_plan *memory;
    int64_t time_limit;
};

// Makes one key's bodies, in each coding that its waiters want. It belongs to no request, so
// none can fail it for the others.
typedef struct job {
    pool_task task;
    jobs *owner;
    meshd_spec *spec;
    body *source; // a cached body to recode, in place of generating

    // Under the lock. A job is open, and in the table, exactly while it has waiters.
    key_node node;
    list waiters;
    size_t waiter_count;
    atomic_bool closed;

    // The worker's own.
    int64_t stage_start, deadline;
    bool has_run;
    timings spent;
    const meshd_result *result;
    const meshd_bytes *plain; // for each further coding, unless the format is printed
    body *made[MESHD_CODING_COUNT];
    problem failure;
} job;

static void free_job(job *work) {
    for (meshd_coding coding = 0; coding < MESHD_CODING_COUNT; coding++)
        body_release(work->made[coding]);
    body_release(work->source);
    meshd_spec_free(work->spec);
    free(work);
}

static ticket *first_waiter(job *work) {
    return work->closed ? NULL : CONTAINER_OF(work->waiters.next, ticket, link);
}

static void remove_waiter(job *work, ticket *wish) {
    list_remove(&wish->link);
    wish->job = NULL;
    if (--work->waiter_count == 0) {
        key_table_remove(&work->owner->open_jobs, &work->node);
        work->closed = true;
    }
}

// ---- On a worker

static bool job_is_cancelled(pool_task *task) {
    job *work = CONTAINER_OF(task, job, task);
    return work->closed || clock_now() > work->deadline;
}

static void end_stage(job *work, stage which) {
    int64_t now = clock_now();
    work->spent.nanoseconds[which] += now - work->stage_start;
    work->stage_start = now;
}

static const meshd_bytes *recode(job *work, meshd_workspace *workspace, meshd_coding coding) {
    meshd_error *error = &work->failure.error;
    meshd_piece stored = {work->source->data, work->source->size};
    if (!work->plain)
        work->plain =
            meshd_decompress(workspace, stored, work->source->form.coding, SIZE_MAX / 2, error);
    return work->plain ? meshd_compress(workspace, work->plain, coding, error) : NULL;
}

static const meshd_bytes *generate(job *work, meshd_workspace *workspace, meshd_coding coding) {
    meshd_error *error = &work->failure.error;
    if (!work->result)
        work->result = meshd_build(workspace, work->spec, error);
    end_stage(work, STAGE_GENERATE);
    if (!work->result)
        return NULL;
    if (meshd_spec_describe(work->spec)->printed)
        return meshd_encode_compressed(workspace, work->spec, work->result, coding, error);
    if (!work->plain)
        work->plain = meshd_encode(workspace, work->spec, work->result, error);
    end_stage(work, STAGE_ENCODE);
    return work->plain ? meshd_compress(workspace, work->plain, coding, error) : NULL;
}

static body *keep_bytes(job *work, workbench *bench, const meshd_bytes *bytes,
                        meshd_coding coding) {
    representation form = {.type = meshd_spec_describe(work->spec)->type,
                           .media_type = meshd_spec_describe(work->spec)->media_type,
                           .coding = coding};
    memcpy(form.key, work->node.key, MESHD_KEY_SIZE);
    charge memory = {&work->owner->memory->shared, FOR_BODIES};
    body *made = workbench_claim(bench, &memory, bytes->size + BODY_BOOKKEEPING_BYTES)
                     ? body_new(&form, bytes)
                     : NULL;
    charge_set(&memory, made ? body_footprint(made) : 0);
    if (made)
        made->memory = memory;
    else
        problem_no_memory(&work->failure);
    return made;
}

// NULL, with the job's failure set, if the body cannot be made.
static body *make_body(job *work, workbench *bench, meshd_coding coding) {
    const meshd_bytes *coded = (work->source ? recode : generate)(work, bench->workspace, coding);
    if (!coded) {
        if (work->failure.error.status == MESHD_CANCELLED)
            problem_timed_out(&work->failure, work->owner->time_limit);
        else
            problem_from_core(&work->failure);
        return NULL;
    }
    body *made = keep_bytes(work, bench, coded, coding);
    end_stage(work, work->source || coding != MESHD_IDENTITY ? STAGE_COMPRESS : STAGE_ENCODE);
    return made;
}

// Moves to `answered` each waiter whose body is made, or every waiter after a failure.
static void answer_waiters(job *work, list *answered) {
    for (list *link = work->waiters.next, *next; link != &work->waiters; link = next) {
        next = link->next;
        ticket *wish = CONTAINER_OF(link, ticket, link);
        if (work->made[wish->coding])
            wish->result = body_retain(work->made[wish->coding]);
        else if (work->failure.status)
            wish->failure = work->failure;
        else
            continue;
        wish->spent = work->spent;
        remove_waiter(work, wish);
        list_append(answered, &wish->link);
    }
}

// Hands out a new body, or the failure, and returns the next coding that is wanted.
static bool publish(job *work, body *made, meshd_coding *next_coding) {
    jobs *self = work->owner;
    list answered, evicted;
    list_init(&answered);
    list_init(&evicted);

    pthread_mutex_lock(&self->lock);
    if (made)
        cache_add(self->store, made, &evicted);
    answer_waiters(work, &answered);
    ticket *next = first_waiter(work);
    if (next)
        *next_coding = next->coding;
    else
        for (stage which = 0; which < STAGE_COUNT; which++)
            if (work->spent.nanoseconds[which])
                histogram_add(&self->stage_times[which], work->spent.nanoseconds[which]);
    pthread_mutex_unlock(&self->lock);

    for (list *link; (link = list_take(&answered));) {
        ticket *wish = CONTAINER_OF(link, ticket, link);
        wish->settled(wish);
    }
    body_release_all(&evicted);
    return next != NULL;
}

// False if nobody waits any more. Otherwise the job is no longer this worker's.
static bool retry(job *work, const workbench *bench) {
    jobs *self = work->owner;
    work->result = NULL;
    work->plain = NULL;
    work->failure.status = 0;
    pthread_mutex_lock(&self->lock);
    bool is_wanted = !work->closed;
    if (is_wanted)
        pool_retry(self->workers, &work->task, bench);
    pthread_mutex_unlock(&self->lock);
    return is_wanted;
}

static bool run_job(pool_task *task, workbench *bench) {
    job *work = CONTAINER_OF(task, job, task);
    jobs *self = work->owner;
    end_stage(work, STAGE_QUEUE);
    work->deadline = work->stage_start + self->time_limit;

    pthread_mutex_lock(&self->lock);
    ticket *first = first_waiter(work);
    meshd_coding coding = first ? first->coding : MESHD_IDENTITY;
    self->figures.generations += first && !work->source && !work->has_run;
    work->has_run = true;
    pthread_mutex_unlock(&self->lock);

    for (bool wanted = first != NULL; wanted;) {
        body *made = NULL; // an earlier try may have made this coding
        if (!work->made[coding])
            made = work->made[coding] = make_body(work, bench, coding);
        if (work->failure.status && pool_should_retry(task, bench, &work->failure)) {
            if (!retry(work, bench))
                free_job(work);
            return false;
        }
        wanted = publish(work, made, &coding);
    }
    bool is_typical = first && !work->failure.status && !work->source;
    free_job(work);
    return is_typical;
}

// ---- For requests

lane_name jobs_lane(const meshd_spec *spec) {
    const meshd_spec_info *info = meshd_spec_describe(spec);
    return info->work <= SMALL_WORK && info->memory <= SMALL_MEMORY ? LANE_SMALL : LANE_LARGE;
}

bool jobs_is_tiny(const meshd_spec *spec) {
    return meshd_spec_describe(spec)->work <= TINY_WORK && jobs_lane(spec) == LANE_SMALL;
}

static job *start_job(jobs *self, ticket *wish, body *source, pool_entry entry) {
    double memory = meshd_spec_describe(wish->spec)->memory;
    if (memory > (double)self->memory->largest_job) {
        problem_needs_too_much_memory(&wish->failure, memory, self->memory->largest_job);
        return NULL;
    }
    job *work = malloc(sizeof *work);
    if (!work) {
        problem_no_memory(&wish->failure);
        return NULL;
    }
    int64_t now = clock_now();
    *work = (job){.task = {.run = run_job,
                           .cancelled = job_is_cancelled,
                           .lane = jobs_lane(wish->spec),
                           .memory = (size_t)memory,
                           .queued_at = now},
                  .owner = self,
                  .spec = wish->spec,
                  .source = source,
                  .stage_start = now};
    list_init(&work->task.link);
    // The worker starts by taking the lock that the caller holds, so the rest is in time.
    if (!wish->bench && !pool_submit(self->workers, &work->task, entry)) {
        free(work);
        problem_queue_full(&wish->failure);
        return NULL;
    }
    if (source)
        body_retain(source);
    list_init(&work->waiters);
    key_table_insert(&self->open_jobs, &work->node, meshd_spec_describe(wish->spec)->key);
    wish->spec = NULL;
    return work;
}

static job *join_or_start_job(jobs *self, ticket *wish, body *source, pool_entry entry) {
    key_node *open = key_table_find(&self->open_jobs, meshd_spec_describe(wish->spec)->key);
    if (!open) {
        wish->outcome = source ? CACHE_HIT : CACHE_MISS;
        return start_job(self, wish, source, entry);
    }
    job *work = CONTAINER_OF(open, job, node);
    wish->outcome = CACHE_JOINED;
    if (work->waiter_count < JOBS_MAX_WAITERS)
        return work;
    problem_queue_full(&wish->failure);
    return NULL;
}

bool jobs_request(jobs *self, ticket *wish, pool_entry entry) {
    job *work = NULL;
    pthread_mutex_lock(&self->lock);
    body *cached = cache_find(self->store, meshd_spec_describe(wish->spec)->key, wish->coding);
    if (cached && cached->form.coding == wish->coding) {
        wish->result = body_retain(cached);
        wish->outcome = CACHE_HIT;
    } else if ((work = join_or_start_job(self, wish, cached, entry))) {
        wish->job = work;
        list_append(&work->waiters, &wish->link);
        work->waiter_count++;
    }
    self->figures.outcomes[wish->outcome] += !wish->failure.status;
    // Once the lock is open, a job that is not this thread's may settle the ticket and be gone.
    workbench *bench = work && !wish->spec ? wish->bench : NULL;
    pthread_mutex_unlock(&self->lock);
    if (bench)
        workbench_run(bench, &work->task, work->stage_start);
    return !work;
}

bool jobs_withdraw(jobs *self, ticket *wish) {
    pthread_mutex_lock(&self->lock);
    job *work = wish->job;
    if (work)
        remove_waiter(work, wish);
    bool never_runs = work && work->closed && pool_withdraw(self->workers, &work->task);
    pthread_mutex_unlock(&self->lock);
    if (never_runs)
        free_job(work);
    return work != NULL;
}

body *jobs_peek(jobs *self, const uint8_t key[MESHD_KEY_SIZE], meshd_coding coding) {
    pthread_mutex_lock(&self->lock);
    body *cached = cache_find(self->store, key, coding);
    body *found = cached && cached->form.coding == coding ? body_retain(cached) : NULL;
    self->figures.outcomes[CACHE_HIT] += found != NULL;
    pthread_mutex_unlock(&self->lock);
    return found;
}

jobs_figures jobs_measure(jobs *self) {
    pthread_mutex_lock(&self->lock);
    jobs_figures figures = self->figures;
    figures.cache = cache_measure(self->store);
    pthread_mutex_unlock(&self->lock);
    return figures;
}

const histogram *jobs_stage_times(const jobs *self) {
    return self->stage_times;
}

static bool shed_cache(void *owner, size_t size, bool even_in_part) {
    jobs *self = owner;
    list evicted;
    list_init(&evicted);
    pthread_mutex_lock(&self->lock);
    size_t cached = cache_measure(self->store).bytes;
    if (cached >= size || even_in_part)
        cache_shrink(self->store, cached - MIN(cached, size), &evicted);
    pthread_mutex_unlock(&self->lock);
    bool any = !list_is_empty(&evicted);
    body_release_all(&evicted);
    return any;
}

jobs *jobs_new(pool *workers, memory_plan *memory, int64_t time_limit) {
    jobs *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (jobs){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .store = cache_new(memory->cache_size),
                   .workers = workers,
                   .memory = memory,
                   .time_limit = time_limit};
    memory->shared.reclaim = shed_cache;
    memory->shared.owner = self;
    if (self->store && key_table_init(&self->open_jobs))
        return self;
    jobs_free(self);
    return NULL;
}

void jobs_free(jobs *self) {
    if (!self)
        return;
    cache_free(self->store);
    key_table_destroy(&self->open_jobs);
    free(self);
}
