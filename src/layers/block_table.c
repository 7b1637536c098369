/* Finds blocks by linear probing, in a table that is from an eighth to a half full. */
#include "block_table.h"

#include <stdint.h>

#define SLOT_ALIGNMENT _Alignof(struct hp_block_entry)

static size_t home_of(const struct hp_block_table *table, const void *address)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = (uint64_t)((uintptr_t)address / 16) * golden_ratio;
    return (size_t)(hash >> (64 - __builtin_ctzll(table->capacity)));
}

/* The slot that holds `address`, or else the empty one where it belongs. */
static struct hp_block_entry *probe(const struct hp_block_table *table, const void *address)
{
    size_t slot = home_of(table, address);
    while (table->slots[slot].address != NULL && table->slots[slot].address != address)
        slot = (slot + 1) & (table->capacity - 1);
    return &table->slots[slot];
}

static bool has_room(const struct hp_block_table *table)
{
    return table->count < table->capacity / 2;
}

bool hp_block_table_make_room(struct hp_block_table *table, const struct hp_allocator *upstream)
{
    if (has_room(table) &&
        (table->capacity == HP_BLOCK_TABLE_MIN_CAPACITY || table->count >= table->capacity / 8))
        return true;
    struct hp_block_table fresh = {.capacity = HP_BLOCK_TABLE_MIN_CAPACITY};
    while (fresh.capacity < 3 * (table->count + 1))
        fresh.capacity *= 2;
    /* The upstream's out-of-memory handler may remove entries during this call. */
    fresh.slots =
        upstream->alloc(upstream->context, fresh.capacity * sizeof *fresh.slots, SLOT_ALIGNMENT);
    if (fresh.slots == NULL)
        return has_room(table);
    for (size_t slot = 0; slot < fresh.capacity; slot++)
        fresh.slots[slot].address = NULL;
    for (size_t slot = 0; slot < table->capacity; slot++) {
        if (table->slots[slot].address != NULL)
            hp_block_table_add(&fresh, table->slots[slot]);
    }
    hp_block_table_clear(table, upstream);
    *table = fresh;
    return true;
}

void hp_block_table_add(struct hp_block_table *table, struct hp_block_entry entry)
{
    *probe(table, entry.address) = entry;
    table->count++;
    table->bytes += entry.size;
}

const struct hp_block_entry *hp_block_table_find(const struct hp_block_table *table,
                                                 const void *address)
{
    if (table->count == 0)
        return NULL;
    const struct hp_block_entry *entry = probe(table, address);
    return entry->address != NULL ? entry : NULL;
}

/* Moves later entries back into the hole, so that no probe stops short of them. */
void hp_block_table_remove(struct hp_block_table *table, const struct hp_block_entry *entry)
{
    const size_t mask = table->capacity - 1;
    size_t hole = (size_t)(entry - table->slots);
    table->count--;
    table->bytes -= entry->size;
    for (size_t slot = (hole + 1) & mask; table->slots[slot].address; slot = (slot + 1) & mask) {
        const size_t home = home_of(table, table->slots[slot].address);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            table->slots[hole] = table->slots[slot];
            hole = slot;
        }
    }
    table->slots[hole].address = NULL;
}

void hp_block_table_clear(struct hp_block_table *table, const struct hp_allocator *upstream)
{
    if (table->slots != NULL)
        upstream->free(upstream->context, table->slots, table->capacity * sizeof *table->slots,
                       SLOT_ALIGNMENT);
    *table = (struct hp_block_table){0};
}
