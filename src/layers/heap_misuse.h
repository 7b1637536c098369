/* Checks a pointer before the heap's core, which trusts its callers, is given it. */
#ifndef HEAPPROOF_LAYERS_HEAP_MISUSE_H
#define HEAPPROOF_LAYERS_HEAP_MISUSE_H

#include "heap_regions.h"

/* Works out what is wrong with `block`, and reports it. */
__attribute__((cold)) _Noreturn void hp_heap_refuse(const struct hp_heap *heap, const void *block);

/* The size in bytes of the live block at an address in `group`. A bad pointer leads these
 * reads into other blocks, which is for the heap to report and not for a sanitizer. */
__attribute__((no_sanitize_address)) HP_HEAP_HOT size_t
hp_heap_check(const struct hp_heap *heap, const struct hp_heap_group *group, const void *block)
{
    /* The count comes first: a group without live blocks may have no pages. */
    const size_t size = group->core.live == 0 ? 0 : hp_heap_block_size(block);
    if (size == 0)
        hp_heap_refuse(heap, block);
    return size;
}

/* Checks the neighbours that a live block would merge with. One byte too many in the block below
 * can make it look free. */
__attribute__((no_sanitize_address)) HP_HEAP_HOT void
hp_heap_check_neighbours(const struct hp_heap *heap, const void *block, size_t size)
{
    const struct hp_granule *at = hp_region_pages_of(block)->at;
    const size_t start = hp_region_start_of(block);
    const size_t end = start + size / HP_HEAP_GRANULE;
    const uint32_t below = at[start].back;
    const uint32_t above = at[end].front;
    if (below % 2 == 0 && at[(start - below / HP_HEAP_GRANULE) % HP_GROUP_GRANULES].front != below)
        hp_heap_refuse(heap, block);
    if (above % 2 == 0 && at[(end + above / HP_HEAP_GRANULE) % HP_GROUP_GRANULES].back != above)
        hp_heap_refuse(heap, block);
}

#endif
