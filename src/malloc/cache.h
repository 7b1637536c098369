/* Each thread's cache of small blocks: a stack of pointers for each block size, used with no lock.
 *
 * To its heap a cached block is live, so the cache has to see a double free itself. It writes a
 * mark over the block's first word. Freeing a marked block, from any thread, is a double free. A
 * block that has lost its mark when it leaves the cache was written to, or is in there twice. */
#ifndef HEAPPROOF_CACHE_H
#define HEAPPROOF_CACHE_H

#include "next.h"
#include "regions.h"

#include <stdalign.h>

#define HP_LIKELY(condition) __builtin_expect((condition) != 0, 1)

typedef uint64_t __attribute__((may_alias)) hp_mark;

struct hp_bin {
    alignas(HP_HEAP_GRANULE) void **top;
    void **bottom, **limit;
    uint32_t batch;   /* how many blocks the next refill takes */
    uint32_t spilled; /* how many it has had no room for since the last refill */
};

struct hp_cache {
    struct hp_bin bins[HP_HEAP_LISTS + 1]; /* by block size in granules */
    uint64_t secret;
    struct hp_arena *arena;
    size_t budget;     /* bytes of blocks by which the bins may still grow */
    unsigned refusals; /* of growth, for want of budget */
};

/* Never NULL: a thread without a cache has one whose bins have no room. */
extern __attribute__((visibility("hidden"))) HP_THREAD_LOCAL struct hp_cache *hp_this_cache;

static inline hp_mark hp_cache_mark_for(uint64_t secret, const void *block)
{
    return secret ^ (uintptr_t)block;
}

/* Scales the size in one step. Dividing it first would lengthen the wait between a free and the
 * next malloc. */
static inline struct hp_bin *hp_cache_bin(struct hp_cache *cache, size_t block_size)
{
    _Static_assert(sizeof(struct hp_bin) % HP_HEAP_GRANULE == 0, "the scale is whole");
    return (struct hp_bin *)((char *)cache->bins +
                             block_size * (sizeof(struct hp_bin) / HP_HEAP_GRANULE));
}

/* For `size` <= HP_HEAP_MAX_SMALL. Returns NULL when `hp_cache_alloc` must do it. */
static inline void *hp_cache_try_alloc(size_t size)
{
    struct hp_cache *cache = hp_this_cache;
    struct hp_bin *bin = hp_cache_bin(cache, hp_heap_block_size_for(size));
    void **top = bin->top;
    if (!HP_LIKELY(top != bin->bottom))
        return NULL;
    hp_mark *block = top[-1];
    if (!HP_LIKELY(*block == hp_cache_mark_for(cache->secret, block)))
        return NULL;
    bin->top = top - 1;
    *block = 0;
    return block;
}

/* For an address in a region. Returns false when `hp_cache_free` must do it. */
static inline bool hp_cache_try_free(void *block)
{
    const size_t block_size = hp_heap_block_size(block);
    if (!HP_LIKELY(block_size != 0))
        return false;
    struct hp_cache *cache = hp_this_cache;
    struct hp_bin *bin = hp_cache_bin(cache, block_size);
    void **top = bin->top;
    const hp_mark mark = hp_cache_mark_for(cache->secret, block);
    if (!HP_LIKELY(top != bin->limit && *(hp_mark *)block != mark))
        return false;
    *(hp_mark *)block = mark;
    *top = block;
    bin->top = top + 1;
    return true;
}

/* Once, before any other function here. */
void hp_cache_start(void);

/* A small block, or NULL when memory is out. */
void *hp_cache_alloc(size_t size);

/* These take an address in a region, and abort with a message if it is not a live block's. */
void hp_cache_free(void *block);
size_t hp_cache_usable_size(const void *block);

/* Returns the calling thread's cached blocks to their heaps. */
void hp_cache_flush(void);

#endif
