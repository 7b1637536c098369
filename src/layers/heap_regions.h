/* The heap's regions: where a group and the books on it lie, and how they come and go. */
#ifndef HEAPPROOF_LAYERS_HEAP_REGIONS_H
#define HEAPPROOF_LAYERS_HEAP_REGIONS_H

#include "heap_attributes.h"

#define HP_GROUP_INLINE HP_HEAP_UNWATCHED HP_HEAP_HOT
#include "../core/group.h"

#include <heapproof/heap.h>

#include <stddef.h>
#include <stdint.h>

#define HP_REGION_GROUPS (HP_HEAP_REGION_SIZE / HP_HEAP_GROUP_SIZE)
#define HP_REGION_BOOKS_SIZE (2 * HP_PAGE_SIZE)
#define HP_PAGE_ROOM (HP_PAGE_GRANULES - 1) /* the granules between two fences */

/* `core.live` is 0 while the group is not committed. */
struct hp_heap_group {
    struct hp_heap_ring ring; /* on its shelf */
    struct hp_group_pages *pages;
    size_t largest;  /* its largest free block, in granules up to 64; 64 for the current group */
    unsigned hollow; /* a bit for each page that is discarded */
    struct hp_group core;
    char padding[8]; /* to whole cache lines */
};

/* The books on a region are a reservation of their own, so that regions can lie side by side. */
struct hp_heap_region {
    struct hp_heap_group groups[HP_REGION_GROUPS];
    struct hp_heap_region *next, **link;
    char *base;
    uint32_t committed; /* a bit for each group */
};

_Static_assert(sizeof(struct hp_granule) == HP_HEAP_GRANULE, "a granule has no padding");
_Static_assert(sizeof(struct hp_group_pages) == HP_HEAP_GROUP_SIZE, "a group is eight pages");
_Static_assert(HP_GROUP_LISTS == HP_HEAP_LISTS, "the core and the heap have the same classes");
_Static_assert(sizeof(struct hp_heap_region) <= HP_REGION_BOOKS_SIZE, "the books fit");
_Static_assert(sizeof(struct hp_heap_zone) <= HP_PAGE_SIZE, "a zone fits");

static inline struct hp_heap_group *hp_region_group_of(struct hp_heap_region *region,
                                                       const void *address)
{
    return &region->groups[(uintptr_t)address / HP_HEAP_GROUP_SIZE % HP_REGION_GROUPS];
}

static inline struct hp_group_pages *hp_region_pages_of(const void *address)
{
    return (struct hp_group_pages *)((uintptr_t)address & ~(HP_HEAP_GROUP_SIZE - 1));
}

/* The granule in which a block starts: the one before its payload. */
static inline size_t hp_region_start_of(const void *block)
{
    return (uintptr_t)block % HP_HEAP_GROUP_SIZE / HP_HEAP_GRANULE - 1;
}

static inline bool hp_region_is_discarded(const struct hp_heap_group *group, const void *address)
{
    return group->hollow >> (uintptr_t)address / HP_PAGE_SIZE % HP_GROUP_PAGES & 1;
}

/* Commits an empty group, which is on no shelf. Returns NULL if the pages are refused. */
struct hp_heap_group *hp_region_commit_group(struct hp_heap *heap);

/* Gives back an empty group that is on no shelf, and with the last of them the region. */
void hp_region_decommit_group(struct hp_heap *heap, struct hp_heap_group *group);

void hp_region_release_all(struct hp_heap *heap);

#endif
