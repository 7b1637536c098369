/* Chooses between the arenas and the next allocator, which also serves a small request that the
 * arenas cannot. */
#include "plain.h"
#include "arena.h"
#include "cache.h"

#include <string.h>

static bool is_small(size_t size, size_t alignment)
{
    return size <= HP_HEAP_MAX_SMALL && alignment <= HP_HEAP_MAX_SMALL - size + HP_HEAP_GRANULE;
}

/* Gives the system what the arenas do not use, so that a request is worth making again. */
static bool make_room(size_t size)
{
    if (size > PTRDIFF_MAX)
        return false;
    hp_cache_flush();
    return hp_arena_trim_all();
}

static void *next_alloc(size_t size, size_t alignment)
{
    const struct hp_next *next = hp_next();
    if (alignment <= HP_HEAP_GRANULE)
        return next->malloc(size > HP_HEAP_GRANULE ? size : HP_HEAP_GRANULE);
    return next->memalign(alignment, size);
}

static void *alloc_large(size_t size, size_t alignment)
{
    void *block = next_alloc(size, alignment);
    return block || !make_room(size) ? block : next_alloc(size, alignment);
}

void *hp_plain_alloc(size_t size, size_t alignment)
{
    void *block = NULL;
    if (is_small(size, alignment))
        block = alignment <= HP_HEAP_GRANULE
                    ? hp_cache_alloc(size)
                    : hp_arena_alloc(hp_this_cache->arena, size, alignment);
    return block ? block : alloc_large(size, alignment);
}

void *hp_plain_alloc_zeroed(size_t size)
{
    if (size <= HP_HEAP_MAX_SMALL) {
        void *block = hp_plain_alloc(size, HP_HEAP_GRANULE);
        return block ? memset(block, 0, size) : NULL;
    }
    void *block = hp_next()->calloc(1, size);
    return block || !make_room(size) ? block : hp_next()->calloc(1, size);
}

void hp_plain_free(void *block)
{
    if (!hp_regions_hold(block))
        hp_next()->free(block);
    else if (!hp_cache_try_free(block))
        hp_cache_free(block);
}

void *hp_plain_resize(void *block, size_t size)
{
    if (!hp_regions_hold(block)) {
        void *resized = hp_next()->realloc(block, size);
        return resized || !make_room(size) ? resized : hp_next()->realloc(block, size);
    }
    /* Two steps in the cache cost less than the lock that a resize in the heap would take. */
    const size_t usable = hp_cache_usable_size(block);
    if (size <= usable && 2 * hp_heap_block_size_for(size) > usable)
        return block;
    void *moved = hp_plain_alloc(size, HP_HEAP_GRANULE);
    if (!moved)
        return size <= usable ? block : NULL;
    memcpy(moved, block, size < usable ? size : usable);
    hp_plain_free(block);
    return moved;
}

size_t hp_plain_usable_size(void *block)
{
    return hp_regions_hold(block) ? hp_cache_usable_size(block)
                                  : hp_next()->malloc_usable_size(block);
}

bool hp_plain_trim(size_t pad)
{
    const bool had_idle = make_room(0);
    return hp_next()->malloc_trim(pad) != 0 || had_idle;
}

static void *uncached_alloc(void *context, size_t size, size_t alignment)
{
    (void)context;
    void *block = is_small(size, alignment) ? hp_arena_alloc(NULL, size, alignment) : NULL;
    return block ? block : alloc_large(size, alignment);
}

static void uncached_free(void *context, void *block, size_t size, size_t alignment)
{
    (void)context, (void)size, (void)alignment;
    if (hp_regions_hold(block))
        hp_arena_free_many(&block, 1);
    else
        hp_next()->free(block);
}

static void *uncached_resize(void *context, void *block, size_t old_size, size_t new_size,
                             size_t alignment)
{
    if (!hp_regions_hold(block) && alignment <= HP_HEAP_GRANULE && new_size > HP_HEAP_MAX_SMALL)
        return hp_plain_resize(block, new_size);
    void *moved = uncached_alloc(context, new_size, alignment);
    if (moved) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        uncached_free(context, block, old_size, alignment);
    }
    return moved;
}

const struct hp_allocator hp_plain_uncached = {NULL, uncached_alloc, uncached_resize,
                                               uncached_free};
