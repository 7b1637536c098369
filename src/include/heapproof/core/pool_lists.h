/* The pool's fast path: blocks come off and go on the lists and runs. Not for direct use.
 * The contracts' predicates and ghost code are in proofs/pool/. */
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
/*@ requires small: size <= HP_POOL_MAX_SMALL;
    assigns \nothing;
    ensures is_class:      is_class(\result);
    ensures size_honoured: size <= \result * HP_GRAIN;
    ensures tight:         \result == 1 || \result * HP_GRAIN < size + HP_GRAIN;
*/
static inline size_t hp_class_of(size_t size)
{
    return size == 0 ? 1 : (size - 1) / HP_GRAIN + 1;
}

/*@ requires lists_intact: intact(lists) && is_class(k);
    requires listed:       g_length[k] != 0;
    assigns lists->head[k], lists->room[k], g_length[k], g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures lifo:          \result == \old(lists->head[k]);
    ensures aligned:       placed(g_block, k);
    HANDS_OUT(\result, k);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
HP_TOUCHES_LINKS static inline struct hp_cell *hp_lists_pop(struct hp_lists *lists, size_t k)
{
    //@ ghost g_top(lists, k);
    struct hp_cell *block = lists->head[k];
    lists->head[k] = block->link;
    lists->room[k]++;
    //@ assert no_cell_written: untouched{Pre, Here};
    //@ ghost g_pop(k); g_check(lists);
    return block;
}

/*@ requires lists_intact: intact(lists) && is_class(k);
    requires block:        live(block, g_block, k) && placed(g_block, k);
    requires room:         lists->room[k] != 0;
    assigns lists->head[k], lists->room[k], block->link, G_LIST(k), g_owner;
    ensures lists_intact:  intact(lists);
    ensures lifo:          lists->head[k] == block;
    TAKES_IN(k);
    ensures contents_kept: kept{Pre, Post, Post};
*/
HP_TOUCHES_LINKS static inline void hp_lists_push(struct hp_lists *lists, size_t k,
                                                  struct hp_cell *block)
{
    //@ ghost g_unlisted(g_block);
    struct hp_cell *below = lists->head[k];
    lists->room[k]--;
    block->link = below;
    lists->head[k] = block;
    //@ assert one_cell_written: written{Pre, Here}(block) && block->link == below;
    //@ ghost g_push(k); g_check(lists);
}

/* Cuts a block off the front of a run, or any number of grains off the front of the reserve. */
/*@ requires lists_intact: intact(lists) && is_run(k);
    requires fits:         0 < grains <= left(k) && (k == HP_RESERVE || grains == k);
    assigns lists->next[k], g_next[k], g_blocks[k], g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures front:         g_block == \old(g_next[k]) && g_next[k] == g_block + grains;
    ensures aligned:       placed(g_block, k);
    HANDS_OUT(\result, grains);
    ensures contents_kept: kept{Pre, Post, Post};
*/
static inline struct hp_cell *hp_lists_cut(struct hp_lists *lists, size_t k, size_t grains)
{
    struct hp_cell *start = lists->next[k];
    lists->next[k] = start + grains;
    //@ assert only_run_written{Pre, Here}(lists, k);
    //@ ghost g_cut(k, grains); g_check_run(lists, k); g_check(lists);
    return start;
}

/* Adds a block to its class's run, if it touches either end. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires block:        live(block, g_block, k) && placed(g_block, k);
    assigns lists->next[k], lists->end[k], G_RUNS(k), g_owner;
    ensures lists_intact:  intact(lists);
    TAKES_IN(\result ? k : 0);
    ensures contents_kept: kept{Pre, Post, Post};
*/
static inline bool hp_lists_join(struct hp_lists *lists, size_t k, struct hp_cell *block)
{
    if (block == lists->end[k]) {
        lists->end[k] = block + k;
        //@ assert only_run_written{Pre, Here}(lists, k);
        //@ ghost g_join(k, true); g_check_run(lists, k); g_check(lists);
        return true;
    }
    if (block + k == lists->next[k]) {
        lists->next[k] = block;
        //@ assert only_run_written{Pre, Here}(lists, k);
        //@ ghost g_join(k, false); g_check_run(lists, k); g_check(lists);
        return true;
    }
    return false;
}

/*@ requires lists_intact: intact(lists) && is_class(k);
    assigns \nothing;
    ensures no_needless_failure: \result != 0 <==> has(k);
*/
static inline bool hp_lists_has(const struct hp_lists *lists, size_t k)
{
    //@ ghost g_head(lists, k);
    return HP_LIKELY(lists->head[k] != NULL) || HP_LIKELY(lists->next[k] != lists->end[k]);
}

/* Takes a block from a class that has one. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires has:          has(k);
    assigns lists->head[k], lists->room[k], lists->next[k],
            g_length[k], g_next[k], g_blocks[k], g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures lifo:          \old(lists->head[k]) != \null ==> \result == \old(lists->head[k]);
    ensures aligned:       placed(g_block, k);
    HANDS_OUT(\result, k);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline struct hp_cell *hp_lists_take(struct hp_lists *lists, size_t k)
{
    //@ ghost g_head(lists, k);
    if (HP_LIKELY(lists->head[k] != NULL))
        return hp_lists_pop(lists, k);
    //@ ghost g_run_holds_a_block(k);
    return hp_lists_cut(lists, k, k);
}

/* Gives a block back, unless its list is full and it does not touch the run. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires block:        live(block, g_block, k) && placed(g_block, k);
    assigns lists->head[k], lists->room[k], lists->next[k], lists->end[k], block->link,
            G_LIST(k), G_RUNS(k), g_owner;
    ensures lists_intact:  intact(lists);
    ensures lifo:          \old(lists->room[k]) != 0 ==> \result && lists->head[k] == block;
    TAKES_IN(\result ? k : 0);
    ensures contents_kept: kept{Pre, Post, Post};
*/
static inline bool hp_lists_give(struct hp_lists *lists, size_t k, struct hp_cell *block)
{
    if (HP_LIKELY(lists->room[k] != 0)) {
        hp_lists_push(lists, k, block);
        return true;
    }
    return hp_lists_join(lists, k, block);
}

#endif
