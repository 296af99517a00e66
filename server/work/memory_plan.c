#include "server/work/memory_plan.h"

#include <malloc.h>
#include <sys/param.h>

#include "server/base/pages.h"
#include "server/base/resources.h"

enum {
    MEBIBYTE = 1 << 20,
    PROGRAM_BYTES = 10 * MEBIBYTE,
    THREAD_BYTES = 2 * MEBIBYTE, // its stack, and what zstd keeps
    MOST_SLACK = 64 * MEBIBYTE,
    MOST_SPARE_PAGES = 256 * MEBIBYTE,
    MOST_WARM = 256 * MEBIBYTE,
    LARGEST_HEAP_BLOCK = 8 * MEBIBYTE,
};

// Left alone, glibc comes to keep up to 64 MiB of freed memory for each thread.
static void bound_heaps(size_t slack_per_thread) {
    int block = (int)MIN(LARGEST_HEAP_BLOCK, MAX(PAGES_MIN_SIZE, slack_per_thread / 4));
    mallopt(M_MMAP_THRESHOLD, block);
    mallopt(M_TRIM_THRESHOLD, 2 * block);
}

bool memory_plan_make(memory_plan *plan, const config *settings, size_t worker_threads) {
    size_t limit = settings->memory_limit, threads = worker_threads + settings->io_threads;
    size_t program =
        PROGRAM_BYTES + threads * THREAD_BYTES + settings->io_threads * TINY_JOB_MEMORY;
    if (limit < 2 * program)
        return log_failure("--memory-limit is %zu MiB; %zu threads need at least %zu MiB",
                           limit / MEBIBYTE, threads, 2 * program / MEBIBYTE);
    size_t slack = MIN(MOST_SLACK, limit / 16), spare_pages = MIN(MOST_SPARE_PAGES, limit / 32);
    size_t fixed = program + slack + spare_pages;
    size_t each_worker = (limit - fixed) / 4 / worker_threads;
    size_t shared = limit - fixed - worker_threads * each_worker;
    size_t warm = MIN(MOST_WARM, each_worker / 3), warm_with_lanes = warm + warm / 2;
    size_t own = each_worker - warm_with_lanes;
    *plan = (memory_plan){
        .shared.limit = shared,
        .resting = fixed + worker_threads * warm_with_lanes,
        .warm = warm,
        .own = own,
        .largest_job = own + shared / 4 * 3,
        .cache_size = MIN(settings->cache_size, shared / 2),
        .max_body = MIN(settings->max_body, shared / 4),
    };
    bound_heaps(slack / threads);
    pages_set_stock(spare_pages);
    return true;
}

void memory_plan_tidy(const memory_plan *plan) {
    pages_drop_unused();
    if (memory_resident() > plan->resting + plan->shared.used)
        malloc_trim(0);
}
