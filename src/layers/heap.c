/* The small-block heap's calls: each picks a group, or the upstream, and hands the work on.
 *
 * What is rare in `hp_heap_alloc` and `hp_heap_free` is a tail call, so that they save no registers
 * for it. */
#include "guard.h"
#include "heap_hollow.h"
#include "heap_large.h"
#include "heap_misuse.h"
#include "heap_shelves.h"

#include <heapproof/heap.h>
#include <heapproof/os.h>

#include <string.h>

#define RARE __attribute__((noinline)) static

/* The current group of a heap that has none. It has no room, so it is never written. Its `pages`
 * are no address that `hp_region_pages_of` can give. */
static const struct hp_heap_group no_group = {.pages = (struct hp_group_pages *)HP_HEAP_GRANULE};
#define NO_GROUP ((struct hp_heap_group *)&no_group)

static size_t granules_for(size_t size)
{
    return hp_heap_block_size_for(size) / HP_HEAP_GRANULE;
}

/* The group that holds an address, or NULL if the heap does not own it. */
HP_HEAP_HOT struct hp_heap_group *group_of(const struct hp_heap *heap, const void *address)
{
    if (heap->current->pages == hp_region_pages_of(address))
        return heap->current;
    struct hp_heap_region *region = hp_heap_region_of(heap, address);
    return region == NULL ? NULL : hp_region_group_of(region, address);
}

RARE void *unpoisoned(void *block, size_t size)
{
    hp_guard_open(block, size);
    return block;
}

HP_HEAP_HOT void *lend(struct hp_group_pages *pages, size_t start, size_t size)
{
    void *block = &pages->at[start + 1];
    return __builtin_expect(hp_guard_available(), 0) ? unpoisoned(block, size) : block;
}

static void shelve_current(struct hp_heap *heap)
{
    if (heap->current != NO_GROUP)
        hp_shelf_add(heap, heap->current);
    heap->current = NO_GROUP;
}

/* Sees to it that the current group has a free block of `granules`; false when memory is out. */
HP_HEAP_HOT bool make_room(struct hp_heap *heap, size_t granules)
{
    if (hp_group_fitting(&heap->current->core, granules) != 0)
        return true;
    struct hp_heap_group *group = hp_shelf_take(heap, granules);
    if (group == NULL && (group = hp_region_commit_group(heap)) == NULL)
        return false;
    hp_hollow_make_whole(group);
    shelve_current(heap);
    group->largest = HP_HEAP_LISTS;
    heap->current = group;
    return true;
}

/* The end of the first block on the first list that fits. The group has one. */
HP_HEAP_HOT size_t first_fit(const struct hp_group *group, size_t granules)
{
    const size_t passed = (unsigned)__builtin_ctzll(hp_group_fitting(group, granules));
    return group->heads[granules - 1 + passed];
}

HP_HEAP_HOT void *alloc_in(struct hp_heap_group *group, size_t size)
{
    struct hp_group_pages *pages = group->pages;
    const size_t end = first_fit(&group->core, granules_for(size));
    return lend(pages, hp_group_take(&group->core, pages, end, granules_for(size)), size);
}

RARE void *alloc_in_another_group(struct hp_heap *heap, size_t size)
{
    return make_room(heap, granules_for(size)) ? alloc_in(heap->current, size) : NULL;
}

/* Makes `group`, which may be NULL, the one empty group that the heap keeps. */
RARE void replace_spare(struct hp_heap *heap, struct hp_heap_group *group)
{
    struct hp_heap_group *old = heap->spare;
    heap->spare = group;
    if (old == NULL || old->core.live != 0)
        return;
    if (old == heap->current)
        heap->current = NO_GROUP;
    else
        hp_shelf_remove(heap, old);
    hp_region_decommit_group(heap, old);
}

/* Follows a change to a group's free blocks. */
RARE void refile(struct hp_heap *heap, struct hp_heap_group *group)
{
    if (group != heap->current) {
        hp_shelf_remove(heap, group);
        hp_shelf_add(heap, group);
    }
    if (group->core.live == 0 && group != heap->spare)
        replace_spare(heap, group);
}

/* Frees a live block of `size` bytes, cookies included. */
HP_HEAP_HOT void release(struct hp_heap *heap, struct hp_heap_group *group, void *block,
                         size_t size)
{
    hp_heap_check_neighbours(heap, block, size);
    const size_t list = hp_group_free(&group->core, hp_region_pages_of(block),
                                      hp_region_start_of(block), size / HP_HEAP_GRANULE);
    if (list >= group->largest || (group->core.live == 0 && group != heap->spare))
        refile(heap, group);
}

/* The same, also in a hollow group or under AddressSanitizer. */
RARE void release_with_care(struct hp_heap *heap, struct hp_heap_group *group, void *block,
                            size_t size)
{
    hp_hollow_make_whole(group);
    hp_guard_close(block, size - HP_HEAP_COOKIES);
    release(heap, group, block, size);
}

