/* Presents the small-block heap to the harness. */
#include "../../src/layers/block_table.h"
#include "../../src/layers/heap_regions.h"

#include <heapproof/adapter.h>
#include <heapproof/heap.h>

#include <string.h>

#define PAGE_BYTES (HP_PAGE_ROOM * HP_HEAP_GRANULE)
#define COOKIE (HP_HEAP_COOKIES / 2)
#define BATCH 4

/* Only the map of regions outlasts a trim: a page for each 256 MiB of the host's addresses.
 * The harness has 8 GiB. */
#define IDLE_ZONES 32

struct subject {
    struct hp_heap heap; /* first, so that a subject is also its heap */
    bool batches;
    size_t requests;
    const char *complaint;
};

struct census {
    size_t live, free;
};

struct holdings {
    size_t regions, groups, shelved;
};

/* Leaves nothing of what the pages held, so the harness sees it if any of that was in use. */
static void discard(void *context, void *start, size_t size)
{
    (void)context;
    memset(start, 0x5a, size);
}

static bool init(void *state, const struct hp_host *host)
{
    struct subject *subject = state;
    subject->batches = host->variant == 1;
    subject->requests = 0;
    subject->complaint = NULL;
    hp_heap_init(&subject->heap, &host->pages, &host->upstream, &host->misuse);
    hp_heap_set_discard(&subject->heap, discard);
    return true;
}

static void destroy(void *heap)
{
    hp_heap_destroy(heap);
}

/* Takes a batch, keeps one block of it, and gives the rest back, upwards or downwards. */
static void *alloc_from_batch(struct hp_heap *heap, size_t size)
{
    void *batch[BATCH];
    const size_t count = hp_heap_alloc_many(heap, size, batch, BATCH);
    if (count == 0)
        return NULL;
    void *kept = batch[size / 2 % count];
    batch[size / 2 % count] = NULL;
    void *rest[BATCH];
    for (size_t i = 0; i < count; i++)
        rest[i] = batch[size % 2 == 0 ? i : count - 1 - i];
    hp_heap_free_many(heap, rest, count);
    return kept;
}

static void *alloc(void *heap, size_t size, size_t alignment)
{
    struct subject *subject = heap;
    if (subject->batches && subject->requests++ % BATCH == 0 && alignment == 0 &&
        size <= HP_PAGE_SIZE)
        return alloc_from_batch(heap, size);
    return alignment == 0 ? hp_heap_alloc(heap, size)
                          : hp_heap_alloc_aligned(heap, size, alignment);
}

static void release(void *heap, void *block, size_t size, size_t alignment)
{
    (void)size;
    (void)alignment;
    const bool small = hp_heap_owns(heap, block);
    hp_heap_free(heap, block);
    /* Its group is still committed: it has live blocks, or is the one that is kept. */
    if (small && hp_heap_block_size(block) != 0)
        ((struct subject *)heap)->complaint = "the cookies of a freed block still say live";
}

static const char *check(void *state)
{
    return ((const struct subject *)state)->complaint;
}

static void *resize(void *heap, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    (void)old_size;
    return alignment == 0 ? hp_heap_resize(heap, block, new_size)
                          : hp_heap_resize_aligned(heap, block, new_size, alignment);
}

static size_t usable_size(void *heap, void *block)
{
    return hp_heap_usable_size(heap, block);
}

static void trim(void *heap)
{
    hp_heap_trim(heap);
}

static size_t footprint(void *heap, void *block, size_t size, size_t alignment)
{
    (void)alignment;
    return hp_heap_owns(heap, block) ? hp_heap_block_size_for(size) : size;
}

static size_t padded_block_size(size_t size, size_t alignment)
{
    const size_t padding = alignment > HP_HEAP_GRANULE ? alignment - HP_HEAP_GRANULE : 0;
    const bool small = size <= HP_HEAP_MAX_SMALL && padding <= HP_HEAP_MAX_SMALL - size;
    return small ? hp_heap_block_size_for(size + padding) : 0;
}

/* A batch may fetch for its later blocks, although the first one fits. */
static struct hp_need need(void *state, size_t size, size_t alignment)
{
    const struct subject *subject = state;
    return (struct hp_need){.size = subject->batches ? 0 : padded_block_size(size, alignment)};
}

