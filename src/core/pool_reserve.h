/* The pool's reserve: where it comes from, and how it is cut into the classes' runs.
 * The contracts' predicates and ghost code are in proofs/pool/. */
#ifndef HEAPPROOF_CORE_POOL_RESERVE_H
#define HEAPPROOF_CORE_POOL_RESERVE_H

#include <heapproof/core/pool_lists.h>

#define HP_BATCH 20 /* blocks in a refill, until the pool is large */
#define HP_MAX_BATCH 512

/*@ requires valid: layout && storage(lists) && cap <= G_CAP;
    assigns *lists, g_owner, g_length[0 .. HP_CLASSES], G_RUNS(0 .. HP_CLASSES);
    ensures lists_intact: intact(lists);
    ensures empty:        owned(0, G_CELLS, G_LIVE) && \forall integer k; is_run(k) ==> !has(k);
*/
static inline void hp_lists_init(struct hp_lists *lists, size_t cap)
{
    /*@ loop invariant k <= HP_CLASSES + 1;
        loop invariant empty: \forall integer j; 0 <= j < k ==>
          lists->head[j] == \null && lists->next[j] == \null && lists->end[j] == \null &&
          lists->room[j] == cap && lists->cap[j] == cap;
        loop assigns k, *lists;
        loop variant HP_CLASSES + 1 - k; */
    for (size_t k = 0; k <= HP_CLASSES; k++) {
        lists->head[k] = NULL;
        lists->next[k] = NULL;
        lists->end[k] = NULL;
        lists->room[k] = cap;
        lists->cap[k] = cap;
    }
    //@ ghost g_init(); g_check(lists);
}

/* Gives the empty list of class k a new cap. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires empty:        g_length[k] == 0 && cap <= G_CAP;
    assigns lists->room[k], lists->cap[k];
    ensures lists_intact:  intact(lists) && lists->room[k] == cap;
*/
static inline void hp_lists_recap(struct hp_lists *lists, size_t k, size_t cap)
{
    lists->room[k] = cap;
    lists->cap[k] = cap;
    //@ ghost g_check(lists);
}

/* How many grains the next chunk should have, for class k in a pool that holds `held` grains. */
/*@ requires range: is_class(k) && held <= G_CELLS;
    assigns \nothing;
    ensures two_batches_and_a_sixteenth: 0 <= 16 * (\result - 2 * HP_BATCH * k) - held < 16;
*/
static inline size_t hp_reserve_want(size_t k, size_t held)
{
    return k * 2 * HP_BATCH + (held + 15) / 16;
}

/*@ requires lists_intact: intact(lists) && is_run(k);
    assigns \nothing;
    ensures exact: \result == left(k) && \result <= G_CELLS;
*/
static inline size_t hp_run_grains(const struct hp_lists *lists, size_t k)
{
    return lists->next[k] == lists->end[k] ? 0 : (size_t)(lists->end[k] - lists->next[k]);
}

/* Makes a span the run of class k, or the reserve, which was empty. */
/*@ requires lists_intact: intact(lists) && is_run(k);
    requires empty:        left(k) == 0;
    requires span:         live(start, g_block, grains) && placed(g_block, k);
    requires whole_blocks: k == HP_RESERVE || grains == blocks * k;
    assigns lists->next[k], lists->end[k], G_RUNS(k), g_owner;
    ensures lists_intact:  intact(lists);
    ensures placed:        g_next[k] == g_block && left(k) == grains;
    TAKES_IN(grains);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline void hp_run_place(struct hp_lists *lists, size_t k, struct hp_cell *start,
                                size_t grains) /*@ ghost (size_t blocks) */
{
    lists->next[k] = start;
    lists->end[k] = start + grains;
    //@ assert only_run_written{Pre, Here}(lists, k);
    //@ ghost g_place(k, grains, blocks); g_check_run(lists, k); g_check(lists);
}

/* Takes away a whole run, or the reserve. No pointer stays behind, so its chunk may go. */
/*@ requires lists_intact: intact(lists) && is_run(k);
    assigns lists->next[k], lists->end[k], g_end[k], g_blocks[k], g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures all:           g_block == \old(g_next[k]) && \result.grains == \old(left(k)) &&
                           left(k) == 0;
    HANDS_OUT(\result.start, \result.grains);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline struct hp_span hp_run_withdraw(struct hp_lists *lists, size_t k)
{
    const struct hp_span run = {lists->next[k], hp_run_grains(lists, k)};
    lists->next[k] = NULL;
    lists->end[k] = NULL;
    //@ assert only_run_written{Pre, Here}(lists, k);
    //@ ghost g_withdraw(k); g_check_run(lists, k); g_check(lists);
    return run;
}

/* The class of the block that must come off the reserve before it can serve class k: a grain that
 * spoils the alignment, or a remnant that is too short. 0 if there is none. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    assigns \nothing;
    ensures settled: \result == 0 <==> settled(k);
    ensures block:   \result <= left(HP_RESERVE) && \result <= HP_CLASSES;
    ensures aligned: placed(g_next[HP_RESERVE], \result);
    ensures no_needless_failure: reserve_fits(k) && !settled(k) ==> \result == 1;
*/
static inline size_t hp_reserve_scrap(const struct hp_lists *lists, size_t k)
{
    const size_t left = hp_run_grains(lists, HP_RESERVE);
    const size_t front = left < k ? left : k;
    //@ ghost g_front(lists);
    if (front != 0 && front % 2 == 0 && (uintptr_t)lists->next[HP_RESERVE] % 16 != 0)
        return 1;
    return left < k ? left : 0;
}

