/* A pool's small blocks: the policy that moves grains between lists, bitmaps and the upstream. */
#include "pool_small.h"

#include "../core/pool_bitmap.h"
#include "../core/pool_reserve.h"
#include "guard.h"
#include "pool_chunks.h"

enum {
    /* A class starts a new pass over the bitmaps once this share of the pool has been freed into
     * them since its last, so those frees pay for the pass. */
    RESCAN_SHARE = 32,
    /* The lists are merged before the pool grows if they hold half of it, or this share of it and
     * the largest chunk's worth, or if the full ones alone would pay for a pass. Less than
     * DRAIN_FLOOR grains are not worth it. */
    DRAIN_SHARE = 16,
    DRAIN_FLOOR = 2048,
    /* Runs never merge across chunks, and each has a header, so only a refusal makes a tiny one. */
    MIN_CHUNK_GRAINS = 128,
    /* A run of fewer blocks than this did not repay the search for it. */
    SHORT_RUN = 8,
    /* How many times the least cap a cap may become. */
    CAP_RANGE = 16,
    /* A batch grows by a block for each so many grains that the pool holds. */
    GRAINS_PER_BATCH_BLOCK = 4096,
};

static struct hp_lists *lists_of(struct hp_pool *pool)
{
    return &pool->lists[pool->guarded];
}

/* Out of line, so that the usual case saves no registers. */
__attribute__((noinline)) static void find_and_mark(struct hp_pool *pool, struct hp_span span)
{
    const struct hp_chunk *chunk = hp_chunks_find(&pool->chunks, span.start);
    if (chunk == NULL)
        __builtin_trap(); /* the caller freed a block that is not this pool's */
    hp_bitmap_put(&chunk->bitmap, span.start, span.grains);
}

static inline void spill(struct hp_pool *pool, struct hp_span span)
{
    if (span.grains == 0)
        return;
    pool->spilled += span.grains;
    const struct hp_chunk *chunk = hp_chunks_guess(&pool->chunks, span.start);
    if (HP_LIKELY(chunk != NULL))
        hp_bitmap_put(&chunk->bitmap, span.start, span.grains);
    else
        find_and_mark(pool, span);
}

static size_t marked(const struct hp_pool *pool)
{
    return (size_t)(pool->spilled - pool->unmarked);
}

/* Past the cap, the block starts a new run, which the frees of its neighbours then join inline. */
static inline void overflow(struct hp_pool *pool, struct hp_cell *block, size_t k)
{
    struct hp_lists *lists = lists_of(pool);
    const struct hp_span run = hp_run_withdraw(lists, k);
    hp_run_place(lists, k, block, k);
    spill(pool, run);
}

void hp_small_free(struct hp_pool *pool, struct hp_cell *block, size_t k)
{
    if (!hp_lists_give(lists_of(pool), k, block))
        overflow(pool, block, k);
}

/* Moves every list, every run and the reserve to the bitmaps. */
static void drain(struct hp_pool *pool)
{
    struct hp_lists *lists = lists_of(pool);
    spill(pool, hp_run_withdraw(lists, HP_RESERVE));
    for (size_t k = 1; k <= HP_CLASSES; k++) {
        spill(pool, hp_run_withdraw(lists, k));
        while (hp_lists_has(lists, k))
            spill(pool, (struct hp_span){hp_lists_take(lists, k), k});
    }
}

size_t hp_small_free_grains(const struct hp_pool *pool)
{
    const struct hp_lists *lists = &pool->lists[pool->guarded];
    size_t grains = marked(pool);
    for (size_t k = 0; k <= HP_CLASSES; k++)
        grains += (lists->cap[k] - lists->room[k]) * k + hp_run_grains(lists, k);
    return grains;
}

static bool worth_draining(const struct hp_pool *pool)
{
    const size_t idle = hp_small_free_grains(pool) - marked(pool);
    const size_t held = pool->chunks.grains;
    const size_t slack = pool->chunk_limit / HP_GRAIN;
    const struct hp_lists *lists = &pool->lists[pool->guarded];
    size_t overflowed = 0;
    for (size_t k = 1; k <= HP_CLASSES; k++)
        overflowed += lists->room[k] == 0 ? lists->cap[k] * k : 0;
    return idle >= DRAIN_FLOOR && (idle >= held / 2 || idle >= held / DRAIN_SHARE + slack ||
                                   overflowed >= held / RESCAN_SHARE);
}

/* Blocks that come back from the bitmaps in short runs would have been cheaper to keep on their
 * list, so its cap rises. A long run shows that merging pays, and lowers the cap again. */
static inline void adapt_cap(struct hp_pool *pool, size_t k, size_t grains)
{
    struct hp_lists *lists = lists_of(pool);
    if (lists->head[k] != NULL)
        return;
    const size_t blocks = (uint32_t)grains / (uint32_t)k;
    size_t cap = lists->cap[k];
    if (blocks >= SHORT_RUN)
        cap = cap - pool->list_cap > blocks ? cap - blocks : pool->list_cap;
    else if (cap + 2 * blocks <= CAP_RANGE * pool->list_cap)
        cap += 2 * blocks;
    hp_lists_recap(lists, k, cap);
}