static struct hp_defence defence(enum hp_misuse_kind kind, size_t size, size_t alignment)
{
    const bool small = padded_block_size(size, alignment) != 0;
    switch (kind) {
    case HP_MISUSE_DOUBLE_FREE: /* once its memory has gone back, a block is a stranger */
        return (struct hp_defence){.reports = 1U << kind | 1U << HP_MISUSE_FOREIGN_POINTER};
    case HP_MISUSE_FOREIGN_POINTER:
        return (struct hp_defence){.reports = 1U << kind};
    case HP_MISUSE_UNDERRUN:
    case HP_MISUSE_OVERRUN:
        return (struct hp_defence){.reports = small ? 1U << kind : 0, .reach = COOKIE};
    default:
        return (struct hp_defence){0};
    }
}

/* Counts the blocks of a page by their cookies. */
static void walk_page(struct hp_walk *walk, const struct hp_granule *page, struct census *census)
{
    hp_walk_agree(walk, "a page's lower fence", page[0].back, HP_COOKIE_FENCE);
    hp_walk_agree(walk, "a page's upper fence", page[HP_PAGE_ROOM].front, HP_COOKIE_FENCE);
    for (size_t start = 0, end = 0; start < HP_PAGE_ROOM; start = end) {
        const uint32_t cookie = page[start].front;
        end = start + cookie / HP_HEAP_GRANULE;
        hp_walk_agree(walk, "a block ends in its page", true, start < end && end <= HP_PAGE_ROOM);
        hp_walk_agree(walk, "a back cookie", page[end].back, cookie);
        census->live += cookie % 2;
        census->free += 1 - cookie % 2;
    }
}

/* The core counts a discarded page as a live block. To a request it is as good as a free one. */
static void walk_discarded(struct hp_walk *walk, const struct hp_granule *page,
                           struct census *census)
{
    hp_walk_list(walk, PAGE_BYTES, PAGE_BYTES, HP_FIT_LARGER);
    hp_walk_free(walk, page + 1, PAGE_BYTES);
    census->live++;
}

/* An extent starts where its payload would, so that it lines up with the live blocks. */
static size_t walk_list(struct hp_walk *walk, const struct hp_heap_group *group, size_t list)
{
    const struct hp_granule *at = group->pages->at;
    const size_t least = (list + 1) * HP_HEAP_GRANULE;
    size_t count = 0;
    hp_walk_list(walk, least, list + 1 < HP_HEAP_LISTS ? least : PAGE_BYTES, HP_FIT_LARGER);
    for (size_t previous = 0, end = group->core.heads[list]; end != 0; count++) {
        hp_walk_agree(walk, "a link stays in its group", true, end < HP_GROUP_GRANULES);
        hp_walk_free(walk, (const char *)&at[end + 1] - at[end].back, at[end].back);
        hp_walk_agree(walk, "a back link", at[end].previous, previous);
        previous = end;
        end = at[end].next;
    }
    return count;
}

static void walk_group(struct hp_walk *walk, const struct hp_heap *heap,
                       const struct hp_heap_group *group)
{
    struct census census = {0};
    for (size_t first = 0; first < HP_GROUP_GRANULES; first += HP_PAGE_GRANULES) {
        const struct hp_granule *page = &group->pages->at[first];
        hp_walk_overhead(walk, page, HP_HEAP_GRANULE);
        if (hp_region_is_discarded(group, page))
            walk_discarded(walk, page, &census);
        else
            walk_page(walk, page, &census);
    }
    size_t listed = 0;
    size_t largest = 0;
    uint64_t stocked = 0;
    for (size_t list = 0; list < HP_HEAP_LISTS; list++) {
        if (group->core.heads[list] != 0) {
            listed += walk_list(walk, group, list);
            stocked |= UINT64_C(1) << list;
            largest = list + 1;
        }
    }
    hp_walk_agree(walk, "a group's bitmap", group->core.stocked, stocked);
    hp_walk_agree(walk, "a group's live blocks", group->core.live, census.live);
    hp_walk_agree(walk, "a group's free blocks", listed, census.free);
    hp_walk_agree(walk, "a group's shelf", group->largest,
                  group == heap->current || group->hollow != 0 ? HP_HEAP_LISTS : largest);
    hp_walk_agree(walk, "the current group is whole", true,
                  group != heap->current || group->hollow == 0);
    hp_walk_agree(walk, "no group but the spare is empty", true,
                  census.live != (size_t)__builtin_popcount(group->hollow) || group == heap->spare);
}

