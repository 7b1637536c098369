/* The set of a debug heap's blocks, by address. It lies apart from them, so a wild pointer is
 * refused without a read.
 *
 * Neighbours share an entry of the table, which has a bit for each aligned address in its window.
 * So the table is small, and the entry that a call needs is most often in the processor's cache. */
#ifndef HEAPPROOF_LAYERS_DEBUG_SET_H
#define HEAPPROOF_LAYERS_DEBUG_SET_H

#include "block_table.h"

#include <heapproof/debug.h>

#define HP_SET_WORD_BYTES ((uintptr_t)64 * HP_DEBUG_ALIGNMENT)
#define HP_SET_WINDOW_BYTES (HP_BLOCK_ENTRY_WORDS * HP_SET_WORD_BYTES)

/* A window goes by its last byte, which is never NULL. */
static inline void *hp_set_window_of(const void *address)
{
    return (void *)((uintptr_t)address | (HP_SET_WINDOW_BYTES - 1));
}

static inline uint64_t *hp_set_word_of(struct hp_block_entry *window, const void *address)
{
    return &window->members[(uintptr_t)address % HP_SET_WINDOW_BYTES / HP_SET_WORD_BYTES];
}

static inline uint64_t hp_set_bit_of(const void *address)
{
    return UINT64_C(1) << (uintptr_t)address % HP_SET_WORD_BYTES / HP_DEBUG_ALIGNMENT;
}

static inline bool hp_set_has(const struct hp_block_table *set, const void *address)
{
    struct hp_block_entry *window = hp_block_table_find(set, hp_set_window_of(address));
    return window && (uintptr_t)address % HP_DEBUG_ALIGNMENT == 0 &&
           (*hp_set_word_of(window, address) & hp_set_bit_of(address)) != 0;
}

/* Follows a `hp_block_table_make_room`. */
static inline void hp_set_add(struct hp_block_table *set, const void *address)
{
    *hp_set_word_of(hp_block_table_enter(set, hp_set_window_of(address)), address) |=
        hp_set_bit_of(address);
}

/* Takes a member. */
static inline void hp_set_remove(struct hp_block_table *set, const void *address)
{
    struct hp_block_entry *window = hp_block_table_probe(set, hp_set_window_of(address));
    *hp_set_word_of(window, address) &= ~hp_set_bit_of(address);
    if ((window->members[0] | window->members[1]) == 0)
        hp_block_table_remove(set, window);
}

/* The lowest member above `after`, which may be NULL, in a slot of the table; or NULL. */
static inline const void *hp_set_next(const struct hp_block_entry *slot, const void *after)
{
    for (size_t word = 0; slot->address && word < HP_BLOCK_ENTRY_WORDS; word++) {
        const uintptr_t base =
            (uintptr_t)slot->address - (HP_SET_WINDOW_BYTES - 1) + word * HP_SET_WORD_BYTES;
        for (uint64_t rest = slot->members[word]; rest != 0; rest &= rest - 1) {
            const uintptr_t member = base + (uintptr_t)__builtin_ctzll(rest) * HP_DEBUG_ALIGNMENT;
            if (member > (uintptr_t)after)
                return (const void *)member;
        }
    }
    return NULL;
}

#endif
