/* Spins for ever in its first call. */
#include "family.h"
#include "heap.h"

static volatile bool ready;

static void *hostile_alloc(size_t size, size_t alignment, bool zero)
{
    while (!ready)
        continue;
    return base_alloc(size, alignment, zero);
}

const struct heap heap = {hostile_alloc, base_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
