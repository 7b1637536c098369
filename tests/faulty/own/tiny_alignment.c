/* Aligns a block of under 16 bytes only as far as an object of its size can need, as C23 allows. */
#include "family.h"
#include "heap.h"

/* A tiny block lies `alignment` bytes into a base block, so its address tells that it is one. */
static size_t offset_of(void *block)
{
    return (uintptr_t)block % GRAIN;
}

static void *tiny_alloc(size_t size, size_t alignment, bool zero)
{
    const size_t offset = larger(alignment, (size_t)1 << floor_log2(size | 1));
    if (offset >= GRAIN)
        return base_alloc(size, alignment, zero);
    char *start = base_alloc(2 * GRAIN, GRAIN, zero);
    return start ? start + offset : NULL;
}

static void tiny_free(void *block)
{
    base_free(align_down(block, GRAIN));
}

static size_t tiny_usable(void *block)
{
    return offset_of(block) ? 2 * offset_of(block) - 1 : base_usable(block);
}

static void *tiny_resize(void *block, size_t size)
{
    return offset_of(block) || size < GRAIN ? heap_move(block, size) : base_resize(block, size);
}

const struct heap heap = {tiny_alloc, tiny_free, tiny_usable, tiny_resize, NULL};
EXPORT_FAMILY()
