// The pool and the jobs, with a gate that holds the only worker so that nothing depends on timing.
#include <semaphore.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "server/base/clock.h"
#include "server/work/jobs.h"

enum { QUEUE_LIMIT = 2, MAX_TICKETS = JOBS_MAX_WAITERS + 1 };

typedef struct rig {
    memory_plan memory;
    pool *workers;
    jobs *meshes;
    workbench *bench; // for the next tickets
    pool_task gate;
    sem_t gate_reached, gate_opened, settled;
    ticket tickets[MAX_TICKETS];
    size_t ticket_count, waiting;
} rig;

static bool hold_worker(pool_task *task, workbench *bench) {
    (void)bench;
    rig *self = CONTAINER_OF(task, rig, gate);
    sem_post(&self->gate_reached);
    sem_wait(&self->gate_opened);
    return false;
}

static void note_settled(ticket *wish) {
    sem_post(&((rig *)wish->owner)->settled);
}

static rig *open_rig(int64_t time_limit) {
    rig *self = calloc(1, sizeof *self);
    meshd_error error;
    assert_true(memory_plan_make(&self->memory,
                                 &(config){.memory_limit = 1 << 30, .cache_size = 1 << 20}, 1));
    self->workers = pool_new(&(pool_settings){.workers = 1,
                                              .memory = &self->memory,
                                              .queue_limit = QUEUE_LIMIT,
                                              .longest_wait = NEVER},
                             &error);
    self->meshes = jobs_new(self->workers, &self->memory, time_limit);
    sem_init(&self->gate_reached, 0, 0);
    sem_init(&self->gate_opened, 0, 0);
    sem_init(&self->settled, 0, 0);
    self->gate.run = hold_worker;
    pool_submit(self->workers, &self->gate, POOL_NEW);
    sem_wait(&self->gate_reached);
    return self;
}

static void close_rig(rig *self) {
    pool_free(self->workers);
    jobs_free(self->meshes);
    for (size_t i = 0; i < self->ticket_count; i++) {
        body_release(self->tickets[i].result);
        if (self->tickets[i].spec)
            meshd_spec_free(self->tickets[i].spec);
    }
    assert_int_equal(self->memory.shared.used, 0);
    free(self);
}

static ticket *request(rig *self, int segments, meshd_coding coding) {
    char json[64];
    snprintf(json, sizeof json, "{\"type\":\"plane\",\"segments\":%d}", segments);
    ticket *wish = &self->tickets[self->ticket_count++];
    *wish =
        (ticket){.coding = coding, .bench = self->bench, .settled = note_settled, .owner = self};
    wish->spec = meshd_spec_parse(&(meshd_input){json, strlen(json)}, &wish->failure.error);
    assert_non_null(wish->spec);
    self->waiting += !jobs_request(self->meshes, wish, POOL_NEW);
    return wish;
}

static void withdraw(rig *self, ticket *wish) {
    assert_true(jobs_withdraw(self->meshes, wish));
    self->waiting--;
}

static void settle_all(rig *self) {
    sem_post(&self->gate_opened);
    for (; self->waiting > 0; self->waiting--)
        sem_wait(&self->settled);
}

static void a_crowd_shares_one_generation_up_to_its_bound(void **state) {
    (void)state;
    rig *self = open_rig(60 * SECOND);
    for (size_t i = 0; i < MAX_TICKETS; i++)
        request(self, 4, i % MESHD_CODING_COUNT);
    settle_all(self);
    for (size_t i = 0; i < JOBS_MAX_WAITERS; i++) {
        const ticket *wish = &self->tickets[i];
        assert_int_equal(wish->outcome, i ? CACHE_JOINED : CACHE_MISS);
        assert_int_equal(wish->result->form.coding, wish->coding);
        assert_ptr_equal(wish->result, self->tickets[wish->coding].result);
    }
    assert_int_equal(self->tickets[JOBS_MAX_WAITERS].failure.status, 503);
    assert_int_equal(jobs_measure(self->meshes).generations, 1);
    close_rig(self);
}

static void the_first_waiter_may_leave(void **state) {
    (void)state;
    rig *self = open_rig(60 * SECOND);
    ticket *first = request(self, 4, MESHD_GZIP), *second = request(self, 4, MESHD_IDENTITY);
    withdraw(self, first);
    settle_all(self);
    assert_null(first->result);
    assert_memory_equal(second->result->data, "glTF", 4);
    assert_false(jobs_withdraw(self->meshes, second));
    close_rig(self);
}