/* Counts the regions on a list, their groups, and those of them that belong on a shelf. */
static void walk_regions(struct hp_walk *walk, const struct hp_heap *heap,
                         struct hp_heap_region *const *link, struct holdings *found)
{
    const bool full = link == &heap->full;
    for (const struct hp_heap_region *region; (region = *link) != NULL; link = &region->next) {
        hp_walk_overhead(walk, region, HP_REGION_BOOKS_SIZE);
        hp_walk_agree(walk, "a region's back link is right", true, region->link == link);
        hp_walk_agree(walk, "a region is full", full, region->committed == UINT32_MAX);
        hp_walk_agree(walk, "a region has a group", true, region->committed != 0);
        hp_walk_agree(walk, "a region is on the map", true,
                      hp_heap_region_of(heap, region->base) == region);
        for (uint32_t rest = region->committed; rest != 0; rest &= rest - 1) {
            const struct hp_heap_group *group = &region->groups[__builtin_ctz(rest)];
            walk_group(walk, heap, group);
            found->groups++;
            found->shelved += group != heap->current && group->largest != 0;
        }
        found->regions++;
    }
}

static void walk_shelves(struct hp_walk *walk, const struct hp_heap *heap, size_t expected)
{
    size_t shelved = 0;
    uint64_t stocked = 0;
    for (size_t list = 0; list < HP_HEAP_LISTS; list++) {
        const struct hp_heap_ring *shelf = &heap->shelves[list];
        for (const struct hp_heap_ring *at = shelf; at->next != shelf; at = at->next) {
            hp_walk_agree(walk, "a shelf's back link is right", true, at->next->previous == at);
            hp_walk_agree(walk, "a shelved group's shelf",
                          ((const struct hp_heap_group *)at->next)->largest, list + 1);
            stocked |= UINT64_C(1) << list;
            shelved++;
        }
    }
    hp_walk_agree(walk, "the shelves' bitmap", heap->stocked, stocked);
    hp_walk_agree(walk, "the groups on shelves", shelved, expected);
}

static void walk_heap(void *state, struct hp_walk *walk)
{
    const struct hp_heap *heap = state;
    struct holdings found = {0};
    walk_regions(walk, heap, &heap->roomy, &found);
    walk_regions(walk, heap, &heap->full, &found);
    hp_walk_agree(walk, "the number of regions", heap->regions, found.regions);
    hp_walk_agree(walk, "the number of groups", heap->groups, found.groups);
    walk_shelves(walk, heap, found.shelved);
    hp_walk_overhead(walk, heap->large.slots, heap->large.capacity * sizeof *heap->large.slots);
    /* A zone that this misses shows as lost memory. */
    for (size_t chain = 0, zones = 0; chain < HP_HEAP_ZONE_CHAINS && zones < heap->zone_count;
         chain++) {
        for (const struct hp_heap_zone *zone = heap->zones[chain]; zone; zone = zone->next, zones++)
            hp_walk_overhead(walk, zone, HP_PAGE_SIZE);
    }
}

const struct hp_target hp_target = {
    .name = "heap",
    .heap_size = sizeof(struct subject),
    .variants = 2,
    .init = init,
    .destroy = destroy,
    .alloc = alloc,
    .free = release,
    .resize = resize,
    .usable_size = usable_size,
    .trim = trim,
    .alignment = HP_HEAP_GRANULE,
    .max_alignment = SIZE_MAX / 2 + 1,
    .resize_keeps_alignment = true,
    .free_takes_null = true,
    .grows = true,
    .returns_idle = true,
    .idle_bytes = IDLE_ZONES * HP_PAGE_SIZE,
    .walk = walk_heap,
    .check = check,
    .merges_at_once = true,
    .footprint = footprint,
    .need = need,
    .before_failure = HP_FIT_LARGER,
    .defence = defence,
};