void hp_heap_init(struct hp_heap *heap, const struct hp_pages *pages,
                  const struct hp_allocator *upstream, const struct hp_misuse_handler *misuse)
{
    *heap = (struct hp_heap){
        .current = NO_GROUP,
        .pages = pages != NULL ? *pages : hp_os_pages,
        .upstream = upstream != NULL ? *upstream : hp_os_malloc,
        .misuse = misuse != NULL ? *misuse : (struct hp_misuse_handler){NULL, hp_misuse_abort},
    };
    hp_shelves_init(heap);
    const struct hp_pages cached = hp_page_cache_init(&heap->cache, HP_HEAP_CACHED_BYTES);
    if (pages == NULL)
        heap->pages = cached;
    if (pages == NULL || pages == &hp_os_pages)
        heap->discard = hp_os_pages.decommit;
}

void hp_heap_set_discard(struct hp_heap *heap, hp_heap_discard *discard)
{
    heap->discard = discard;
}

void hp_heap_destroy(struct hp_heap *heap)
{
    hp_large_free_all(heap);
    hp_region_release_all(heap);
    hp_page_cache_flush(&heap->cache);
    const struct hp_pages pages = heap->pages;
    const struct hp_allocator upstream = heap->upstream;
    const struct hp_misuse_handler misuse = heap->misuse;
    hp_heap_discard *discard = heap->discard;
    hp_heap_init(heap, &pages, &upstream, &misuse);
    heap->discard = discard;
}

void *hp_heap_alloc(struct hp_heap *heap, size_t size)
{
    if (size > HP_HEAP_MAX_SMALL)
        return hp_large_alloc(heap, size, HP_HEAP_GRANULE);
    if (hp_group_fitting(&heap->current->core, granules_for(size)) == 0)
        return alloc_in_another_group(heap, size);
    return alloc_in(heap->current, size);
}

/* Takes enough for any placement, and frees what lies before and after the aligned block. */
static void *alloc_padded(struct hp_heap *heap, size_t size, size_t alignment)
{
    const size_t padded = granules_for(size + alignment - HP_HEAP_GRANULE);
    if (!make_room(heap, padded))
        return NULL;
    struct hp_group *group = &heap->current->core;
    struct hp_group_pages *pages = heap->current->pages;
    const size_t end = first_fit(group, padded);
    const size_t start = hp_group_take(group, pages, end, padded);
    const size_t gap = -(start + 1) & (alignment / HP_HEAP_GRANULE - 1);
    if (gap != 0) {
        hp_group_split(group, pages, start, gap);
        hp_group_free(group, pages, start, gap);
    }
    hp_group_resize(group, pages, start + gap, granules_for(size));
    return lend(pages, start + gap, size);
}

