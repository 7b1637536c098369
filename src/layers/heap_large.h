/* The heap's large blocks. They come from its upstream as they are, and a table has their sizes. */
#ifndef HEAPPROOF_LAYERS_HEAP_LARGE_H
#define HEAPPROOF_LAYERS_HEAP_LARGE_H

#include <heapproof/heap.h>

#include "block_table.h"

/* Reports a `block` that is not a large block. The result is good until the table changes. */
const struct hp_block_entry *hp_large_check(const struct hp_heap *heap, const void *block);

void *hp_large_alloc(struct hp_heap *heap, size_t size, size_t alignment);
void *hp_large_resize(struct hp_heap *heap, void *block, size_t size);

/* Does nothing with NULL. */
void hp_large_free(struct hp_heap *heap, void *block);

/* Frees every block, and the table. */
void hp_large_free_all(struct hp_heap *heap);

#endif
