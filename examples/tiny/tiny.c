/* A first-fit allocator over one fixed buffer. */
#include "tiny.h"

#include <stdint.h>

#define UNIT sizeof(struct tiny_block)

void tiny_init(struct tiny *heap, void *buffer, size_t size)
{
    heap->free = buffer;
    *heap->free = (struct tiny_block){.size = size};
}

void *tiny_alloc(struct tiny *heap, size_t size)
{
    if (size > SIZE_MAX - 2 * UNIT)
        return NULL;
    const size_t need = (size + 2 * UNIT - 1) / UNIT * UNIT;
    struct tiny_block **link = &heap->free;
    while (*link && (*link)->size < need)
        link = &(*link)->next;
    struct tiny_block *block = *link;
    if (!block)
        return NULL;
    if (block->size == need) {
        *link = block->next;
    } else {
        block->size -= need;
        block += block->size / UNIT;
        block->size = need;
    }
    return block + 1;
}

static void merge_with_next(struct tiny_block *block)
{
    if (block->next && block + block->size / UNIT == block->next) {
        block->size += block->next->size;
        block->next = block->next->next;
    }
}

void tiny_free(struct tiny *heap, void *pointer)
{
    if (!pointer)
        return;
    struct tiny_block *block = (struct tiny_block *)pointer - 1;
    struct tiny_block *before = NULL;
    struct tiny_block **link = &heap->free;
    for (; *link && *link < block; link = &before->next)
        before = *link;
    block->next = *link;
    *link = block;
    merge_with_next(block);
    if (before)
        merge_with_next(before);
}
