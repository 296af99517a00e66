// Bytes that all threads share. Memory is charged before it is allocated.
#ifndef SERVER_BASE_BUDGET_H
#define SERVER_BASE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum memory_use {
    FOR_CONNECTIONS,
    FOR_UPLOADS,
    FOR_SPECS,
    FOR_JOBS,
    FOR_BODIES, // cached or being sent
    MEMORY_USE_COUNT
} memory_use;

typedef struct budget {
    size_t limit;
    atomic_size_t used, by_use[MEMORY_USE_COUNT];
    // Frees `size` bytes that can be done without, and tells whether it freed any. With fewer than
    // that it frees them only if `even_in_part`.
    bool (*reclaim)(void *owner, size_t size, bool even_in_part);
    void *owner;
} budget;

// Whether connections have nearly all of their share.
bool budget_is_crowded(const budget *self);

// One holder's part of a budget. Starts with no bytes.
typedef struct charge {
    budget *from;
    memory_use use;
    size_t bytes;
} charge;

// The most bytes that the charge could be raised to now. Large charges leave room for small ones,
// and those for connections, so that hits and health checks pass when memory is short.
size_t charge_room(const charge *held, size_t wanted);
// Raises the charge to `bytes` if there is room. Takes no lock.
bool charge_try(charge *held, size_t bytes);
// Reclaims what is missing for that. Call it under no lock.
bool charge_make_room(const charge *held, size_t bytes, bool even_in_part);
// charge_try, after charge_make_room if need be.
bool charge_raise(charge *held, size_t bytes);
// Never fails: for giving back, and for bytes that another charge gives up.
void charge_set(charge *held, size_t bytes);

#endif
