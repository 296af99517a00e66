#include "server/base/budget.h"

#include <sys/param.h>

// The level to which a charge of this size may fill the budget.
static size_t ceiling(const charge *held, size_t wanted) {
    size_t limit = held->from->limit;
    if (held->use == FOR_CONNECTIONS)
        return limit;
    return limit - limit / (wanted <= limit / 16 ? 32 : 8);
}

// Clients decide how long connections and uploads stay, so neither may take more than this.
static size_t share_of(const budget *self) {
    return self->limit / 2;
}

bool budget_is_crowded(const budget *self) {
    return self->by_use[FOR_CONNECTIONS] > share_of(self) / 4 * 3;
}

static bool is_within_share(const charge *held, size_t more) {
    return held->use > FOR_UPLOADS || held->from->by_use[held->use] + more <= share_of(held->from);
}

size_t charge_room(const charge *held, size_t wanted) {
    size_t most = ceiling(held, wanted), used = held->from->used;
    return held->bytes + most - MIN(most, used);
}

bool charge_try(charge *held, size_t bytes) {
    if (bytes <= held->bytes)
        return true;
    budget *from = held->from;
    size_t more = bytes - held->bytes, most = ceiling(held, bytes), used = from->used;
    do {
        if (used + more > most || !is_within_share(held, more))
            return false;
    } while (!atomic_compare_exchange_weak(&from->used, &used, used + more));
    from->by_use[held->use] += more;
    held->bytes = bytes;
    return true;
}

bool charge_make_room(const charge *held, size_t bytes, bool even_in_part) {
    budget *from = held->from;
    size_t more = bytes - held->bytes, level = from->used + more, most = ceiling(held, bytes);
    return level > most && is_within_share(held, more) && from->reclaim &&
           from->reclaim(from->owner, level - most, even_in_part);
}

bool charge_raise(charge *held, size_t bytes) {
    // What is reclaimed may still be in use, or go to another thread first.
    while (!charge_try(held, bytes))
        if (!charge_make_room(held, bytes, false))
            return charge_try(held, bytes);
    return true;
}

void charge_set(charge *held, size_t bytes) {
    if (bytes == held->bytes)
        return;
    held->from->used += bytes - held->bytes;
    held->from->by_use[held->use] += bytes - held->bytes;
    held->bytes = bytes;
}
