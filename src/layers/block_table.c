/* Finds blocks by linear probing, in a table that is from an eighth to a half full. */
#include "block_table.h"

#define SLOT_ALIGNMENT _Alignof(struct hp_block_entry)

bool hp_block_table_rebuild(struct hp_block_table *table, const struct hp_allocator *upstream)
{
    struct hp_block_table fresh = {.capacity = HP_BLOCK_TABLE_MIN_CAPACITY};
    while (fresh.capacity < 3 * (table->count + 1))
        fresh.capacity *= 2;
    /* The upstream's out-of-memory handler may remove entries during this call. */
    fresh.slots =
        upstream->alloc(upstream->context, fresh.capacity * sizeof *fresh.slots, SLOT_ALIGNMENT);
    if (fresh.slots == NULL)
        return hp_block_table_has_room(table);
    for (size_t slot = 0; slot < fresh.capacity; slot++)
        fresh.slots[slot].address = NULL;
    for (size_t slot = 0; slot < table->capacity; slot++) {
        if (table->slots[slot].address != NULL)
            *hp_block_table_probe(&fresh, table->slots[slot].address) = table->slots[slot];
    }
    fresh.count = table->count;
    hp_block_table_clear(table, upstream);
    *table = fresh;
    return true;
}

/* Moves later entries back into the hole, so that no probe stops short of them. */
void hp_block_table_remove(struct hp_block_table *table, const struct hp_block_entry *entry)
{
    const size_t mask = table->capacity - 1;
    size_t hole = (size_t)(entry - table->slots);
    table->count--;
    for (size_t slot = (hole + 1) & mask; table->slots[slot].address; slot = (slot + 1) & mask) {
        const size_t home = hp_block_table_home_of(table, table->slots[slot].address);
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
