/* Passes the heap's large blocks to its upstream. */
#include "heap_large.h"

#include "heap_misuse.h"

const struct hp_block_entry *hp_large_check(const struct hp_heap *heap, const void *block)
{
    const struct hp_block_entry *entry = hp_block_table_find(&heap->large, block);
    if (entry == NULL)
        hp_heap_refuse(heap, block);
    return entry;
}

static void remember(struct hp_heap *heap, void *block, size_t size, size_t alignment)
{
    struct hp_block_entry *entry = hp_block_table_enter(&heap->large, block);
    entry->size = size;
    entry->alignment = alignment;
    heap->large_bytes += size;
}

static void forget(struct hp_heap *heap, const struct hp_block_entry *entry)
{
    heap->large_bytes -= entry->size;
    hp_block_table_remove(&heap->large, entry);
}

/* The upstream's out-of-memory handler may free other blocks, so no entry is held across a call. */
void *hp_large_alloc(struct hp_heap *heap, size_t size, size_t alignment)
{
    const struct hp_allocator *upstream = &heap->upstream;
    void *block = size > PTRDIFF_MAX ? NULL : upstream->alloc(upstream->context, size, alignment);
    if (block == NULL)
        return NULL;
    if (!hp_block_table_make_room(&heap->large, upstream)) {
        upstream->free(upstream->context, block, size, alignment);
        return NULL;
    }
    remember(heap, block, size, alignment);
    return block;
}

void *hp_large_resize(struct hp_heap *heap, void *block, size_t size)
{
    const struct hp_block_entry old = *hp_large_check(heap, block);
    if (size > PTRDIFF_MAX)
        return NULL;
    void *moved =
        heap->upstream.resize(heap->upstream.context, block, old.size, size, old.alignment);
    if (moved != NULL) {
        forget(heap, hp_block_table_find(&heap->large, block));
        remember(heap, moved, size, old.alignment);
    }
    return moved;
}

void hp_large_free(struct hp_heap *heap, void *block)
{
    if (block == NULL)
        return;
    const struct hp_block_entry *entry = hp_large_check(heap, block);
    const struct hp_block_entry old = *entry;
    forget(heap, entry);
    heap->upstream.free(heap->upstream.context, block, old.size, old.alignment);
    if (heap->large.count == 0 && heap->large.capacity > HP_BLOCK_TABLE_MIN_CAPACITY)
        hp_block_table_clear(&heap->large, &heap->upstream);
}

void hp_large_free_all(struct hp_heap *heap)
{
    const struct hp_allocator *upstream = &heap->upstream;
    for (size_t slot = 0; slot < heap->large.capacity; slot++) {
        const struct hp_block_entry *entry = &heap->large.slots[slot];
        if (entry->address != NULL)
            upstream->free(upstream->context, entry->address, entry->size, entry->alignment);
    }
    hp_block_table_clear(&heap->large, upstream);
}
