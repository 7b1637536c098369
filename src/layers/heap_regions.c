/* Reserves and releases the heap's regions, commits their groups, and keeps the map of them. */
#include "heap_regions.h"

#include "guard.h"

#define ALL_GROUPS UINT32_MAX

/* Reserves and commits pages for the heap's own books, or does neither. */
static void *get_pages(const struct hp_pages *pages, size_t size)
{
    void *start = pages->reserve(pages->context, size, HP_PAGE_SIZE);
    if (start == NULL || pages->commit(pages->context, start, size))
        return start;
    pages->release(pages->context, start, size);
    return NULL;
}

/* Finds or makes a zone. It is whole before `hp_heap_owns` on another thread can reach it. */
static struct hp_heap_zone *zone_numbered(struct hp_heap *heap, uintptr_t number)
{
    struct hp_heap_zone **chain = &heap->zones[number % HP_HEAP_ZONE_CHAINS];
    struct hp_heap_zone *zone = *chain;
    while (zone != NULL && zone->number != number)
        zone = zone->next;
    if (zone != NULL)
        return zone;

    zone = get_pages(&heap->pages, HP_PAGE_SIZE);
    if (zone == NULL)
        return NULL;
    *zone = (struct hp_heap_zone){.number = number, .next = *chain};
    __atomic_store_n(chain, zone, __ATOMIC_RELEASE);
    heap->zone_count++;
    return zone;
}

/* Says where the books on the region at `base` are. To say NULL afterwards cannot fail. */
static bool map_region(struct hp_heap *heap, const char *base, struct hp_heap_region *region)
{
    const uintptr_t number = (uintptr_t)base / HP_HEAP_REGION_SIZE;
    struct hp_heap_zone *zone = zone_numbered(heap, number / HP_HEAP_ZONE_REGIONS);
    if (zone == NULL)
        return false;
    __atomic_store_n(&zone->regions[number % HP_HEAP_ZONE_REGIONS], region, __ATOMIC_RELEASE);
    return true;
}

static void list_region(struct hp_heap *heap, struct hp_heap_region *region)
{
    region->link = region->committed == ALL_GROUPS ? &heap->full : &heap->roomy;
    region->next = *region->link;
    if (region->next != NULL)
        region->next->link = &region->next;
    *region->link = region;
}

static void unlist_region(struct hp_heap_region *region)
{
    *region->link = region->next;
    if (region->next != NULL)
        region->next->link = region->link;
}

static struct hp_heap_region *add_region(struct hp_heap *heap)
{
    const struct hp_pages *pages = &heap->pages;
    char *base = pages->reserve(pages->context, HP_HEAP_REGION_SIZE, HP_HEAP_REGION_SIZE);
    if (base == NULL)
        return NULL;
    struct hp_heap_region *region = get_pages(pages, HP_REGION_BOOKS_SIZE);
    if (region == NULL || !map_region(heap, base, region)) {
        if (region != NULL)
            pages->release(pages->context, region, HP_REGION_BOOKS_SIZE);
        pages->release(pages->context, base, HP_HEAP_REGION_SIZE);
        return NULL;
    }
    region->base = base;
    for (size_t index = 0; index < HP_REGION_GROUPS; index++)
        region->groups[index].core.live = 0;
    region->committed = 0;
    list_region(heap, region);
    heap->regions++;
    hp_guard_add_roots(base, HP_HEAP_REGION_SIZE);
    return region;
}

static void release_region(struct hp_heap *heap, struct hp_heap_region *region)
{
    unlist_region(region);
    map_region(heap, region->base, NULL);
    hp_guard_remove_roots(region->base, HP_HEAP_REGION_SIZE);
    hp_guard_open(region->base, HP_HEAP_REGION_SIZE);
    heap->pages.release(heap->pages.context, region->base, HP_HEAP_REGION_SIZE);
    heap->pages.release(heap->pages.context, region, HP_REGION_BOOKS_SIZE);
    heap->regions--;
}

static void flip_committed(struct hp_heap *heap, struct hp_heap_region *region, size_t index)
{
    unlist_region(region);
    region->committed ^= UINT32_C(1) << index;
    list_region(heap, region);
}

struct hp_heap_group *hp_region_commit_group(struct hp_heap *heap)
{
    struct hp_heap_region *region = heap->roomy != NULL ? heap->roomy : add_region(heap);
    if (region == NULL)
        return NULL;
    const size_t index = (size_t)__builtin_ctz(~region->committed);
    char *start = region->base + index * HP_HEAP_GROUP_SIZE;
    hp_guard_open(start, HP_HEAP_GROUP_SIZE);
    if (!heap->pages.commit(heap->pages.context, start, HP_HEAP_GROUP_SIZE)) {
        if (region->committed == 0)
            release_region(heap, region);
        return NULL;
    }
    flip_committed(heap, region, index);
    heap->groups++;

    struct hp_heap_group *group = &region->groups[index];
    group->pages = (struct hp_group_pages *)start;
    group->hollow = 0;
    hp_group_init(&group->core, group->pages);
    hp_guard_close(start, HP_HEAP_GROUP_SIZE);
    return group;
}

void hp_region_decommit_group(struct hp_heap *heap, struct hp_heap_group *group)
{
    struct hp_heap_region *region = hp_heap_region_of(heap, group->pages);
    flip_committed(heap, region, (size_t)(group - region->groups));
    heap->groups--;
    if (region->committed == 0) {
        release_region(heap, region);
        return;
    }
    /* The source of the pages may touch them, and the program may not. */
    hp_guard_open(group->pages, HP_HEAP_GROUP_SIZE);
    heap->pages.decommit(heap->pages.context, group->pages, HP_HEAP_GROUP_SIZE);
    hp_guard_close(group->pages, HP_HEAP_GROUP_SIZE);
}

void hp_region_release_all(struct hp_heap *heap)
{
    while (heap->roomy != NULL)
        release_region(heap, heap->roomy);
    while (heap->full != NULL)
        release_region(heap, heap->full);
    for (size_t chain = 0; chain < HP_HEAP_ZONE_CHAINS; chain++) {
        while (heap->zones[chain] != NULL) {
            struct hp_heap_zone *zone = heap->zones[chain];
            heap->zones[chain] = zone->next;
            heap->pages.release(heap->pages.context, zone, HP_PAGE_SIZE);
        }
    }
}