/* Goes on with the pass of class k, and makes the next free run that fits the reserve. */
static inline bool search(struct hp_pool *pool, size_t k)
{
    struct hp_cursor *cursor = &pool->cursors[k];
    for (; cursor->chunk != NULL; cursor->chunk = cursor->chunk->newer, cursor->grain = 0) {
        const struct hp_bitmap *bitmap = &cursor->chunk->bitmap;
        const struct hp_span run = hp_bitmap_take(bitmap, cursor->grain, k);
        if (run.grains != 0) {
            cursor->grain = (size_t)(run.start - bitmap->cells) + run.grains;
            pool->unmarked += run.grains;
            adapt_cap(pool, k, run.grains);
            hp_run_place(lists_of(pool), HP_RESERVE, run.start, run.grains);
            return true;
        }
    }
    return false;
}

/* Starts a new pass, if more than `grains` have been spilled since the last one began. */
static bool search_again(struct hp_pool *pool, size_t k, size_t grains)
{
    if (pool->spilled - pool->cursors[k].began <= grains)
        return false;
    pool->cursors[k] = (struct hp_cursor){.chunk = pool->chunks.oldest, .began = pool->spilled};
    return search(pool, k);
}

static bool adopt(struct hp_pool *pool, const struct hp_chunk *chunk)
{
    if (chunk == NULL)
        return false;
    if (pool->guarded)
        hp_guard_close(chunk->bitmap.cells, chunk->bitmap.grains * HP_GRAIN);
    hp_run_place(lists_of(pool), HP_RESERVE, chunk->bitmap.cells, chunk->bitmap.grains);
    return true;
}

/* After a refusal of `grains`: raids, merges, and asks for less and less, down to one block. */
static bool make_do(struct hp_pool *pool, size_t k, size_t grains)
{
    if (hp_reserve_raid(lists_of(pool), k))
        return true;
    drain(pool);
    if (search_again(pool, k, 0))
        return true;
    while (grains > k) {
        grains = grains / 2 > k ? grains / 2 : k;
        if (adopt(pool, hp_chunks_fetch_grains(&pool->chunks, grains)))
            return true;
    }
    return false;
}

/* Finds a new reserve once the pass of class k is over. */
__attribute__((noinline)) static bool replenish(struct hp_pool *pool, size_t k)
{
    const size_t held = pool->chunks.grains;
    if (search_again(pool, k, held / RESCAN_SHARE))
        return true;
    if (worth_draining(pool)) {
        drain(pool);
        if (search_again(pool, k, 0))
            return true;
    }
    const size_t limit = pool->chunk_limit / HP_GRAIN;
    if (held >= limit / 4)
        return adopt(pool, hp_chunks_fetch_pages(&pool->chunks, pool->chunk_limit)) ||
               make_do(pool, k, limit);
    const size_t wanted = hp_reserve_want(k, held);
    const size_t grains = wanted > MIN_CHUNK_GRAINS ? wanted : MIN_CHUNK_GRAINS;
    return adopt(pool, hp_chunks_fetch_grains(&pool->chunks, grains)) || make_do(pool, k, grains);
}

static size_t batch_of(const struct hp_pool *pool)
{
    const size_t blocks = HP_BATCH + pool->chunks.grains / GRAINS_PER_BATCH_BLOCK;
    return blocks < HP_MAX_BATCH ? blocks : HP_MAX_BATCH;
}

struct hp_cell *hp_small_alloc(struct hp_pool *pool, size_t k)
{
    struct hp_lists *lists = lists_of(pool);
    while (!hp_lists_has(lists, k)) {
        const struct hp_span scrap = hp_reserve_settle(lists, k);
        if (scrap.grains != 0)
            spill(pool, scrap);
        else if (hp_reserve_refill(lists, k, batch_of(pool)))
            break;
        else if (!search(pool, k) && !replenish(pool, k))
            return NULL;
    }
    return hp_lists_take(lists, k);
}

/* The cursors may point at chunks that are gone, so every class starts a new pass. */
static void rewind_all(struct hp_pool *pool)
{
    for (size_t k = 1; k <= HP_CLASSES; k++)
        pool->cursors[k] = (struct hp_cursor){.chunk = pool->chunks.oldest, .began = pool->spilled};
}

void hp_small_trim(struct hp_pool *pool)
{
    drain(pool);
    const size_t released = hp_chunks_release(&pool->chunks, false);
    pool->unmarked += released;
    if (released != 0)
        rewind_all(pool);
}

void hp_small_reset(struct hp_pool *pool)
{
    hp_chunks_release(&pool->chunks, true);
    hp_lists_init(lists_of(pool), pool->list_cap);
    pool->unmarked = pool->spilled;
    rewind_all(pool);
}

/* The inline path's way in. It skips the routing, which a small block does not need. */
__attribute__((flatten)) void hp_pool_free_miss(struct hp_pool *pool, void *block, size_t size)
{
    if (HP_LIKELY(!pool->guarded && hp_pool_is_inline(size)))
        overflow(pool, block, hp_class_of(size));
    else
        hp_pool_free_slow(pool, block, size, 1);
}
