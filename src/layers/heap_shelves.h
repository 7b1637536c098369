/* Files the heap's groups by their largest free block, so that one with room is found in constant
 * time. The current group and the groups without a free block are on no shelf. */
#ifndef HEAPPROOF_LAYERS_HEAP_SHELVES_H
#define HEAPPROOF_LAYERS_HEAP_SHELVES_H

#include "heap_regions.h"

static inline void hp_shelf_add(struct hp_heap *heap, struct hp_heap_group *group)
{
    if (group->core.stocked == 0) {
        group->largest = 0;
        return;
    }
    const size_t shelf = HP_HEAP_LISTS - 1 - (size_t)__builtin_clzll(group->core.stocked);
    group->largest = shelf + 1;
    group->link = &heap->shelves[shelf];
    group->next = heap->shelves[shelf];
    if (group->next != NULL)
        group->next->link = &group->next;
    heap->shelves[shelf] = group;
    heap->stocked |= UINT64_C(1) << shelf;
}

static inline void hp_shelf_remove(struct hp_heap *heap, struct hp_heap_group *group)
{
    if (group->largest == 0)
        return;
    const size_t shelf = group->largest - 1;
    *group->link = group->next;
    if (group->next != NULL)
        group->next->link = group->link;
    heap->stocked &= ~((uint64_t)(heap->shelves[shelf] == NULL) << shelf);
}

/* Takes off the fullest group that has a free block of `size` granules, or returns NULL. */
static inline struct hp_heap_group *hp_shelf_take(struct hp_heap *heap, size_t size)
{
    const uint64_t fitting = heap->stocked >> (size - 1);
    if (fitting == 0)
        return NULL;
    struct hp_heap_group *group = heap->shelves[size - 1 + (size_t)__builtin_ctzll(fitting)];
    hp_shelf_remove(heap, group);
    return group;
}

#endif
