#include "core/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ARENA_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ARENA_SANITIZED)
#include <sanitizer/asan_interface.h>
enum { GUARD = 64 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
enum { GUARD = 0 };
#endif

enum {
    ALIGNMENT = 64,
    PAGE = 1 << 16, // a whole number of pages on every architecture
    HUGE_PAGE = 2 << 20,
    SMALLEST_MAPPING = 4 << 20, // mapped blocks go back to the system and cannot fragment the heap
    LARGEST_GROWTH = 32 << 20,
};

struct arena_block {
    struct arena_block *previous;
    size_t size; // with this header
};

// The mapping ends on a huge page's border, as small pages take eight times as long to fault in.
static char *map_aligned(size_t size) {
    char *roomy =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (roomy == MAP_FAILED)
        return NULL;
    size_t skipped = -((uintptr_t)roomy + size) & (HUGE_PAGE - 1);
    if (skipped)
        munmap(roomy, skipped);
    munmap(roomy + skipped + size, HUGE_PAGE - skipped);
    return roomy + skipped;
}

static struct arena_block *new_block(size_t size, struct arena_block *previous) {
    struct arena_block *block;
    if (size < SMALLEST_MAPPING) {
        block = malloc(size);
    } else {
        size = roundup(size, previous ? HUGE_PAGE : PAGE);
        block = (struct arena_block *)map_aligned(size);
        // A first block starts with small pages, so that a small job does not hold a huge one.
        size_t small_size = previous ? 0 : PAGE;
        if (block)
            madvise((char *)block + small_size, size - small_size, MADV_HUGEPAGE);
    }
    if (block) {
        *block = (struct arena_block){previous, size};
        ASAN_POISON_MEMORY_REGION(block + 1, size - sizeof *block);
    }
    return block;
}

static void drop_block(struct arena *arena) {
    struct arena_block *block = arena->block;
    arena->block = block->previous;
    arena->offset = arena->block ? arena->block->size : 0;
    ASAN_UNPOISON_MEMORY_REGION(block, block->size);
    if (block->size < SMALLEST_MAPPING)
        free(block);
    else
        munmap(block, block->size);
}

static size_t aligned_offset(const struct arena *arena) {
    size_t offset = arena->offset + GUARD;
    return offset + (-((uintptr_t)arena->block + offset) & (ALIGNMENT - 1));
}

static bool open_block(struct arena *arena, size_t size) {
    struct arena_block *block = new_block(size, arena->block);
    if (!block)
        return false;
    arena->block = block;
    arena->offset = sizeof *block;
    return true;
}

static bool fits(const struct arena *arena, size_t size) {
    return arena->block && aligned_offset(arena) + size <= arena->block->size;
}

__attribute__((cold)) static bool grow(struct arena *arena, size_t size) {
    if (!arena->block && !open_block(arena, arena->first_size))
        return false;
    size_t needed = size + sizeof(struct arena_block) + GUARD + ALIGNMENT;
    size_t growth = MIN(arena->used + arena->first_size, LARGEST_GROWTH);
    return fits(arena, size) || open_block(arena, MAX(needed, growth));
}

static void set_used(struct arena *arena, size_t used) {
    struct budget *budget = arena->budget;
    size_t more = used - arena->used;
    if (budget && budget->is_contended)
        budget->used += more;
    else if (budget)
        atomic_store_explicit(&budget->used, budget->used + more, memory_order_relaxed);
    arena->used = used;
    if (used > arena->peak)
        arena->peak = used;
}

void *arena_alloc(struct arena *arena, size_t size) {
    const struct budget *budget = arena->budget;
    if (size > SIZE_MAX / 4 || (budget && budget->used + size > budget->limit) ||
        !(fits(arena, size) || grow(arena, size)))
        return NULL;
    size_t start = aligned_offset(arena);
    arena->offset = start + size;
    set_used(arena, arena->used + size);
    char *memory = (char *)arena->block + start;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void arena_shrink(struct arena *arena, void *latest, size_t size) {
    size_t offset = (size_t)((char *)latest - (char *)arena->block) + size;
    arena_rewind(arena,
                 (struct arena_mark){arena->block, offset, arena->used - (arena->offset - offset)});
}

struct arena_mark arena_mark(const struct arena *arena) {
    return (struct arena_mark){arena->block, arena->offset, arena->used};
}

void arena_rewind(struct arena *arena, struct arena_mark mark) {
    if (!arena->block)
        return;
    while (arena->block != mark.block && arena->block->previous)
        drop_block(arena);
    size_t offset = mark.block ? mark.offset : sizeof(struct arena_block);
    ASAN_POISON_MEMORY_REGION((char *)arena->block + offset, arena->offset - offset);
    arena->offset = offset;
    set_used(arena, mark.used);
}

void arena_reset(struct arena *arena) {
    arena_rewind(arena, (struct arena_mark){0});
    arena->peak = 0;
}

void arena_free(struct arena *arena) {
    arena_reset(arena);
    if (arena->block)
        drop_block(arena);
}
