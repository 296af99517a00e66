#include "tests/bench/stopwatch.h"

#include <stdlib.h>
#include <time.h>

enum { LEAST_RUNS = 4 };

double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

double clock_cost(void) {
    double least = 1;
    for (int i = 0; i < 1000; i++) {
        double start = now_ms(), cost = now_ms() - start;
        least = cost < least ? cost : least;
    }
    return least;
}

static int compare_times(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double median_time(double *times, size_t runs) {
    size_t skipped = runs / 4, counted = runs - skipped;
    qsort(times + skipped, counted, sizeof *times, compare_times);
    return times[skipped + counted / 2];
}

bool wants_another_run(size_t runs, double begin, double duration) {
    double elapsed = now_ms() - begin;
    // One run of a slow job is exact enough.
    bool too_few = runs == 0 || (runs < LEAST_RUNS && elapsed < 3 * duration);
    return too_few || (runs < MOST_RUNS && elapsed < duration);
}
