// Memory for large bodies. Page faults cost more than the copy that causes them, so blocks come
// from a stock of used ones where possible. They stay out of the heap, which bodies of many sizes
// and lifetimes would fragment.
#ifndef SERVER_BASE_PAGES_H
#define SERVER_BASE_PAGES_H

#include <stddef.h>
#include <stdint.h>

// Smaller blocks are better served by malloc.
enum { PAGES_MIN_SIZE = 128 << 10 };

typedef struct pages {
    void *start; // NULL without memory
    size_t size;
    int64_t given_back_at;
} pages;

// How much may be kept for reuse; at first nothing. Call before any block is taken.
void pages_set_stock(size_t most_bytes);

// At least `size` bytes, and at most half as many again.
pages pages_take(size_t size);
void pages_give_back(pages block);
// Returns to the system what has been in stock for some seconds.
void pages_drop_unused(void);

#endif
