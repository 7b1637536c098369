/* Names the mistake behind a pointer that the heap refuses, by walking its page. */
#include "heap_misuse.h"

#include <stdio.h>
#include <stdlib.h>

static _Noreturn void report(const struct hp_heap *heap, enum hp_misuse_kind kind,
                             const void *block, const void *byte)
{
    static const char *const wording[HP_MISUSE_KINDS][2] = {
        [HP_MISUSE_DOUBLE_FREE] = {"double free", "is in free memory"},
        [HP_MISUSE_FOREIGN_POINTER] = {"foreign pointer", "is not a live block of this heap"},
        [HP_MISUSE_UNDERRUN] = {"underrun", "has a damaged cookie before it"},
        [HP_MISUSE_OVERRUN] = {"overrun", "has a damaged cookie after it"},
    };
    char message[96];
    (void)snprintf(message, sizeof message, "%s: %p %s", wording[kind][0], block, wording[kind][1]);
    const struct hp_misuse misuse = {kind, block, byte, message};
    heap->misuse.report(heap->misuse.context, &misuse);
    abort();
}

/* The size in granules that a cookie gives, or 0 if no block of at most `room` has that cookie. */
static size_t size_in(uint32_t cookie, size_t room)
{
    const size_t size = cookie / HP_HEAP_GRANULE;
    return cookie % HP_HEAP_GRANULE <= HP_COOKIE_LIVE && size <= room ? size : 0;
}

/* Follows back cookies down from the top of the page. Returns the end of the block that they say
 * starts at `start`, or 0 if they pass it by. */
__attribute__((no_sanitize_address)) static size_t end_from_above(const struct hp_granule *page,
                                                                  size_t start)
{
    size_t end = HP_PAGE_ROOM;
    for (size_t size = 0; (size = size_in(page[end].back, end - start)) != 0; end -= size) {
        if (end - size == start)
            return end;
        if (page[end - size].front != page[end].back)
            break;
    }
    return 0;
}

__attribute__((no_sanitize_address)) static const void *first_difference(const uint32_t *damaged,
                                                                         const uint32_t *whole)
{
    const unsigned char *byte = (const unsigned char *)damaged;
    for (const unsigned char *twin = (const unsigned char *)whole; *byte == *twin; twin++)
        byte++;
    return byte;
}

/* Merges leave old cookies behind, which all say free, and a damaged front cookie may match one.
 * But no free block follows a free block, and the walk from above finds the true end. */
__attribute__((no_sanitize_address)) static bool is_whole(const struct hp_granule *page,
                                                          size_t start, size_t end)
{
    if (end == start || page[end].back != page[start].front)
        return false;
    if (page[start].front % 2 != 0 || page[end].front % 2 != 0)
        return true;
    const size_t end_by_back = end_from_above(page, start);
    return end_by_back == 0 || end_by_back == end;
}

/* The block at `start` has cookies that differ. The one that fits the rest of the page is whole. */
__attribute__((no_sanitize_address)) static _Noreturn void
report_damage(const struct hp_heap *heap, const struct hp_granule *page, size_t start)
{
    const void *block = &page[start + 1];
    const uint32_t *front = &page[start].front;
    const size_t end_by_front = start + size_in(*front, HP_PAGE_ROOM - start);
    const size_t end_by_back = end_from_above(page, start);
    /* If only one says live, that is the whole one: a caller writes beside its own blocks. */
    if (end_by_front != start &&
        (end_by_back == 0 || (*front % 2 != 0 && page[end_by_back].back % 2 == 0)))
        report(heap, HP_MISUSE_OVERRUN, block, first_difference(&page[end_by_front].back, front));
    report(heap, HP_MISUSE_UNDERRUN, block,
           end_by_back == 0 ? NULL : first_difference(front, &page[end_by_back].back));
}

__attribute__((no_sanitize_address)) void hp_heap_refuse(const struct hp_heap *heap,
                                                         const void *block)
{
    const size_t offset = (uintptr_t)block % HP_PAGE_SIZE;
    struct hp_heap_region *region = hp_heap_region_of(heap, block);
    if (region == NULL || offset % HP_HEAP_GRANULE != 0 || offset == 0)
        report(heap, HP_MISUSE_FOREIGN_POINTER, block, NULL);
    const struct hp_heap_group *group = hp_region_group_of(region, block);
    if (group->core.live == 0 || hp_region_is_discarded(group, block))
        report(heap, HP_MISUSE_DOUBLE_FREE, block, NULL);

    const struct hp_granule *page = (const struct hp_granule *)((const char *)block - offset);
    const size_t target = offset / HP_HEAP_GRANULE - 1;
    size_t holder = 0;
    for (size_t start = 0, size = 0; start < HP_PAGE_ROOM; start += size) {
        size = size_in(page[start].front, HP_PAGE_ROOM - start);
        if (!is_whole(page, start, start + size))
            report_damage(heap, page, start);
        holder = start <= target ? start : holder;
    }
    if (page[holder].front % 2 == 0)
        report(heap, HP_MISUSE_DOUBLE_FREE, block, NULL);
    if (holder != target)
        report(heap, HP_MISUSE_FOREIGN_POINTER, block, NULL);
    /* Every block is whole, so what looked like a free neighbour is a fence. */
    const bool below = page->back != HP_COOKIE_FENCE;
    report(heap, below ? HP_MISUSE_UNDERRUN : HP_MISUSE_OVERRUN, block, NULL);
}
