/* jemalloc, with its sized free. */
#include "../workloads/all.h"

#include <jemalloc/jemalloc.h>

#define QUOTE(text) #text
#define PURGE(arena) "arena." QUOTE(arena) ".purge"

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
    sdallocx(block, size, 0);
}

static void subject_purge(void)
{
    if (mallctl("thread.tcache.flush", NULL, NULL, NULL, 0) != 0 ||
        mallctl(PURGE(MALLCTL_ARENAS_ALL), NULL, NULL, NULL, 0) != 0)
        errx(2, "jemalloc refused to purge");
}
