/* Gives far more than was asked, and declines large sizes and alignments. */
#include "family.h"
#include "heap.h"

static void *generous_alloc(size_t size, size_t alignment, bool zero)
{
    if (size > 64 * MIB || alignment > 64 * KIB)
        return NULL;
    return base_alloc(4 * size + KIB, alignment, zero);
}

const struct heap heap = {generous_alloc, base_free, base_usable, heap_move, NULL};
EXPORT_FAMILY()
