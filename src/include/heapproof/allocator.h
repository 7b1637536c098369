/* The interfaces through which allocators stack: blocks, pages and the out-of-memory handler. */
#ifndef HEAPPROOF_ALLOCATOR_H
#define HEAPPROOF_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/* A source of blocks. Every layer takes one as its upstream and offers one as its product.
 *
 * `alignment` is a power of two. `resize` and `free` are told the size and alignment that the
 * block was last given. `alloc` and `resize` return NULL when they fail, and a failed `resize`
 * leaves the block whole. A size of 0 is a block like any other. */
struct hp_allocator {
    void *context;
    void *(*alloc)(void *context, size_t size, size_t alignment);
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size, size_t alignment);
    void (*free)(void *context, void *block, size_t size, size_t alignment);
};

#define HP_PAGE_SIZE ((size_t)4096)

/* A source of address space. Addresses, sizes and alignments are multiples of HP_PAGE_SIZE.
 *
 * `reserve` returns NULL and `commit` returns false when they fail. Only committed pages may be
 * touched, and their first contents are unspecified. `release` takes a whole reservation, with
 * whatever is still committed in it. */
struct hp_pages {
    void *context;
    void *(*reserve)(void *context, size_t size, size_t alignment);
    bool (*commit)(void *context, void *start, size_t size);
    void (*decommit)(void *context, void *start, size_t size);
    void (*release)(void *context, void *start, size_t size);
};

/* Runs when a request for `size` bytes is about to fail. It may free blocks, also into the
 * allocator that called it, and returns whether it did: then the whole request is tried again. */
struct hp_oom_handler {
    void *context;
    bool (*relieve)(void *context, size_t size);
};

#endif
