/* The allocator that a preloaded library stands in front of: as a rule, the C library's. */
#ifndef HEAPPROOF_NEXT_H
#define HEAPPROOF_NEXT_H

#include <stddef.h>

#define HP_EXPORT __attribute__((visibility("default")))

/* Any other model calls malloc at a thread's first access. */
#define HP_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local

struct hp_next {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*valloc)(size_t size);
    void *(*pvalloc)(size_t size);
    void (*free)(void *block);
    size_t (*malloc_usable_size)(void *block);
    int (*malloc_trim)(size_t pad);
};

/* Thread-safe, and usable before any constructor has run. */
const struct hp_next *hp_next(void);

#endif
