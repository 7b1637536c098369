/* A hash table of blocks. It lies apart from them, so a wild pointer is refused without a read. */
#ifndef HEAPPROOF_LAYERS_BLOCK_TABLE_H
#define HEAPPROOF_LAYERS_BLOCK_TABLE_H

#include <heapproof/allocator.h>
#include <heapproof/block_table.h>

#include <stdbool.h>
#include <stddef.h>

struct hp_block_entry {
    void *address; /* NULL in an empty slot */
    size_t size, alignment;
};

#define HP_BLOCK_TABLE_MIN_CAPACITY ((size_t)16)

/* Makes room for one more entry; false if the upstream refuses. Nothing else asks for memory. */
bool hp_block_table_make_room(struct hp_block_table *table, const struct hp_allocator *upstream);

/* Follows a `make_room` or a `remove`. */
void hp_block_table_add(struct hp_block_table *table, struct hp_block_entry entry);

/* Returns NULL if there is no such entry. The result is good until the table changes. */
const struct hp_block_entry *hp_block_table_find(const struct hp_block_table *table,
                                                 const void *address);

/* Takes a result of `find`. */
void hp_block_table_remove(struct hp_block_table *table, const struct hp_block_entry *entry);

/* Forgets every entry, and returns the slots to the upstream. */
void hp_block_table_clear(struct hp_block_table *table, const struct hp_allocator *upstream);

#endif
