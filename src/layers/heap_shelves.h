/* Files the heap's groups by their largest free block, so that one with room is found in constant
 * time. The current group and the groups without a free block are on no shelf. */
#ifndef HEAPPROOF_LAYERS_HEAP_SHELVES_H
#define HEAPPROOF_LAYERS_HEAP_SHELVES_H

#include "heap_regions.h"

static inline void hp_shelves_init(struct hp_heap *heap)
{
    for (struct hp_heap_ring *shelf = heap->shelves; shelf < heap->shelves + HP_HEAP_LISTS; shelf++)
        *shelf = (struct hp_heap_ring){shelf, shelf};
}

static inline void hp_shelf_add(struct hp_heap *heap, struct hp_heap_group *group)
{
    if (group->core.stocked == 0) {
        group->largest = 0;
        return;
    }
    const size_t list = (HP_HEAP_LISTS - 1) ^ (unsigned)__builtin_clzll(group->core.stocked);
    struct hp_heap_ring *shelf = &heap->shelves[list];
    group->largest = list + 1;
    group->ring.next = shelf->next;
    shelf->next->previous = &group->ring;
    group->ring.previous = shelf;
    shelf->next = &group->ring;
    heap->stocked |= UINT64_C(1) << list;
}

static inline void hp_shelf_remove(struct hp_heap *heap, const struct hp_heap_group *group)
{
    if (group->largest == 0)
        return;
    struct hp_heap_ring *next = group->ring.next;
    struct hp_heap_ring *previous = group->ring.previous;
    previous->next = next;
    next->previous = previous;
    heap->stocked ^= (uint64_t)(next == previous) << (group->largest - 1);
}

/* Takes off a group whose largest free block is the smallest that has `size` granules, which
 * spares the large ones. Returns NULL if there is none. */
static inline struct hp_heap_group *hp_shelf_take(struct hp_heap *heap, size_t size)
{
    const uint64_t fitting = heap->stocked >> (size - 1);
    if (fitting == 0)
        return NULL;
    const size_t list = size - 1 + (unsigned)__builtin_ctzll(fitting);
    struct hp_heap_group *group = (struct hp_heap_group *)heap->shelves[list].next;
    hp_shelf_remove(heap, group);
    return group;
}

#endif
