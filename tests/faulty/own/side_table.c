/* Records every live block in a hash table of its own, and aborts on freeing any other. */
#include "chosen.h"
#include "family.h"
#include "heap.h"
#include "tiers.h"

#include <stdlib.h>

/* Open addressing, at most half full. */
static void **table;
static size_t slots, entries;

static size_t home_of(void *block)
{
    return ((uintptr_t)block * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (slots - 1);
}

/* Where the block is, or else where it would go. */
static size_t slot_of(void *block)
{
    size_t slot = home_of(block);
    while (table[slot] && table[slot] != block)
        slot = (slot + 1) & (slots - 1);
    return slot;
}

static bool grow(void)
{
    void **old = table;
    const size_t old_slots = slots;
    const size_t new_slots = larger(2 * slots, PAGE / sizeof *table);
    void **fresh = (void **)os_map(new_slots * sizeof *table);
    if (fresh || (FAULT(refused_table_keeps_new_size) && old))
        slots = new_slots;
    if (!fresh)
        return false;
    table = fresh;
    for (size_t slot = 0; slot < old_slots; slot++)
        if (old[slot])
            table[slot_of(old[slot])] = old[slot];
    if (old)
        os_unmap((char *)old, old_slots * sizeof *table);
    return true;
}

static void record(void *block)
{
    table[slot_of(block)] = block;
    entries++;
}

/* The entries that follow are placed again, so that no search stops at the gap. */
static void forget(void *block)
{
    size_t slot = slot_of(block);
    if (!table[slot])
        abort();
    table[slot] = NULL;
    entries--;
    while (table[slot = (slot + 1) & (slots - 1)]) {
        void *entry = table[slot];
        table[slot] = NULL;
        table[slot_of(entry)] = entry;
    }
}

static void *table_alloc(size_t size, size_t alignment, bool zero)
{
    os_lock(LOCK_FRONT);
    void *block = 2 * entries < slots || grow() ? base_alloc(size, alignment, zero) : NULL;
    if (block)
        record(block);
    os_unlock(LOCK_FRONT);
    return block;
}

static void table_free(void *block)
{
    os_lock(LOCK_FRONT);
    forget(block);
    base_free(block);
    os_unlock(LOCK_FRONT);
}

/* A mapping can move without a copy, which would touch every page. */
static void *table_resize(void *block, size_t size)
{
    if (tier_of(block) != TIER_DIRECT || size <= SPAN_MAX)
        return heap_move(block, size);
    os_lock(LOCK_FRONT);
    forget(block);
    void *resized = direct_resize(block, size);
    record(resized ? resized : block);
    os_unlock(LOCK_FRONT);
    return resized;
}

const struct heap heap = {table_alloc, table_free, base_usable, table_resize, NULL};
EXPORT_FAMILY()
