#include "tests/bench/heap.h"

#include <malloc.h>
#include <sys/mman.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *ptr, size_t size);
void __libc_free(void *ptr);
// These come from the linker's --wrap.
void *__real_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset);
int __real_munmap(void *address, size_t size);
int __wrap_munmap(void *address, size_t size);

static bool counts_blocks, counts_mappings;
static ptrdiff_t held, most_held;

static void count(ptrdiff_t change) {
    held += change;
    most_held = held > most_held ? held : most_held;
}

static void *count_block(void *ptr, ptrdiff_t sign) {
    if (counts_blocks)
        count(sign * (ptrdiff_t)malloc_usable_size(ptr));
    return ptr;
}

void *malloc(size_t size) {
    return count_block(__libc_malloc(size), 1);
}

void *calloc(size_t nmemb, size_t size) {
    return count_block(__libc_calloc(nmemb, size), 1);
}

void *realloc(void *ptr, size_t size) {
    return count_block(__libc_realloc(count_block(ptr, -1), size), 1);
}

void free(void *ptr) {
    __libc_free(count_block(ptr, -1));
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset) {
    if (counts_mappings)
        count((ptrdiff_t)size);
    return __real_mmap(address, size, protection, flags, file, offset);
}

int __wrap_munmap(void *address, size_t size) {
    if (counts_mappings)
        count(-(ptrdiff_t)size);
    return __real_munmap(address, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

void heap_start(bool with_mappings) {
    held = most_held = 0;
    counts_blocks = true;
    counts_mappings = with_mappings;
}

size_t heap_stop(void) {
    counts_blocks = counts_mappings = false;
    return (size_t)most_held;
}
