/* mimalloc, through its fastest calls: a named heap, and the entry for small sizes. */
#include "../workloads/all.h"

#include <mimalloc.h>

static mi_heap_t *heap;

static void subject_start(size_t window)
{
    (void)window;
    heap = mi_heap_get_default();
}

INLINE void *subject_alloc(size_t size)
{
    return size <= MI_SMALL_SIZE_MAX ? mi_heap_malloc_small(heap, size)
                                     : mi_heap_malloc(heap, size);
}

INLINE void subject_free(void *block, size_t size)
{
    (void)size;
    mi_free(block);
}

static void subject_purge(void)
{
    mi_collect(true);
}