/* Files scraps on their own lists until the reserve is empty or can serve class k. A scrap whose
 * list is full is returned instead, and then there may be more. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    assigns SETTLING;
    ensures lists_intact:  intact(lists);
    ensures settled:       \result.grains == 0 ==> settled(k);
    ensures progress:      left(HP_RESERVE) + \result.grains <= \old(left(HP_RESERVE));
    ensures no_needless_failure: \old(reserve_fits(k)) ==> reserve_fits(k);
    HANDS_OUT(\result.start, \result.grains);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline struct hp_span hp_reserve_settle(struct hp_lists *lists, size_t k)
{
    struct hp_span scrap = {NULL, 0};
    //@ ghost const size_t front = g_next[HP_RESERVE];
    /*@ loop invariant lists_intact: intact(lists);
        loop invariant progress: front <= g_next[HP_RESERVE];
        loop invariant no_needless_failure: \at(reserve_fits(k), Pre) ==> reserve_fits(k);
        loop invariant nothing_lost: gained{Pre, Here}(0, 0);
        loop invariant contents_kept: kept{Pre, Here, Pre};
        loop assigns scrap, SETTLING;
        loop variant g_end[HP_RESERVE] - g_next[HP_RESERVE]; */
    while ((scrap.grains = hp_reserve_scrap(lists, k)) != 0) {
        scrap.start = hp_lists_cut(lists, HP_RESERVE, scrap.grains);
        if (lists->room[scrap.grains] == 0)
            break;
        //@ ghost g_within(front, g_block);
        hp_lists_push(lists, scrap.grains, scrap.start);
    }
    return scrap;
}

/* Moves `batch` blocks, or as many as fit, from the settled reserve to the empty run of class k. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires ready:        settled(k) && left(k) == 0 && 1 <= batch <= HP_MAX_BATCH;
    assigns lists->next[HP_RESERVE], lists->next[k], lists->end[k],
            g_next[HP_RESERVE], g_blocks[HP_RESERVE], G_RUNS(k), g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures no_needless_failure: \result != 0 <==> \old(reserve_fits(k));
    ensures refilled:      \result ? has(k) : left(HP_RESERVE) == 0;
    ensures nothing_lost:  gained{Pre, Post}(0, 0);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline bool hp_reserve_refill(struct hp_lists *lists, size_t k, size_t batch)
{
    const size_t left = hp_run_grains(lists, HP_RESERVE);
    if (left < k)
        return false;
    //@ ghost g_batch(left, k, batch);
    const size_t blocks = left < batch * k ? left / k : batch;
    struct hp_cell *start = hp_lists_cut(lists, HP_RESERVE, blocks * k);
    hp_run_place(lists, k, start, blocks * k) /*@ ghost (blocks) */;
    return true;
}

/* Makes a block of the nearest class above k the reserve, which was empty. */
/*@ requires lists_intact: intact(lists) && is_class(k);
    requires empty:        left(HP_RESERVE) == 0;
    assigns lists->head[1 .. HP_CLASSES], lists->room[1 .. HP_CLASSES], lists->next[0 .. HP_CLASSES],
            lists->end[HP_RESERVE], g_length[1 .. HP_CLASSES], G_RUNS(0 .. HP_CLASSES), g_owner,
            g_block;
    ensures lists_intact:  intact(lists);
    ensures no_needless_failure:
      \result ? reserve_fits(k) : \forall integer j; k < j <= HP_CLASSES ==> !\old(has(j));
    ensures nearest:       \forall integer j; k < j < left(HP_RESERVE) ==> !\old(has(j));
    ensures nothing_lost:  gained{Pre, Post}(0, 0);
    ensures contents_kept: kept{Pre, Post, Pre};
*/
static inline bool hp_reserve_raid(struct hp_lists *lists, size_t k)
{
    size_t larger = k + 1;
    /*@ loop invariant k < larger <= HP_CLASSES + 1;
        loop invariant nearest: \forall integer j; k < j < larger ==> !has(j);
        loop assigns larger;
        loop variant HP_CLASSES + 1 - larger; */
    while (larger <= HP_CLASSES && !hp_lists_has(lists, larger))
        larger++;
    if (larger > HP_CLASSES)
        return false;
    struct hp_cell *block = hp_lists_take(lists, larger);
    hp_run_place(lists, HP_RESERVE, block, larger) /*@ ghost (0) */;
    return true;
}

#endif
