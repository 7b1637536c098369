/* A group of the small-block heap: cutting and merging the blocks of eight pages.
 *
 * Sizes are in granules, cookies included. A live block is named by its start, and a free one by
 * its end. The contracts use proofs/heap/model.h, and `m` is the group's ghost model. */
#ifndef HEAPPROOF_CORE_GROUP_H
#define HEAPPROOF_CORE_GROUP_H

#include "group_steps.h"

/* Puts a fence at each end of each page. */
/*@ requires pages: paged(m->fence);
    assigns *pages;
    ensures in_bounds_fences: fenced(*pages, m->fence, 0);
*/
HP_GROUP_INLINE void hp_group_fence(struct hp_group_pages *pages)
/*@ ghost (struct model \ghost *m) */
{
    /*@ loop invariant page: 0 <= page <= 8;
        loop invariant in_bounds_fences: fenced(*pages, m->fence, 256 * page);
        loop assigns page, *pages;
        loop variant page; */
    for (size_t page = HP_GROUP_PAGES; page > 0; page--) {
        const size_t top = page * HP_PAGE_GRANULES;
        //@ ghost look_at_page(m, (int)page);
        pages->at[top - HP_PAGE_GRANULES].back = HP_COOKIE_FENCE;
        pages->at[top - 1].front = HP_COOKIE_FENCE;
    }
}

/* Makes each page one free block between two fences, whatever was there. */
/*@ assigns *group, *pages, *m;
    WHOLE(ensures);
    ensures in_bounds_pages: paged(m->fence);
    ensures empty: group->live == 0 && \forall integer s; granule(s) ==> m->live.at[s] == 0;
*/
HP_GROUP_INLINE void hp_group_init(struct hp_group *group, struct hp_group_pages *pages)
/*@ ghost (struct model \ghost *m) */
{
    //@ ghost clear_model(m);
    *group = (struct hp_group){0};
    hp_group_fence(pages) /*@ ghost (m) */;
    /*@ SOUND(loop invariant);
        loop invariant page: 0 <= page <= 8;
        loop invariant nothing_lost: tiled(m->live, m->free, m->fence, 256 * page);
        loop invariant untouched: clear(m->free, 0, 256 * page, 0, 0);
        loop assigns page, *group, *pages, m->free, m->rank;
        loop variant page; */
    for (size_t page = HP_GROUP_PAGES; page > 0; page--) {
        const size_t top = page * HP_PAGE_GRANULES;
        //@ ghost look_at_page(m, (int)page);
        hp_group_push(group, pages, top - HP_PAGE_GRANULES, top - 1) /*@ ghost (m) */;
    }
}

/* Which lists can serve `size`: bit 0 stands for list `size - 1`, and so on up. */
/*@ PLACED(requires); LISTED(requires);
    requires small: 1 <= size <= 64;
    assigns \nothing;
    ensures lists: \forall integer i; size - 1 <= i < 64 ==>
      (bit(\result, i - (size - 1)) <==> group->heads[i] != 0);
    ensures no_needless_failure: \result == 0 ==>
      \forall integer e; granule(e) ==> m->free.at[e] < size;
*/
HP_GROUP_INLINE uint64_t hp_group_fitting(const struct hp_group *group, size_t size)
/*@ ghost (const struct hp_group_pages *pages, struct model \ghost *m) */
{
    //@ ghost walk_all(group, pages, m);
    const uint64_t lists = group->stocked >> (size - 1);
    /*@ assert lists: \forall integer i; size - 1 <= i < 64 && group->heads[i] != 0 ==>
          bit(lists, i - (size - 1)); */
    return lists;
}

/* The size of a free block. */
/*@ requires lists_intact_free_cookies: free_cookies(*pages, m->free);
    requires free: block(end) && m->free.at[end] > 0;
    assigns \nothing;
    ensures size: \result == m->free.at[end];
*/
HP_GROUP_INLINE size_t hp_group_room(const struct hp_group_pages *pages, size_t end)
/*@ ghost (struct model \ghost *m) */
{
    return pages->at[end].back / HP_GRANULE_BYTES;
}

/* The size of a live block. */
/*@ requires lists_intact_live_cookies: live_cookies(*pages, m->live);
    requires live: block(start) && m->live.at[start] > 0;
    assigns \nothing;
    ensures size: \result == m->live.at[start];
*/
HP_GROUP_INLINE size_t hp_group_size(const struct hp_group_pages *pages, size_t start)
/*@ ghost (struct model \ghost *m) */
{
    return pages->at[start].front / HP_GRANULE_BYTES;
}

/* The size of the neighbour that has this cookie if it is free, and otherwise 0. */
/*@ assigns \nothing;
    ensures size: \result == free_size(cookie);
*/
HP_GROUP_INLINE size_t hp_group_free_size(uint32_t cookie)
{
    return cookie % 2 == HP_COOKIE_LIVE ? 0 : cookie / HP_GRANULE_BYTES;
}

/* Cuts a live block from the start of a free one, and returns that start. */
/*@ WHOLE(requires);
    requires fits: block(end) && 0 < size <= m->free.at[end];
    assigns BOOKS, m->live.at[end - m->free.at[end]];
    WHOLE(ensures);
    ensures no_overlap_was_free: \result == end - \old(m->free.at[end]) &&
      \old(m->live).at[\result] == 0;
    ensures size_honoured: IS_LIVE(\result, size);
    ensures rest_is_free: m->free.at[end] == \old(m->free.at[end]) - size;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE size_t hp_group_take(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t end, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t room = hp_group_room(pages, end) /*@ ghost (m) */;
    const size_t start = end - room;
    hp_group_shorten(group, pages, end, room, size) /*@ ghost (m) */;
    hp_group_lend(group, pages, start, start + size) /*@ ghost (m) */;
    return start;
}

