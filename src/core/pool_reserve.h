/* The pool's reserve: where it comes from, and how it is cut into the classes' runs. */
#ifndef HEAPPROOF_CORE_POOL_RESERVE_H
#define HEAPPROOF_CORE_POOL_RESERVE_H

#include <heapproof/core/pool_lists.h>

#define HP_BATCH 20 /* blocks in a refill, until the pool is large */
#define HP_MAX_BATCH 512

static inline void hp_lists_init(struct hp_lists *lists, size_t cap)
{
    lists->cap = cap;
    for (size_t k = 0; k <= HP_CLASSES; k++) {
        lists->head[k] = NULL;
        lists->next[k] = NULL;
        lists->end[k] = NULL;
        lists->room[k] = cap;
    }
}

/* How many grains the next chunk should have, for class k in a pool that holds `held` grains. */
static inline size_t hp_reserve_want(size_t k, size_t held)
{
    return k * 2 * HP_BATCH + (held * HP_GRAIN / 16 + HP_GRAIN - 1) / HP_GRAIN;
}

static inline size_t hp_run_grains(const struct hp_lists *lists, size_t k)
{
    return lists->next[k] == lists->end[k] ? 0 : (size_t)(lists->end[k] - lists->next[k]);
}

/* Makes a span the run of class k, or the reserve, which was empty. */
static inline void hp_run_place(struct hp_lists *lists, size_t k, struct hp_cell *start,
                                size_t grains)
{
    lists->next[k] = start;
    lists->end[k] = start + grains;
}

/* Takes away a whole run, or the reserve. No pointer stays behind, so its chunk may go. */
static inline struct hp_span hp_run_withdraw(struct hp_lists *lists, size_t k)
{
    const struct hp_span run = {lists->next[k], hp_run_grains(lists, k)};
    lists->next[k] = NULL;
    lists->end[k] = NULL;
    return run;
}

/* The class of the block that must come off the reserve before it can serve class k: a grain that
 * spoils the alignment, or a remnant that is too short. 0 if there is none. */
static inline size_t hp_reserve_scrap(const struct hp_lists *lists, size_t k)
{
    const size_t left = hp_run_grains(lists, HP_RESERVE);
    const size_t front = left < k ? left : k;
    if (front != 0 && front % 2 == 0 && (uintptr_t)lists->next[HP_RESERVE] % 16 != 0)
        return 1;
    return left < k ? left : 0;
}

/* Files scraps on their own lists until the reserve is empty or can serve class k. A scrap whose
 * list is full is returned instead, and then there may be more. */
static inline struct hp_span hp_reserve_settle(struct hp_lists *lists, size_t k)
{
    struct hp_span scrap = {NULL, 0};
    while ((scrap.grains = hp_reserve_scrap(lists, k)) != 0) {
        scrap.start = hp_lists_cut(lists, HP_RESERVE, scrap.grains);
        if (lists->room[scrap.grains] == 0)
            break;
        hp_lists_push(lists, scrap.grains, scrap.start);
    }
    return scrap;
}

/* Moves `batch` blocks, or as many as fit, from the settled reserve to the empty run of class k. */
static inline bool hp_reserve_refill(struct hp_lists *lists, size_t k, size_t batch)
{
    const size_t left = hp_run_grains(lists, HP_RESERVE);
    if (left < k)
        return false;
    const size_t blocks = left < batch * k ? left / k : batch;
    struct hp_cell *start = hp_lists_cut(lists, HP_RESERVE, blocks * k);
    hp_run_place(lists, k, start, blocks * k);
    return true;
}

/* Makes a block of the nearest class above k the reserve, which was empty. */
static inline bool hp_reserve_raid(struct hp_lists *lists, size_t k)
{
    size_t larger = k + 1;
    while (larger <= HP_CLASSES && !hp_lists_has(lists, larger))
        larger++;
    if (larger > HP_CLASSES)
        return false;
    struct hp_cell *block = hp_lists_take(lists, larger);
    hp_run_place(lists, HP_RESERVE, block, larger);
    return true;
}

#endif
