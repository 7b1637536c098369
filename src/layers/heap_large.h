/* The heap's large blocks. A table holds their sizes, so that they need no header, and a pointer
 * that is not one of them is refused without being read. */
#ifndef HEAPPROOF_LAYERS_HEAP_LARGE_H
#define HEAPPROOF_LAYERS_HEAP_LARGE_H

#include <heapproof/heap.h>

struct hp_large_block {
    void *address; /* NULL in an empty slot */
    size_t size, alignment;
};

/* Returns NULL if `address` is not a large block. The entry is good until the table changes. */
struct hp_large_block *hp_large_find(const struct hp_heap *heap, const void *address);

void *hp_large_alloc(struct hp_heap *heap, size_t size, size_t alignment);
void *hp_large_resize(struct hp_heap *heap, struct hp_large_block *entry, size_t size);
void hp_large_free(struct hp_heap *heap, struct hp_large_block *entry);

/* Frees every block, and the table. */
void hp_large_free_all(struct hp_heap *heap);

#endif
