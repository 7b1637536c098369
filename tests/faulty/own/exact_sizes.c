/* Remembers the size asked, and aborts on a write just past it or on a sized free of another. */
#include "family.h"
#include "heap.h"

#include <stdlib.h>

enum {
    CANARY = 0x6B
};
#define TRAILER (1 + sizeof(size_t)) /* the canary, and the size in the base block's last word */

static size_t *size_field(void *block)
{
    return (size_t *)((char *)block + base_usable(block)) - 1;
}

static void *seal(char *block, size_t size)
{
    if (block) {
        block[size] = CANARY;
        *size_field(block) = size;
    }
    return block;
}

static size_t exact_usable(void *block)
{
    const size_t size = *size_field(block);
    if (((char *)block)[size] != CANARY)
        abort();
    return size;
}

static void *exact_alloc(size_t size, size_t alignment, bool zero)
{
    return seal(base_alloc(size + TRAILER, alignment, zero), size);
}

static void exact_free_sized(void *block, size_t size)
{
    if (size != exact_usable(block))
        abort();
    base_free(block);
}

static void exact_free(void *block)
{
    exact_free_sized(block, *size_field(block));
}

/* The base can move a mapping without touching its pages. */
static void *exact_resize(void *block, size_t size)
{
    if (exact_usable(block) > MIB && size > MIB)
        return seal(base_resize(block, size + TRAILER), size);
    return heap_move(block, size);
}

const struct heap heap = {exact_alloc, exact_free, exact_usable, exact_resize, exact_free_sized};
EXPORT_FAMILY()
