/* The pool, with its default upstream. */
#include "../workloads/all.h"

#include <heapproof/pool.h>

static struct hp_pool pool;

static void subject_start(size_t window)
{
    (void)window;
    hp_pool_init(&pool, NULL);
}

INLINE void *subject_alloc(size_t size)
{
    return hp_pool_alloc(&pool, size);
}

INLINE void subject_free(void *block, size_t size)
{
    hp_pool_free(&pool, block, size);
}

static void subject_purge(void)
{
    hp_pool_trim(&pool);
}
