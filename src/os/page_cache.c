/* Delays the return of pages to the operating system, so that they can be used again for nothing. */
#include <heapproof/os.h>
#include <heapproof/page_cache.h>

#include <stdint.h>
#include <string.h>

#define HALF_HUGE (HP_HUGE_PAGE_SIZE / 2)

/* From this many reserved bytes, one huge page more adds no more than half. */
#define HUGE_FROM (2 * HP_HUGE_PAGE_SIZE)

static struct hp_cached_range take(struct hp_page_cache *cache, size_t index)
{
    const struct hp_cached_range range = cache->ranges[index];
    cache->cached -= range.size;
    cache->count--;
    memmove(&cache->ranges[index], &cache->ranges[index + 1],
            (cache->count - index) * sizeof range);
    return range;
}

static void give_back(struct hp_cached_range range)
{
    if (range.released)
        hp_os_pages.release(hp_os_pages.context, range.start, range.size);
    else
        hp_os_pages.decommit(hp_os_pages.context, range.start, range.size);
}

static void keep(struct hp_page_cache *cache, struct hp_cached_range range)
{
    if (range.size > cache->limit) {
        give_back(range);
        return;
    }
    while (cache->count == HP_PAGE_CACHE_RANGES || range.size > cache->limit - cache->cached)
        give_back(take(cache, 0));
    cache->ranges[cache->count++] = range;
    cache->cached += range.size;
}

/* Drops the ranges that overlap [start, start + size), so that giving them back later cannot wipe
 * pages in use. One that sticks out is given back now, except for the overlap. */
static void forget(struct hp_page_cache *cache, char *start, size_t size)
{
    const uintptr_t from = (uintptr_t)start;
    const uintptr_t to = from + size;
    for (size_t index = cache->count; index-- > 0;) {
        const uintptr_t low = (uintptr_t)cache->ranges[index].start;
        const uintptr_t high = low + cache->ranges[index].size;
        if (high <= from || to <= low)
            continue;
        const struct hp_cached_range range = take(cache, index);
        if (low < from)
            hp_os_pages.decommit(hp_os_pages.context, range.start, from - low);
        if (to < high)
            hp_os_pages.decommit(hp_os_pages.context, start + size, high - to);
    }
}

static void *reserve_cached(struct hp_page_cache *cache, size_t size, size_t alignment)
{
    for (size_t index = cache->count; index-- > 0;) {
        const struct hp_cached_range *range = &cache->ranges[index];
        if (range->released && range->size == size && (uintptr_t)range->start % alignment == 0)
            return take(cache, index).start;
    }
    return NULL;
}

/* Makes a huge page, and caches the half that is not needed yet. */
static void *reserve_half_huge(struct hp_page_cache *cache)
{
    char *start = hp_os_huge_page();
    if (start != NULL)
        keep(cache, (struct hp_cached_range){start + HALF_HUGE, HALF_HUGE, true});
    return start;
}

static void *reserve(void *context, size_t size, size_t alignment)
{
    struct hp_page_cache *cache = context;
    void *start = reserve_cached(cache, size, alignment);
    if (start == NULL && size == HALF_HUGE && alignment <= HP_HUGE_PAGE_SIZE &&
        cache->reserved >= HUGE_FROM && cache->limit >= HALF_HUGE)
        start = reserve_half_huge(cache);
    if (start == NULL)
        start = hp_os_pages.reserve(hp_os_pages.context, size, alignment);
    if (start == NULL) {
        hp_page_cache_flush(cache); /* it may hold the address space that is lacking */
        start = hp_os_pages.reserve(hp_os_pages.context, size, alignment);
    }
    if (start != NULL)
        cache->reserved += size;
    return start;
}

static bool commit(void *context, void *start, size_t size)
{
    forget(context, start, size);
    return hp_os_pages.commit(hp_os_pages.context, start, size);
}

static void decommit(void *context, void *start, size_t size)
{
    keep(context, (struct hp_cached_range){start, size, false});
}

static void release(void *context, void *start, size_t size)
{
    struct hp_page_cache *cache = context;
    forget(cache, start, size);
    cache->reserved -= size;
    keep(cache, (struct hp_cached_range){start, size, true});
}

struct hp_pages hp_page_cache_init(struct hp_page_cache *cache, size_t limit)
{
    cache->limit = limit;
    cache->cached = cache->reserved = cache->count = 0;
    return (struct hp_pages){cache, reserve, commit, decommit, release};
}

void hp_page_cache_flush(struct hp_page_cache *cache)
{
    while (cache->count != 0)
        give_back(take(cache, cache->count - 1));
}
