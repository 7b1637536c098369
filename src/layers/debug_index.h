/* The set of addresses that a debug heap has handed out and not yet passed back to its upstream.
 * It is kept apart from the blocks, so that a wild pointer is known as such without reading it. */
#ifndef HEAPPROOF_DEBUG_INDEX_H
#define HEAPPROOF_DEBUG_INDEX_H

#include <heapproof/debug.h>

#include <stdbool.h>

/* Makes room for one more address; false if the upstream refuses. */
bool hp_debug_index_make_room(struct hp_debug_index *index, const struct hp_allocator *upstream);
void hp_debug_index_add(struct hp_debug_index *index, const void *address);
bool hp_debug_index_has(const struct hp_debug_index *index, const void *address);
/* `address` is in the set. */
void hp_debug_index_remove(struct hp_debug_index *index, const void *address);
/* Forgets every address and returns the table. */
void hp_debug_index_clear(struct hp_debug_index *index, const struct hp_allocator *upstream);

#endif
