/* Verified clients of a group. They show that its contracts are usable, and what they imply. */
#ifndef HEAPPROOF_PROOFS_HEAP_CLIENT_H
#define HEAPPROOF_PROOFS_HEAP_CLIENT_H

#include "core/group.h"

/*@ ghost
// A group whose count is 0 has no live block, and each page is one free block again.
/@ PLACED(requires); COUNTED(requires);
   requires nothing_lost: tiled(m->live, m->free, m->fence, 0);
   requires page: paged(m->fence) && block(end) && page_start(end - 255);
   requires idle: group->live == 0;
   assigns \nothing;
   ensures nothing_lost_none_live: \forall integer s; granule(s) ==> m->live.at[s] == 0;
   ensures nothing_lost_whole_page: m->free.at[end] == 255;
@/
void idle_is_initial(const struct hp_group *group, struct model \ghost *m, int end)
{
    /@ loop invariant range: 0 <= x <= GRANULES;
       loop invariant tally: m->tally.at[x] >= 0;
       loop invariant none: m->tally.at[x] == 0 ==>
         \forall integer s; 0 <= s < x ==> m->live.at[s] == 0;
       loop assigns x;
       loop variant GRANULES - x; @/
    for (int x = 0; x < GRANULES; x++) {
        /@ assert step: spans(x, 1, x + 1); @/
    }
    /@ assert fences: granule(end - 255) && m->fence.at[end - 255] != 0 &&
         (end + 1 == GRANULES || granule(end + 1) && m->fence.at[end + 1] != 0); @/
    /@ assert higher: \forall integer e; block(e) && end < e ==> end < e - m->free.at[e]; @/
    /@ assert top: inner(m->fence, end); @/
    /@ assert last: 0 < m->free.at[end] <= 255; @/
    /@ assert below: m->free.at[end] < 255 ==> inner(m->fence, end - m->free.at[end]); @/
}
*/

/* Allocates as the heap does, but finds the lowest bit with a loop. Returns GRANULES for none. */
/*@ WHOLE(requires);
    requires small: 1 <= size <= 64;
    assigns BOOKS, m->live;
    WHOLE(ensures);
    ensures no_needless_failure: \result == GRANULES ==>
      \forall integer e; granule(e) ==> \old(m->free.at[e]) < size;
    ensures size_honoured: \result != GRANULES ==> IS_LIVE(\result, size);
    ensures no_overlap_is_new: \result != GRANULES ==> \old(m->live).at[\result] == 0;
    ensures others: same_but(\old(m->live), m->live, \result);
    ensures contents_kept: PAYLOADS_KEPT;
*/
static size_t allocate(struct hp_group *group, struct hp_group_pages *pages, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const uint64_t lists = hp_group_fitting(group, size) /*@ ghost (pages, m) */;
    size_t list = size - 1;
    /*@ loop invariant range: size - 1 <= list <= 64;
        loop invariant empty: \forall integer i; size - 1 <= i < list ==> group->heads[i] == 0;
        loop assigns list;
        loop variant 64 - list; */
    while (list < HP_GROUP_LISTS && (lists & hp_group_bit(list - (size - 1))) == 0)
        list++;
    if (list == HP_GROUP_LISTS) {
        //@ ghost walk_all(group, pages, m);
        return GRANULES;
    }
    const size_t end = group->heads[list];
    //@ assert head: same(group->heads[list], end) && end != 0;
    return hp_group_take(group, pages, end, size) /*@ ghost (m) */;
}

/* Whatever an owner stores in its payload, the group stays whole. */
/*@ WHOLE(requires);
    requires payload: block(start) && granule(x) && start < x <= start + m->live.at[start];
    assigns pages->at[x];
    WHOLE(ensures);
    ensures stored: pages->at[x].next == value;
*/
static void store(struct hp_group_pages *pages, size_t start, size_t x, uint32_t value)
/*@ ghost (const struct hp_group *group, struct model \ghost *m) */
{
    pages->at[x].next = value;
    pages->at[x].previous = value;
    if (x < start + hp_group_size(pages, start) /*@ ghost (m) */) {
        pages->at[x].back = value;
        pages->at[x].front = value;
    }
}

/* Two groups at once, which start as junk. Blocks come and go in both, and two values survive. */
/*@ assigns *one, *its_pages, *m, *other, *other_pages, *n;
    ensures contents_kept: \result == 42;
*/
uint32_t two_groups(struct hp_group *one, struct hp_group_pages *its_pages, struct hp_group *other,
                    struct hp_group_pages *other_pages)
/*@ ghost (struct model \ghost *m, struct model \ghost *n) */
{
    hp_group_init(one, its_pages) /*@ ghost (m) */;
    //@ ghost idle_is_initial(one, m, 255);
    const size_t a = allocate(one, its_pages, 3) /*@ ghost (m) */;
    store(its_pages, a, a + 1, 40) /*@ ghost (one, m) */;

    hp_group_init(other, other_pages) /*@ ghost (n) */;
    //@ ghost idle_is_initial(other, n, 255);
    const size_t b = hp_group_take(other, other_pages, 255, 19) /*@ ghost (n) */;
    //@ assert worked_figure: b == 0 && 16 * n->free.at[255] == 0xec0;
    store(other_pages, b, b + 1, 2) /*@ ghost (other, n) */;
    const size_t c = hp_group_take(other, other_pages, 255, 5) /*@ ghost (n) */;
    hp_group_free(other, other_pages, c, 5) /*@ ghost (n) */;

    hp_group_resize(one, its_pages, a, 64) /*@ ghost (m) */;
    //@ assert values: is_above(a, a + 1) && is_above(b, b + 1);
    return its_pages->at[a + 1].next + other_pages->at[b + 1].next;
}

#endif
