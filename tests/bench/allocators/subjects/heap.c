/* The small-block heap, with its default upstreams. */
#include "../workloads/all.h"

#include <heapproof/heap.h>

static struct hp_heap heap;

static void subject_start(size_t window)
{
    (void)window;
    hp_heap_init(&heap, NULL, NULL, NULL);
}

INLINE void *subject_alloc(size_t size)
{
    return hp_heap_alloc(&heap, size);
}

INLINE void subject_free(void *block, size_t size)
{
    (void)size;
    hp_heap_free(&heap, block);
}

static void subject_purge(void)
{
    hp_heap_trim(&heap);
}
