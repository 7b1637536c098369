/* The pool as a fuzz target. */
#include "../../src/layers/first_level.h"
#include "../../src/layers/pool_chunks.h"

#include <heapproof/adapter.h>
#include <heapproof/pool.h>

/* The shipped settings first. Small ones let a short trace reach the cap and the paged chunks. */
static const struct hp_pool_options variants[] = {
    {0},
    {.list_cap = 1},
    {.list_cap = 4, .chunk_limit = HP_POOL_MIN_CHUNK_LIMIT},
    {.list_cap = 32, .chunk_limit = 16 * HP_PAGE_SIZE},
};

static bool pool_init(void *pool, const struct hp_host *host)
{
    struct hp_pool_options options = variants[host->variant];
    options.upstream = &host->upstream;
    options.oom = host->oom;
    return hp_pool_init_with(pool, &options);
}

static void pool_destroy(void *pool)
{
    hp_pool_destroy(pool);
}

static void *pool_alloc(void *pool, size_t size, size_t alignment)
{
    return alignment == 0 ? hp_pool_alloc(pool, size)
                          : hp_pool_alloc_aligned(pool, size, alignment);
}

static void pool_free(void *pool, void *block, size_t size, size_t alignment)
{
    if (alignment == 0)
        hp_pool_free(pool, block, size);
    else
        hp_pool_free_aligned(pool, block, size, alignment);
}

static void *pool_resize(void *pool, void *block, size_t old_size, size_t new_size,
                         size_t alignment)
{
    if (alignment == 0)
        return hp_pool_resize(pool, block, old_size, new_size);
    return hp_pool_resize_aligned(pool, block, old_size, new_size, alignment);
}

static void pool_trim(void *pool)
{
    hp_pool_trim(pool);
}

/* The documented cost of a small block, or 0 for one that goes to the upstream. */
static size_t small_size(size_t size, size_t alignment)
{
    if (size > 128 || alignment > 16)
        return 0;
    const size_t unit = alignment == 16 ? 16 : 8;
    return size == 0 ? unit : (size + unit - 1) & ~(unit - 1);
}

static size_t pool_alignment_for(size_t size)
{
    return small_size(size, 0) % 16 == 0 ? 16 : 8;
}

static size_t pool_footprint(void *pool, void *block, size_t size, size_t alignment)
{
    (void)pool;
    (void)block;
    const size_t small = small_size(size, alignment);
    return small != 0 ? small : hp_first_level_footprint(size);
}

static struct hp_need pool_need(void *pool, size_t size, size_t alignment)
{
    (void)pool;
    const size_t small = small_size(size, alignment);
    if (small == 0)
        return (struct hp_need){0};
    return (struct hp_need){small, small % 16 == 0 ? 16 : 8, hp_chunk_size(small / HP_GRAIN)};
}

static void walk_class(const struct hp_lists *lists, size_t k, struct hp_walk *walk)
{
    const size_t size = k * HP_GRAIN;
    size_t length = 0;
    hp_walk_list(walk, size, size, HP_FIT_SAME_SIZE);
    for (const struct hp_cell *block = lists->head[k]; block != NULL; block = block->link) {
        hp_walk_free(walk, block, size);
        length++;
    }
    hp_walk_agree(walk, "the length of a list", lists->cap[k] - lists->room[k], length);
    for (const struct hp_cell *block = lists->next[k]; block != lists->end[k]; block += k)
        hp_walk_free(walk, block, size);
}

/* The first grain from `from` up whose bit differs from those of `same`, or the end. */
static size_t skip(const struct hp_bitmap *bitmap, size_t from, uint64_t same)
{
    while (from < bitmap->grains) {
        const uint64_t others = (bitmap->words[from / 64] ^ same) >> from % 64;
        if (others != 0) {
            from += (size_t)__builtin_ctzll(others);
            break;
        }
        from += 64 - from % 64;
    }
    return from < bitmap->grains ? from : bitmap->grains;
}

/* Returns the number of grains that are marked. */
static size_t walk_chunk(const struct hp_chunk *chunk, struct hp_walk *walk)
{
    const struct hp_bitmap *bitmap = &chunk->bitmap;
    size_t marked = 0;
    hp_walk_overhead(walk, chunk->block, (size_t)((char *)bitmap->cells - (char *)chunk->block));
    for (size_t first = skip(bitmap, 0, 0); first < bitmap->grains;) {
        const size_t end = skip(bitmap, first, UINT64_MAX);
        hp_walk_free(walk, bitmap->cells + first, (end - first) * HP_GRAIN);
        marked += end - first;
        first = skip(bitmap, end, 0);
    }
    return marked;
}

static void pool_walk(void *heap, struct hp_walk *walk)
{
    const struct hp_pool *pool = heap;
    const struct hp_lists *lists = pool->lists;
    for (size_t k = 1; k <= HP_CLASSES; k++)
        walk_class(lists, k, walk);

    hp_walk_list(walk, HP_GRAIN, SIZE_MAX, HP_FIT_LARGER);
    if (lists->next[HP_RESERVE] != lists->end[HP_RESERVE])
        hp_walk_free(walk, lists->next[HP_RESERVE],
                     (size_t)(lists->end[HP_RESERVE] - lists->next[HP_RESERVE]) * HP_GRAIN);

    /* Passes over the bitmaps are amortised, so only a failure is sure to follow one. */
    hp_walk_list(walk, HP_GRAIN, SIZE_MAX, HP_FIT_NONE);
    size_t marked = 0;
    size_t grains = 0;
    for (const struct hp_chunk *chunk = pool->chunks.oldest; chunk != NULL; chunk = chunk->newer) {
        marked += walk_chunk(chunk, walk);
        grains += chunk->bitmap.grains;
    }
    hp_walk_agree(walk, "the grains in the bitmaps", pool->spilled - pool->unmarked, marked);
    hp_walk_agree(walk, "the grains in the chunks", pool->chunks.grains, grains);
    if (pool->chunks.table != NULL)
        hp_walk_overhead(walk, (const void *)pool->chunks.table,
                         (pool->chunks.mask + 1) * sizeof(struct hp_chunk *));
}

const struct hp_target hp_target = {
    .name = "pool",
    .heap_size = sizeof(struct hp_pool),
    .variants = sizeof variants / sizeof *variants,
    .init = pool_init,
    .destroy = pool_destroy,
    .alloc = pool_alloc,
    .free = pool_free,
    .resize = pool_resize,
    .trim = pool_trim,
    .alignment_for = pool_alignment_for,
    .max_alignment = (size_t)1 << 16,
    .resize_keeps_alignment = true,
    .free_takes_null = true,
    .grows = true,
    .calls_oom = true,
    .returns_idle = true,
    .walk = pool_walk,
    .footprint = pool_footprint,
    .need = pool_need,
    .before_failure = HP_FIT_MERGED,
};
