/* What the malloc family needs of a heap, and the base's heap. */
#ifndef FAULTY_HEAP_H
#define FAULTY_HEAP_H

#include "os.h"

/* Blocks are never NULL, sizes are at most PTRDIFF_MAX, and alignments are powers of two. */
struct heap {
    void *(*alloc)(size_t size, size_t alignment, bool zero);
    void (*free)(void *block);
    size_t (*usable)(void *block);
    void *(*resize)(void *block, size_t size);
    void (*free_sized)(void *block, size_t size); /* optional */
};

/* The heap that the family serves. A module that defines none gets the one in default_heap.c. */
extern const struct heap heap;

/* A `resize` for any heap: allocates, copies and frees. */
void *heap_move(void *block, size_t size);

void *base_alloc(size_t size, size_t alignment, bool zero);
void base_free(void *block);
size_t base_usable(void *block);
void *base_resize(void *block, size_t size);
void base_free_sized(void *block, size_t size);

#endif
