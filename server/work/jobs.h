// Turns specs into bodies: from the cache, from the job already running for the key, or from a
// new job.
#ifndef SERVER_WORK_JOBS_H
#define SERVER_WORK_JOBS_H

#include "server/base/histogram.h"
#include "server/work/cache.h"
#include "server/work/pool.h"

enum { JOBS_MAX_WAITERS = 4096 }; // for one key

typedef struct jobs jobs;

// One wish for one mesh.
typedef struct ticket {
    meshd_spec *spec; // a new job takes it over and leaves NULL
    meshd_coding coding;
    workbench *bench; // optional: a new job runs here, before jobs_request returns
    void (*settled)(struct ticket *);
    void *owner;

    body *result; // a reference for the owner, or NULL with `failure` set
    cache_outcome outcome;
    timings spent;
    problem failure;

    struct job *job; // while waiting
    list link;
} ticket;

typedef struct jobs_figures {
    uint64_t generations, outcomes[CACHE_OUTCOME_COUNT];
    cache_figures cache;
} jobs_figures;

// A job that runs for longer than `time_limit` nanoseconds fails with 504. The cache gives way
// to the budget's other users.
jobs *jobs_new(pool *workers, memory_plan *memory, int64_t time_limit);
// Call once the pool has stopped.
void jobs_free(jobs *self);

lane_name jobs_lane(const meshd_spec *spec);
// Whether it is quicker to build than to hand to a worker.
bool jobs_is_tiny(const meshd_spec *spec);

// True if the ticket is settled at once. Otherwise its job calls its `settled`.
bool jobs_request(jobs *self, ticket *wish, pool_entry entry);
// True if the ticket was still waiting: it will not be settled. A job stops with its last waiter.
bool jobs_withdraw(jobs *self, ticket *wish);

// A reference to the body if it is ready, which counts as a hit; or NULL. Starts nothing.
body *jobs_peek(jobs *self, const uint8_t key[MESHD_KEY_SIZE], meshd_coding coding);

jobs_figures jobs_measure(jobs *self);
// By stage. Valid until jobs_free.
const histogram *jobs_stage_times(const jobs *self);

#endif
