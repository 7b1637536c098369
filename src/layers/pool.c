/* The pool's calls: each request is routed to a class or the first level, and retried on failure. */
#include <heapproof/pool.h>

#include "first_level.h"
#include "guard.h"
#include "pool_small.h"

#if __STDC_HOSTED__
#include <heapproof/os.h>
#endif

/* Returns false if there is no upstream to be had. */
static bool choose_upstreams(struct hp_pool *pool, const struct hp_allocator *upstream)
{
    if (upstream != NULL) {
        pool->chunks.upstream = pool->first_level.upstream = *upstream;
        return true;
    }
#if __STDC_HOSTED__
    /* LeakSanitizer follows the pointers in a chunk only if the chunk came from malloc. */
    pool->chunks.upstream = hp_guard_available() ? hp_os_malloc : hp_os_chunks;
    pool->first_level.upstream = hp_os_malloc;
    return true;
#else
    return false;
#endif
}

bool hp_pool_init_with(struct hp_pool *pool, const struct hp_pool_options *options)
{
    const size_t cap = options->list_cap != 0 ? options->list_cap : HP_POOL_LIST_CAP;
    const size_t limit = options->chunk_limit != 0 ? options->chunk_limit : HP_POOL_CHUNK_LIMIT;
    if (cap > HP_POOL_MAX_LIST_CAP || limit < HP_POOL_MIN_CHUNK_LIMIT ||
        limit > HP_POOL_CHUNK_LIMIT || limit % HP_PAGE_SIZE != 0)
        return false;
    *pool = (struct hp_pool){
        .guarded = hp_guard_available() && !options->unguarded,
        .list_cap = cap,
        .chunk_limit = limit,
        .oom = options->oom,
    };
    hp_small_reset(pool);
    return choose_upstreams(pool, options->upstream);
}

void hp_pool_init(struct hp_pool *pool, const struct hp_allocator *upstream)
{
    if (!hp_pool_init_with(pool, &(struct hp_pool_options){.upstream = upstream}))
        __builtin_trap(); /* a freestanding build has no default upstream */
}

void hp_pool_destroy(struct hp_pool *pool)
{
    hp_first_level_free_all(&pool->first_level);
    hp_small_reset(pool);
}

size_t hp_pool_trim(struct hp_pool *pool)
{
    const size_t held = pool->chunks.bytes;
    hp_small_trim(pool);
    return held - pool->chunks.bytes;
}

struct hp_pool_stats hp_pool_stats(const struct hp_pool *pool)
{
    const size_t free_grains = hp_small_free_grains(pool);
    return (struct hp_pool_stats){
        .held = pool->chunks.bytes + pool->first_level.bytes,
        .live = (pool->chunks.grains - free_grains) * HP_GRAIN + pool->first_level.live,
        .free = free_grains * HP_GRAIN,
    };
}

/* After a failure: whether anything has changed, so that the whole request is worth another try.
 * A chunk that goes back may be just what the upstream lacked. */
static bool relieve(struct hp_pool *pool, size_t size)
{
    return hp_pool_trim(pool) != 0 ||
           (pool->oom.relieve != NULL && pool->oom.relieve(pool->oom.context, size));
}

static bool possible(size_t size, size_t alignment)
{
    return size <= HP_FIRST_LEVEL_MAX && alignment != 0 && (alignment & (alignment - 1)) == 0;
}

static size_t with_redzone(const struct hp_pool *pool, size_t size)
{
    return pool->guarded ? size + HP_GUARD_REDZONE : size;
}

/* The class that serves a request, or 0 for the first level. */
static size_t route(size_t size, size_t alignment)
{
    if (size > HP_POOL_MAX_SMALL || alignment > 16)
        return 0;
    const size_t k = hp_class_of(size);
    return alignment == 16 ? k + k % 2 : k;
}

void *hp_pool_alloc_slow(struct hp_pool *pool, size_t size, size_t alignment)
{
    if (!possible(size, alignment))
        return NULL;
    const size_t padded = with_redzone(pool, size);
    const size_t k = route(padded, alignment);
    void *block = NULL;
    do
        block = k != 0 ? (void *)hp_small_alloc(pool, k)
                       : hp_first_level_alloc(&pool->first_level, padded, alignment);
    while (block == NULL && relieve(pool, size));
    if (block != NULL && pool->guarded) {
        hp_guard_close(block, (padded + HP_GRAIN - 1) / HP_GRAIN * HP_GRAIN);
        hp_guard_open(block, size);
    }
    return block;
}

void hp_pool_free_slow(struct hp_pool *pool, void *block, size_t size, size_t alignment)
{
    const size_t padded = with_redzone(pool, size);
    const size_t k = route(padded, alignment);
    if (k == 0) {
        hp_first_level_free(&pool->first_level, block, padded);
        return;
    }
    if (pool->guarded)
        hp_guard_close(block, k * HP_GRAIN);
    hp_small_free(pool, block, k);
}

void *hp_pool_resize_aligned(struct hp_pool *pool, void *block, size_t old_size, size_t new_size,
                             size_t alignment)
{
    if (block == NULL)
        return hp_pool_alloc_aligned(pool, new_size, alignment);
    if (!possible(new_size, alignment))
        return NULL;
    const size_t k = route(new_size, alignment);
    void *moved = NULL;
    /* A guarded block always moves, which shows up any pointer to the old one. */
    if (k == route(old_size, alignment) && !pool->guarded) {
        if (k != 0)
            return block;
        do
            moved = hp_first_level_resize(&pool->first_level, block, old_size, new_size);
        while (moved == NULL && relieve(pool, new_size));
        return moved;
    }
    moved = hp_pool_alloc_aligned(pool, new_size, alignment);
    if (moved != NULL) {
        __builtin_memcpy(moved, block, old_size < new_size ? old_size : new_size);
        hp_pool_free_aligned(pool, block, old_size, alignment);
    }
    return moved;
}

void *hp_pool_resize(struct hp_pool *pool, void *block, size_t old_size, size_t new_size)
{
    return hp_pool_resize_aligned(pool, block, old_size, new_size, 1);
}

static void *allocator_alloc(void *pool, size_t size, size_t alignment)
{
    return hp_pool_alloc_aligned(pool, size, alignment);
}

static void *allocator_resize(void *pool, void *block, size_t old_size, size_t new_size,
                              size_t alignment)
{
    return hp_pool_resize_aligned(pool, block, old_size, new_size, alignment);
}

static void allocator_free(void *pool, void *block, size_t size, size_t alignment)
{
    hp_pool_free_aligned(pool, block, size, alignment);
}

struct hp_allocator hp_pool_allocator(struct hp_pool *pool)
{
    return (struct hp_allocator){pool, allocator_alloc, allocator_resize, allocator_free};
}
