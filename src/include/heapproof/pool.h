/* The size-class pool: blocks with no header, for callers who know the size when they free.
 *
 * A block of up to 128 bytes costs its size rounded up to 8. It is 8-aligned, and 16-aligned if the
 * rounded size is a multiple of 16. Larger blocks come from the upstream, and are 16-aligned.
 *
 * Nothing here locks: use one pool per thread, or hold a lock around every call on a shared one.
 * Separate pools share no state. */
#ifndef HEAPPROOF_POOL_H
#define HEAPPROOF_POOL_H

#include <heapproof/core/pool_lists.h>
#include <heapproof/pool_state.h>

#define HP_POOL_LIST_CAP ((size_t)16384)
#define HP_POOL_MAX_LIST_CAP ((size_t)1 << 20)
#define HP_POOL_CHUNK_LIMIT ((size_t)2 << 20)
#define HP_POOL_MIN_CHUNK_LIMIT ((size_t)4096)

/* A field that is 0 takes its default. */
struct hp_pool_options {
    /* Copied. The default is the operating system; a freestanding build has none. */
    const struct hp_allocator *upstream;
    struct hp_oom_handler oom;
    /* The blocks that a free list holds before frees start to merge: HP_POOL_LIST_CAP by default,
     * and at most HP_POOL_MAX_LIST_CAP. Where merging gains little, a list may hold 16 times that. */
    size_t list_cap;
    /* The bytes in each chunk of a large pool, and so the unit in which it is trimmed: whole pages,
     * from HP_POOL_MIN_CHUNK_LIMIT to the default, HP_POOL_CHUNK_LIMIT, which is a huge page. */
    size_t chunk_limit;
    /* In a program with AddressSanitizer, do not poison free memory or put redzones after blocks. */
    bool unguarded;
};

/* In bytes. What is held, and neither live nor free, is bookkeeping. */
struct hp_pool_stats {
    size_t held; /* from the upstream */
    size_t live; /* in blocks that have not been freed; small ones count as rounded up to 8 */
    size_t free; /* ready to serve small blocks */
};

#ifdef __cplusplus
extern "C" {
#endif

/* Makes an empty pool. It allocates nothing and cannot fail. NULL is the default upstream, which
 * a freestanding build lacks: there it traps. */
void hp_pool_init(struct hp_pool *pool, const struct hp_allocator *upstream);

/* The same, with options. Returns false, and makes no pool, if one is out of its range. */
bool hp_pool_init_with(struct hp_pool *pool, const struct hp_pool_options *options);

/* Returns everything to the upstream, live blocks too. The pool is then empty, and still usable. */
void hp_pool_destroy(struct hp_pool *pool);

/* Merges all free blocks, returns the chunks that are wholly free, and says how many bytes went.
 * Linear in the number of listed blocks and the size of the bitmaps. */
size_t hp_pool_trim(struct hp_pool *pool);

/* Constant time. */
struct hp_pool_stats hp_pool_stats(const struct hp_pool *pool);

/* Keeps the first min(old_size, new_size) bytes, and may move the block. On failure it returns NULL
 * and the block stays whole. A NULL block is allocated; a new size of 0 is a block like any other. */
void *hp_pool_resize(struct hp_pool *pool, void *block, size_t old_size, size_t new_size);
void *hp_pool_resize_aligned(struct hp_pool *pool, void *block, size_t old_size, size_t new_size,
                             size_t alignment);

/* The pool as an upstream for another layer. It holds the pool's address. */
struct hp_allocator hp_pool_allocator(struct hp_pool *pool);

/* What the inline calls below fall back on. */
void *hp_pool_alloc_slow(struct hp_pool *pool, size_t size, size_t alignment);
void hp_pool_free_slow(struct hp_pool *pool, void *block, size_t size, size_t alignment);
void hp_pool_free_miss(struct hp_pool *pool, void *block, size_t size);

#ifdef __cplusplus
}
#endif

/* Leaving 0 to the library spares the inline path a test. */
static inline bool hp_pool_is_inline(size_t size)
{
    return size != 0 && size <= HP_POOL_MAX_SMALL;
}

/* Returns NULL when no free run fits, the upstream refuses even one block, and the handler has
 * nothing more to free. A size of 0 gets a block of its own. Amortised constant time, except that
 * each refusal by the upstream may cost a pass over the bitmaps. */
static inline void *hp_pool_alloc(struct hp_pool *pool, size_t size)
{
    if (HP_LIKELY(hp_pool_is_inline(size)) &&
        HP_LIKELY(hp_lists_has(pool->lists, hp_class_of(size))))
        return hp_lists_take(pool->lists, hp_class_of(size));
    return hp_pool_alloc_slow(pool, size, 1);
}

/* `size` is what the block was asked with. Freeing NULL does nothing. Amortised constant time. */
static inline void hp_pool_free(struct hp_pool *pool, void *block, size_t size)
{
    if (!HP_LIKELY(block != NULL))
        return;
    if (!HP_LIKELY(hp_pool_is_inline(size)))
        hp_pool_free_slow(pool, block, size, 1);
    else if (!HP_LIKELY(hp_lists_give(pool->lists, hp_class_of(size), (struct hp_cell *)block)))
        hp_pool_free_miss(pool, block, size);
}

/* Whether every block of `size` bytes has this alignment anyway. */
static inline bool hp_pool_aligns(size_t size, size_t alignment)
{
    return alignment == 1 || alignment == 2 || alignment == 4 || alignment == 8 ||
           (alignment == 16 && size % 16 == 0 && size != 0);
}

/* Returns NULL also if `alignment` is no power of two. Above 16, blocks come from the upstream. */
static inline void *hp_pool_alloc_aligned(struct hp_pool *pool, size_t size, size_t alignment)
{
    if (hp_pool_aligns(size, alignment))
        return hp_pool_alloc(pool, size);
    return hp_pool_alloc_slow(pool, size, alignment);
}

/* `size` and `alignment` are what the block was asked with. */
static inline void hp_pool_free_aligned(struct hp_pool *pool, void *block, size_t size,
                                        size_t alignment)
{
    if (hp_pool_aligns(size, alignment))
        hp_pool_free(pool, block, size);
    else if (block != NULL)
        hp_pool_free_slow(pool, block, size, alignment);
}

#endif
