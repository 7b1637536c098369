/* A hash set of addresses, by linear probing in a table that is at most half full. */
#include "debug_index.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 32
};

static size_t home_of(const struct hp_debug_index *index, const void *address)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t mixed = (uintptr_t)address / HP_DEBUG_ALIGNMENT * golden_ratio;
    return (size_t)(mixed >> (64 - __builtin_ctzll(index->capacity)));
}

/* The slot that holds `address`, or the empty one where it belongs. */
static size_t slot_of(const struct hp_debug_index *index, const void *address)
{
    size_t slot = home_of(index, address);
    while (index->slots[slot] && index->slots[slot] != address)
        slot = (slot + 1) & (index->capacity - 1);
    return slot;
}

bool hp_debug_index_make_room(struct hp_debug_index *index, const struct hp_allocator *upstream)
{
    if (index->count < index->capacity / 2)
        return true;
    struct hp_debug_index larger = {.capacity =
                                        index->slots ? 2 * index->capacity : FIRST_CAPACITY};
    const size_t bytes = larger.capacity * sizeof *larger.slots;
    larger.slots = (const void **)upstream->alloc(upstream->context, bytes, sizeof *larger.slots);
    if (!larger.slots)
        return index->count < index->capacity / 2; /* its handler may have freed some blocks */
    memset((void *)larger.slots, 0, bytes);
    for (size_t slot = 0; index->slots && slot < index->capacity; slot++)
        if (index->slots[slot])
            hp_debug_index_add(&larger, index->slots[slot]);
    hp_debug_index_clear(index, upstream);
    *index = larger;
    return true;
}

void hp_debug_index_add(struct hp_debug_index *index, const void *address)
{
    index->slots[slot_of(index, address)] = address;
    index->count++;
}

bool hp_debug_index_has(const struct hp_debug_index *index, const void *address)
{
    return index->slots && index->slots[slot_of(index, address)];
}

void hp_debug_index_remove(struct hp_debug_index *index, const void *address)
{
    const size_t mask = index->capacity - 1;
    size_t gap = slot_of(index, address);
    /* An entry moves back into the gap if a search for it would stop there. */
    for (size_t slot = (gap + 1) & mask; index->slots[slot]; slot = (slot + 1) & mask) {
        const size_t displacement = (slot - home_of(index, index->slots[slot])) & mask;
        if (displacement >= ((slot - gap) & mask)) {
            index->slots[gap] = index->slots[slot];
            gap = slot;
        }
    }
    index->slots[gap] = NULL;
    index->count--;
}

void hp_debug_index_clear(struct hp_debug_index *index, const struct hp_allocator *upstream)
{
    if (index->slots)
        upstream->free(upstream->context, (void *)index->slots,
                       index->capacity * sizeof *index->slots, sizeof *index->slots);
    *index = (struct hp_debug_index){0};
}
