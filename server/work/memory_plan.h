// How --memory-limit is divided. docs/server.md has the picture.
#ifndef SERVER_WORK_MEMORY_PLAN_H
#define SERVER_WORK_MEMORY_PLAN_H

#include "server/base/budget.h"
#include "server/config.h"

// Each loop has a workspace of this size.
enum { TINY_JOB_MEMORY = 1 << 20 };

typedef struct memory_plan {
    budget shared;
    size_t resting;     // what the program, its warm workspaces and its spare pages may hold
    size_t warm, own;   // each worker's: kept between jobs, and had by each job without asking
    size_t largest_job; // `own` included
    size_t cache_size, max_body; // the options, lowered to fit
} memory_plan;

// Also sets the allocator and the stock of pages to suit. Logs a limit that is too small.
bool memory_plan_make(memory_plan *plan, const config *settings, size_t worker_threads);
// Returns unused spare pages to the system, and the heap's free ones if the process holds more than
// is accounted for.
void memory_plan_tidy(const memory_plan *plan);

#endif
