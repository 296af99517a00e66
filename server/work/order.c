#include "server/work/order.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FREE_UPLOAD_BYTES = 1024,        // a connection's charge covers this much
    MAX_UPLOAD_READ_IN_PLACE = 4096, // parsing it takes about as long as handing it to a worker
    LARGEST_SMALL_UPLOAD = 1 << 20,
    LEAST_PARSING_GROWTH = 4, // a body that needs more is found out before it is parsed
};

bool order_receive(order *self, const char *data, size_t size) {
    size_t total = self->upload.size + size;
    self->upload_memory.from = &self->shop->memory->shared;
    self->upload_memory.use = FOR_UPLOADS;
    if ((total <= FREE_UPLOAD_BYTES || charge_raise(&self->upload_memory, total)) &&
        buffer_append(&self->upload, data, size))
        return true;
    order_drop_upload(self);
    return problem_no_memory(&self->failure);
}

void order_drop_upload(order *self) {
    buffer_clear(&self->upload);
    charge_set(&self->upload_memory, 0);
}

static void count_settled(order *self, size_t count) {
    if (atomic_fetch_sub(&self->unsettled, count) == count)
        self->finished(self);
}

static void ticket_settled(ticket *wish) {
    count_settled(wish->owner, 1);
}

ticket *order_use_one_ticket(order *self) {
    self->ticket_count = 1;
    return self->tickets = &self->only_ticket;
}

// Returns how much of `unsettled` is the caller's to count off. That includes one for the caller
// itself, so that the order cannot finish under it.
static size_t request_tickets(order *self) {
    self->unsettled += self->ticket_count;
    self->requested = true;
    size_t settled = 1;
    // A batch needs one place in a lane, and its other items follow.
    pool_entry entries[LANE_COUNT] = {POOL_NEW, POOL_NEW};
    for (size_t i = 0; i < self->ticket_count; i++) {
        ticket *wish = &self->tickets[i];
        if (!wish->spec) {
            settled++;
            continue;
        }
        wish->settled = ticket_settled;
        wish->owner = self;
        pool_entry *entry = &entries[jobs_lane(wish->spec)];
        settled += jobs_request(self->shop->meshes, wish, *entry);
        if (!wish->spec) // a new job has it
            *entry = POOL_FOLLOW_UP;
    }
    return settled;
}

static bool read_on_worker(pool_task *task, workbench *bench) {
    order *self = CONTAINER_OF(task, order, reading);
    bool is_read = order_read(self, bench);
    bool again = !is_read && pool_should_retry(task, bench, &self->failure);
    if (!again)
        order_drop_upload(self);
    size_t settled = 1;
    pthread_mutex_lock(&self->lock);
    if (self->cancelled) {
        problem_timed_out(&self->failure, self->shop->settings->timeout);
    } else if (again) {
        self->failure = (problem){0};
        charge_set(&self->spec_memory, 0);
        pool_retry(self->shop->workers, task, bench);
        settled = 0;
    } else if (is_read) {
        settled = request_tickets(self);
    }
    pthread_mutex_unlock(&self->lock);
    if (settled)
        count_settled(self, settled);
    return false;
}

static bool settle_from_memo(order *self, const representation *known) {
    body *cached = known ? jobs_peek(self->shop->meshes, known->key, known->coding) : NULL;
    if (!cached)
        return false;
    ticket *wish = order_use_one_ticket(self);
    wish->result = cached;
    wish->outcome = CACHE_HIT;
    return true;
}

static bool place_here(order *self, memo *recent, workbench *bench) {
    // Fields change what a text means.
    meshd_piece text = {self->upload.data, self->field_count ? 0 : self->upload.size};
    if (settle_from_memo(self, memo_recall(recent, text, self->wanted_coding)))
        return true;
    if (!self->tickets && !order_read(self, NULL))
        return true;
    ticket *wish = &self->only_ticket;
    if (wish->spec && jobs_is_tiny(wish->spec))
        wish->bench = bench;
    size_t settled = request_tickets(self);
    if (atomic_fetch_sub(&self->unsettled, settled) != settled)
        return false;
    if (wish->result && wish->outcome == CACHE_HIT)
        memo_note(recent, text, self->wanted_coding, &wish->result->form);
    return true;
}

bool order_place(order *self, memo *recent, workbench *bench) {
    pthread_mutex_init(&self->lock, NULL);
    atomic_init(&self->unsettled, 1);
    self->read_on_worker = self->is_batch || self->multipart_type ||
                           self->upload.size > MAX_UPLOAD_READ_IN_PLACE ||
                           (self->upload.size > 0 && self->upload_coding != MESHD_IDENTITY);
    if (!self->read_on_worker)
        return place_here(self, recent, bench);
    size_t size = self->upload.size;
    self->reading = (pool_task){
        .run = read_on_worker,
        .lane = size <= LARGEST_SMALL_UPLOAD ? LANE_SMALL : LANE_LARGE,
        .memory = MIN(LEAST_PARSING_GROWTH * size, self->shop->memory->largest_job),
    };
    if (pool_submit(self->shop->workers, &self->reading, POOL_NEW))
        return false;
    problem_queue_full(&self->failure);
    return true;
}

void order_cancel(order *self) {
    int64_t timeout = self->shop->settings->timeout;
    pthread_mutex_lock(&self->lock);
    self->cancelled = true;
    size_t requested_count = self->requested ? self->ticket_count : 0;
    bool is_unread = self->read_on_worker && pool_withdraw(self->shop->workers, &self->reading);
    pthread_mutex_unlock(&self->lock);
    if (is_unread) {
        problem_timed_out(&self->failure, timeout);
        count_settled(self, 1);
    }
    for (size_t i = 0; i < requested_count; i++)
        if (jobs_withdraw(self->shop->meshes, &self->tickets[i])) {
            problem_timed_out(&self->tickets[i].failure, timeout);
            count_settled(self, 1);
        }
}

void order_destroy(order *self) {
    for (size_t i = 0; i < self->ticket_count; i++) {
        if (self->tickets[i].spec)
            meshd_spec_free(self->tickets[i].spec);
        body_release(self->tickets[i].result);
    }
    if (self->is_batch)
        free(self->tickets);
    order_drop_upload(self);
    charge_set(&self->spec_memory, 0);
    free(self->fields);
}
