/* A first-fit allocator over one fixed buffer, as a small embedded system might have. */
#ifndef TINY_H
#define TINY_H

#include <stddef.h>

/* The header of every block, and the unit that sizes are rounded to. */
struct tiny_block {
    _Alignas(16) size_t size; /* in bytes, with the header */
    struct tiny_block *next;  /* while it is free */
};

struct tiny {
    struct tiny_block *free; /* in address order; no two touch */
};

/* The buffer is 16-aligned, and its size a multiple of 16 and not 0. */
void tiny_init(struct tiny *heap, void *buffer, size_t size);

/* 16-aligned, or NULL if no free block is large enough. */
void *tiny_alloc(struct tiny *heap, size_t size);
void tiny_free(struct tiny *heap, void *pointer);

#endif
