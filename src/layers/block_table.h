/* A hash table of blocks. It lies apart from them, so a wild pointer is refused without a read. */
#ifndef HEAPPROOF_LAYERS_BLOCK_TABLE_H
#define HEAPPROOF_LAYERS_BLOCK_TABLE_H

#include <heapproof/allocator.h>
#include <heapproof/block_table.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_BLOCK_ENTRY_WORDS 2

struct hp_block_entry {
    void *address; /* NULL in an empty slot */
    union {
        struct {
            size_t size, alignment; /* of a heap's large block */
        };
        uint64_t members[HP_BLOCK_ENTRY_WORDS]; /* of a debug heap's set */
    };
};

#define HP_BLOCK_TABLE_MIN_CAPACITY ((size_t)16)

static inline size_t hp_block_table_home_of(const struct hp_block_table *table, const void *address)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = (uint64_t)((uintptr_t)address / 16) * golden_ratio;
    return (size_t)(hash >> (64 - __builtin_ctzll(table->capacity)));
}

/* The slot that holds `address`, or else the empty one where it belongs. */
static inline struct hp_block_entry *hp_block_table_probe(const struct hp_block_table *table,
                                                          const void *address)
{
    size_t slot = hp_block_table_home_of(table, address);
    while (table->slots[slot].address != address && table->slots[slot].address != NULL)
        slot = (slot + 1) & (table->capacity - 1);
    return &table->slots[slot];
}

static inline bool hp_block_table_has_room(const struct hp_block_table *table)
{
    return table->count < table->capacity / 2;
}

/* Moves the entries to slots of a fitting number, and says whether there is room for one more. */
bool hp_block_table_rebuild(struct hp_block_table *table, const struct hp_allocator *upstream);

/* Makes room for one more entry; false if the upstream refuses. Nothing else asks for memory. */
static inline bool hp_block_table_make_room(struct hp_block_table *table,
                                            const struct hp_allocator *upstream)
{
    return (hp_block_table_has_room(table) && (table->count >= table->capacity / 8 ||
                                               table->capacity == HP_BLOCK_TABLE_MIN_CAPACITY)) ||
           hp_block_table_rebuild(table, upstream);
}

/* The entry for `address`; a new one is otherwise zeros. Follows a `make_room` or a `remove`. */
static inline struct hp_block_entry *hp_block_table_enter(struct hp_block_table *table,
                                                          void *address)
{
    struct hp_block_entry *entry = hp_block_table_probe(table, address);
    if (entry->address == NULL) {
        *entry = (struct hp_block_entry){.address = address, .members = {0}};
        table->count++;
    }
    return entry;
}

/* Returns NULL if there is no such entry. The result is good until the table changes. */
static inline struct hp_block_entry *hp_block_table_find(const struct hp_block_table *table,
                                                         const void *address)
{
    if (table->count == 0)
        return NULL;
    struct hp_block_entry *entry = hp_block_table_probe(table, address);
    return entry->address != NULL ? entry : NULL;
}

/* Takes a result of `find`. */
void hp_block_table_remove(struct hp_block_table *table, const struct hp_block_entry *entry);

/* Forgets every entry, and returns the slots to the upstream. */
void hp_block_table_clear(struct hp_block_table *table, const struct hp_allocator *upstream);

#endif