/* Frees a live block and merges it both ways. Returns the list that the result is on. */
/*@ WHOLE(requires);
    requires live: IS_LIVE(start, size);
    assigns BOOKS, m->live.at[start];
    WHOLE(ensures);
    ensures gone: m->live.at[start] == 0;
    ensures nothing_lost_is_free: \exists integer e;
      granule(e) && e - m->free.at[e] <= start < start + size <= e &&
      \result == list_of(m->free.at[e]);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE size_t hp_group_free(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t start, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t end = start + size;
    const size_t below = hp_group_free_size(pages->at[start].back);
    const size_t above = hp_group_free_size(pages->at[end].front);
    //@ ghost look_below(pages, m, (int)start); look_above(pages, m, (int)start, (int)end);
    hp_group_reclaim(group, pages, start, end) /*@ ghost (m) */;
    hp_group_absorb(group, pages, start, below) /*@ ghost (m) */;
    return hp_group_lengthen(group, pages, start - below, end + above, above) /*@ ghost (m) */;
}

/* Makes two live blocks of one. The first has `size`. */
/*@ WHOLE(requires);
    requires live: block(start) && 0 < size < m->live.at[start];
    assigns BOOKS, m->live.at[start], m->live.at[start + size];
    WHOLE(ensures);
    ensures halves: IS_LIVE(start, size) && IS_LIVE(start + size, \old(m->live.at[start]) - size);
    ensures was_inside: \old(m->live.at[start + size]) == 0;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_split(struct hp_group *group, struct hp_group_pages *pages,
                                    size_t start, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t end = start + hp_group_size(pages, start) /*@ ghost (m) */;
    hp_group_reclaim(group, pages, start, end) /*@ ghost (m) */;
    hp_group_lend(group, pages, start, start + size) /*@ ghost (m) */;
    hp_group_lend(group, pages, start + size, end) /*@ ghost (m) */;
}

/* Makes one live block of two: the one from `start` to `middle`, and the one above it. */
/*@ WHOLE(requires);
    requires live: IS_LIVE(start, middle - start) && block(middle) && m->live.at[middle] > 0;
    assigns BOOKS, m->live.at[start], m->live.at[middle];
    WHOLE(ensures);
    ensures one: IS_LIVE(start, middle - start + \old(m->live.at[middle]));
    ensures gone: m->live.at[middle] == 0;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_join(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start, size_t middle)
/*@ ghost (struct model \ghost *m) */
{
    const size_t end = middle + hp_group_size(pages, middle) /*@ ghost (m) */;
    hp_group_reclaim(group, pages, start, middle) /*@ ghost (m) */;
    hp_group_reclaim(group, pages, middle, end) /*@ ghost (m) */;
    hp_group_lend(group, pages, start, end) /*@ ghost (m) */;
}

/* Frees what lies beyond the first `size` granules of a live block. */
/*@ WHOLE(requires);
    requires live: block(start) && 0 < size < m->live.at[start];
    assigns BOOKS, m->live;
    WHOLE(ensures);
    ensures size_honoured: m->live.at[start] == size;
    ensures others: same_but(\old(m->live), m->live, start);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_shrink(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t start, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t tail = hp_group_size(pages, start) /*@ ghost (m) */ - size;
    hp_group_split(group, pages, start, size) /*@ ghost (m) */;
    hp_group_free(group, pages, start + size, tail) /*@ ghost (m) */;
}

/* Adds `more` granules to a live block, from the free block above it, which ends at `limit`. */
/*@ WHOLE(requires);
    requires live: block(start) && m->live.at[start] > 0;
    requires room: block(limit) && 0 < more <= m->free.at[limit] == limit - start - m->live.at[start];
    assigns BOOKS, m->live;
    WHOLE(ensures);
    ensures size_honoured: m->live.at[start] == \old(m->live.at[start]) + more;
    ensures others: same_but(\old(m->live), m->live, start);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_grow(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start, size_t limit, size_t more)
/*@ ghost (struct model \ghost *m) */
{
    const size_t end = hp_group_take(group, pages, limit, more) /*@ ghost (m) */;
    hp_group_join(group, pages, start, end) /*@ ghost (m) */;
}

/* Moves the end of a live block. It fails only if no free block above it has the room. */
/*@ WHOLE(requires);
    requires live: block(start) && m->live.at[start] > 0 && 0 < size < GRANULES;
    assigns BOOKS, m->live;
    WHOLE(ensures);
    ensures size_honoured: \result ==> m->live.at[start] == size;
    ensures clean_failure: !\result ==> m->live.at[start] == \old(m->live.at[start]) < size;
    ensures no_needless_failure: !\result ==> \forall integer e;
      granule(e) && start + size <= e ==> e - m->free.at[e] != start + m->live.at[start];
    ensures others: same_but(\old(m->live), m->live, start);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE bool hp_group_resize(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t start, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t end = start + hp_group_size(pages, start) /*@ ghost (m) */;
    const size_t new_end = start + size;
    if (new_end < end) {
        hp_group_shrink(group, pages, start, size) /*@ ghost (m) */;
    } else if (new_end > end) {
        const size_t limit = end + hp_group_free_size(pages->at[end].front);
        //@ ghost look_above(pages, m, (int)start, (int)end);
        if (limit < new_end)
            return false;
        hp_group_grow(group, pages, start, limit, new_end - end) /*@ ghost (m) */;
    }
    return true;
}

#endif