static void a_deserted_job_frees_its_place_in_the_queue(void **state) {
    (void)state;
    rig *self = open_rig(60 * SECOND);
    ticket *deserted = request(self, 1, MESHD_IDENTITY);
    request(self, 2, MESHD_IDENTITY);
    assert_int_equal(request(self, 3, MESHD_IDENTITY)->failure.status, 503);
    assert_int_equal(request(self, 2, MESHD_IDENTITY)->outcome, CACHE_JOINED);
    withdraw(self, deserted);
    ticket *retried = request(self, 3, MESHD_IDENTITY);
    settle_all(self);
    assert_non_null(retried->result);
    assert_int_equal(jobs_measure(self->meshes).generations, 2);
    close_rig(self);
}

static void a_failure_reaches_every_waiter_and_is_not_kept(void **state) {
    (void)state;
    rig *self = open_rig(1);
    ticket *first = request(self, 300, MESHD_GZIP), *second = request(self, 300, MESHD_IDENTITY);
    settle_all(self);
    assert_int_equal(first->failure.status, 504);
    assert_int_equal(second->failure.status, 504);
    assert_int_equal(request(self, 300, MESHD_GZIP)->outcome, CACHE_MISS);
    settle_all(self);
    assert_int_equal(jobs_measure(self->meshes).cache.entries, 0);
    close_rig(self);
}

static void a_job_on_the_callers_bench_needs_a_worker_only_if_it_outgrows_that(void **state) {
    (void)state;
    rig *self = open_rig(60 * SECOND);
    workbench bench = {&self->memory, TINY_JOB_MEMORY};
    assert_true(workbench_open(&bench, (meshd_settings){0}, &(meshd_error){0}));
    self->bench = &bench;
    ticket *tiny = request(self, 2, MESHD_IDENTITY), *large = request(self, 300, MESHD_IDENTITY);
    assert_memory_equal(tiny->result->data, "glTF", 4);
    assert_int_equal(request(self, 2, MESHD_IDENTITY)->outcome, CACHE_HIT);
    assert_null(large->result);
    assert_int_equal(pool_measure(self->workers).queued[LANE_SMALL], 1);
    settle_all(self);
    assert_true(large->result->size > TINY_JOB_MEMORY);
    workbench_close(&bench);
    close_rig(self);
}

static void count_call(void *calls, size_t index) {
    ((int *)calls)[index]++;
}

static void parallel_for_needs_no_free_worker(void **state) {
    (void)state;
    rig *self = open_rig(SECOND);
    int calls[3] = {0};
    pool_parallel_for(self->workers, 3, count_call, calls);
    assert_memory_equal(calls, ((int[]){1, 1, 1}), sizeof calls);
    settle_all(self);
    close_rig(self);
}

// Each call returns only once the other has begun.
static void meet(void *arrived, size_t index) {
    sem_post((sem_t *)arrived + index);
    sem_wait((sem_t *)arrived + 1 - index);
}

static void parallel_for_borrows_an_idle_worker(void **state) {
    (void)state;
    meshd_error error;
    pool *workers = pool_new(&(pool_settings){.workers = 1}, &error);
    sem_t arrived[2];
    for (int round = 0; round < 100; round++) {
        sem_init(&arrived[0], 0, 0);
        sem_init(&arrived[1], 0, 0);
        pool_parallel_for(workers, 2, meet, arrived);
        assert_int_equal(sem_trywait(&arrived[0]) + sem_trywait(&arrived[1]), -2);
    }
    pool_free(workers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crowd_shares_one_generation_up_to_its_bound),
        cmocka_unit_test(the_first_waiter_may_leave),
        cmocka_unit_test(a_deserted_job_frees_its_place_in_the_queue),
        cmocka_unit_test(a_failure_reaches_every_waiter_and_is_not_kept),
        cmocka_unit_test(a_job_on_the_callers_bench_needs_a_worker_only_if_it_outgrows_that),
        cmocka_unit_test(parallel_for_needs_no_free_worker),
        cmocka_unit_test(parallel_for_borrows_an_idle_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
