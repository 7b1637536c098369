/* Moves the block at every realloc, even to the same size. */
#include "family.h"
#include "heap.h"

/* A copy touches every page, so there are no blocks larger than a machine can back. */
static void *bounded_alloc(size_t size, size_t alignment, bool zero)
{
    return size > 256 * MIB ? NULL : base_alloc(size, alignment, zero);
}

const struct heap heap = {bounded_alloc, base_free, base_usable, heap_move, NULL};
EXPORT_FAMILY()