static bool is_power_of_two(size_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static bool is_small(size_t size, size_t alignment)
{
    const size_t padding = alignment > HP_HEAP_GRANULE ? alignment - HP_HEAP_GRANULE : 0;
    return size <= HP_HEAP_MAX_SMALL && padding <= HP_HEAP_MAX_SMALL - size;
}

void *hp_heap_alloc_aligned(struct hp_heap *heap, size_t size, size_t alignment)
{
    if (!is_power_of_two(alignment))
        return NULL;
    if (alignment <= HP_HEAP_GRANULE)
        return hp_heap_alloc(heap, size);
    return is_small(size, alignment) ? alloc_padded(heap, size, alignment)
                                     : hp_large_alloc(heap, size, alignment);
}

void hp_heap_free(struct hp_heap *heap, void *block)
{
    struct hp_heap_group *group = group_of(heap, block);
    if (group == NULL)
        hp_large_free(heap, block);
    else if (__builtin_expect(group->hollow != 0 || hp_guard_available(), 0))
        release_with_care(heap, group, block, hp_heap_check(heap, group, block));
    else
        release(heap, group, block, hp_heap_check(heap, group, block));
}

static bool resize_in_place(struct hp_heap *heap, struct hp_heap_group *group, void *block,
                            size_t size)
{
    const size_t old_size = hp_heap_check(heap, group, block);
    hp_heap_check_neighbours(heap, block, old_size);
    hp_hollow_make_whole(group);
    if (size > HP_HEAP_MAX_SMALL ||
        !hp_group_resize(&group->core, group->pages, hp_region_start_of(block), granules_for(size)))
        return false;
    refile(heap, group);
    hp_guard_close(block, old_size - HP_HEAP_COOKIES);
    hp_guard_open(block, size);
    return true;
}

void *hp_heap_resize_aligned(struct hp_heap *heap, void *block, size_t size, size_t alignment)
{
    if (block == NULL || !is_power_of_two(alignment))
        return hp_heap_alloc_aligned(heap, size, alignment);
    struct hp_heap_group *group = group_of(heap, block);
    if (group == NULL) {
        if (!is_small(size, alignment) && alignment <= hp_large_check(heap, block)->alignment)
            return hp_large_resize(heap, block, size);
    } else if ((uintptr_t)block % alignment == 0 && resize_in_place(heap, group, block, size)) {
        return block;
    }

    const size_t old_size = hp_heap_usable_size(heap, block);
    void *moved = hp_heap_alloc_aligned(heap, size, alignment);
    if (moved != NULL) {
        memcpy(moved, block, size < old_size ? size : old_size);
        hp_heap_free(heap, block);
    }
    return moved;
}

void *hp_heap_resize(struct hp_heap *heap, void *block, size_t size)
{
    return hp_heap_resize_aligned(heap, block, size, HP_HEAP_GRANULE);
}

size_t hp_heap_usable_size(const struct hp_heap *heap, const void *block)
{
    struct hp_heap_group *group = group_of(heap, block);
    if (group == NULL)
        return block == NULL ? 0 : hp_large_check(heap, block)->size;
    const size_t usable = hp_heap_check(heap, group, block) - HP_HEAP_COOKIES;
    hp_guard_open(block, usable);
    return usable;
}

/* Cuts up to `count` small blocks from one free block, and returns how many. */
static size_t alloc_run(struct hp_heap *heap, size_t size, void **blocks, size_t count)
{
    const size_t granules = granules_for(size);
    if (!make_room(heap, granules))
        return 0;
    struct hp_group *group = &heap->current->core;
    struct hp_group_pages *pages = heap->current->pages;
    const size_t end = first_fit(group, granules);
    const size_t fit = (uint32_t)hp_group_room(pages, end) / (uint32_t)granules;
    const size_t run = fit < count ? fit : count;
    size_t start = hp_group_take(group, pages, end, run * granules);
    for (size_t index = 0; index + 1 < run; index++, start += granules) {
        /* The next run most often comes from the next page, which has long been untouched. */
        __builtin_prefetch((const void *)((uintptr_t)&pages->at[start] + HP_PAGE_SIZE), 1);
        hp_group_split(group, pages, start, granules);
        blocks[index] = &pages->at[start + 1];
    }
    blocks[run - 1] = &pages->at[start + 1];
    for (size_t index = 0; hp_guard_available() && index < run; index++)
        hp_guard_open(blocks[index], size);
    return run;
}

size_t hp_heap_alloc_many(struct hp_heap *heap, size_t size, void **blocks, size_t count)
{
    size_t done = 0;
    for (size_t run = 1; run != 0 && done < count; done += run) {
        if (size <= HP_HEAP_MAX_SMALL)
            run = alloc_run(heap, size, blocks + done, count - done);
        else
            run = (blocks[done] = hp_heap_alloc(heap, size)) != NULL;
    }
    return done;
}

/* Joins the first block, a small one, with each next entry that touches the run so far, and frees
 * them as one. Returns how many entries that was. */
static size_t free_run(struct hp_heap *heap, struct hp_heap_group *group, void *const *blocks,
                       size_t count)
{
    struct hp_group_pages *pages = hp_region_pages_of(blocks[0]);
    size_t low = hp_region_start_of(blocks[0]);
    size_t high = low + hp_heap_check(heap, group, blocks[0]) / HP_HEAP_GRANULE;
    hp_hollow_make_whole(group);
    size_t run = 1;
    for (; run < count && hp_region_pages_of(blocks[run]) == pages; run++) {
        const size_t next = hp_region_start_of(blocks[run]);
        const size_t granules = hp_heap_block_size(blocks[run]) / HP_HEAP_GRANULE;
        if (granules == 0 || (next + granules != low && next != high))
            break;
        if (next == high) {
            hp_group_join(&group->core, pages, low, high);
            high += granules;
        } else {
            hp_group_join(&group->core, pages, next, low);
            low = next;
        }
    }
    const size_t size = (high - low) * HP_HEAP_GRANULE;
    hp_guard_close(&pages->at[low + 1], size - HP_HEAP_COOKIES);
    release(heap, group, &pages->at[low + 1], size);
    return run;
}

void hp_heap_free_many(struct hp_heap *heap, void *const *blocks, size_t count)
{
    for (size_t done = 0; done < count;) {
        struct hp_heap_group *group = group_of(heap, blocks[done]);
        if (group != NULL)
            done += free_run(heap, group, blocks + done, count - done);
        else
            hp_heap_free(heap, blocks[done++]);
    }
}

bool hp_heap_trim(struct hp_heap *heap)
{
    const size_t groups = heap->groups;
    replace_spare(heap, NULL);
    bool had_pages = heap->groups != groups || heap->cache.count != 0;
    hp_page_cache_flush(&heap->cache);
    if (heap->discard != NULL) {
        shelve_current(heap);
        had_pages |= hp_hollow_out(heap);
    }
    if (heap->large.count == 0)
        hp_large_free_all(heap);
    return had_pages;
}

struct hp_heap_stats hp_heap_get_stats(const struct hp_heap *heap)
{
    return (struct hp_heap_stats){
        .regions = heap->regions,
        .groups = heap->groups,
        .committed_bytes = heap->groups * HP_HEAP_GROUP_SIZE +
                           heap->regions * HP_REGION_BOOKS_SIZE + heap->zone_count * HP_PAGE_SIZE,
        .large_blocks = heap->large.count,
        .large_bytes = heap->large_bytes,
    };
}
