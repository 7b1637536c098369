/* The process's malloc: the C library's, or one that is preloaded. */
#include "../workloads/all.h"

#include <malloc.h>

static void subject_start(size_t window)
{
    (void)window;
}

INLINE void *subject_alloc(size_t size)
{
    return malloc(size);
}

INLINE void subject_free(void *block, size_t size)
{
    (void)size;
    free(block);
}

static void subject_purge(void)
{
    malloc_trim(0);
}
