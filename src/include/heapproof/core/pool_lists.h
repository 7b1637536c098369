/* The pool's fast path: blocks come off and go on the lists and runs. Not for direct use. */
#ifndef HEAPPROOF_CORE_POOL_LISTS_H
#define HEAPPROOF_CORE_POOL_LISTS_H

#include <heapproof/core/pool_types.h>

/* Links lie in free blocks, which are poisoned in a user's ASan build. */
#if defined HP_HARNESS_OWNS_POISON || defined __FRAMAC__
#define HP_TOUCHES_LINKS
#else
#define HP_TOUCHES_LINKS __attribute__((no_sanitize_address))
#endif

/* The class that serves `size` bytes. */
static inline size_t hp_class_of(size_t size)
{
    return size == 0 ? 1 : (size - 1) / HP_GRAIN + 1;
}

HP_TOUCHES_LINKS static inline struct hp_cell *hp_lists_pop(struct hp_lists *lists, size_t k)
{
    struct hp_cell *block = lists->head[k];
    lists->head[k] = block->link;
    lists->room[k]++;
    return block;
}

HP_TOUCHES_LINKS static inline void hp_lists_push(struct hp_lists *lists, size_t k,
                                                  struct hp_cell *block)
{
    struct hp_cell *below = lists->head[k];
    lists->room[k]--;
    block->link = below;
    lists->head[k] = block;
}

/* Cuts `grains` off the front of a run, or of the reserve. */
static inline struct hp_cell *hp_lists_cut(struct hp_lists *lists, size_t k, size_t grains)
{
    struct hp_cell *start = lists->next[k];
    lists->next[k] = start + grains;
    return start;
}

/* Adds a block to its class's run, if it touches either end. */
static inline bool hp_lists_join(struct hp_lists *lists, size_t k, struct hp_cell *block)
{
    if (block == lists->end[k]) {
        lists->end[k] = block + k;
        return true;
    }
    if (block + k == lists->next[k]) {
        lists->next[k] = block;
        return true;
    }
    return false;
}

static inline bool hp_lists_has(const struct hp_lists *lists, size_t k)
{
    return HP_LIKELY(lists->head[k] != NULL) || HP_LIKELY(lists->next[k] != lists->end[k]);
}

/* Takes a block from a class that has one. */
static inline struct hp_cell *hp_lists_take(struct hp_lists *lists, size_t k)
{
    if (HP_LIKELY(lists->head[k] != NULL))
        return hp_lists_pop(lists, k);
    return hp_lists_cut(lists, k, k);
}

/* Gives a block back, unless its list is full and it does not touch the run. */
static inline bool hp_lists_give(struct hp_lists *lists, size_t k, struct hp_cell *block)
{
    if (HP_LIKELY(lists->room[k] != 0)) {
        hp_lists_push(lists, k, block);
        return true;
    }
    return hp_lists_join(lists, k, block);
}

#endif
