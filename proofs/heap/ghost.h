/* Ghost code for a group: updates of its model, and the facts that take an induction. */
#ifndef HEAPPROOF_PROOFS_HEAP_GHOST_H
#define HEAPPROOF_PROOFS_HEAP_GHOST_H

#include "model.h"

/*@ ghost
/@ assigns *m;
   ensures pages: paged(m->fence) && m->fence.at[0] != 0;
   ensures empty: \forall integer x; 0 <= x <= GRANULES ==>
     m->live.at[x] == 0 && m->free.at[x] == 0 && m->tally.at[x] == 0;
   ensures ranks: ranked(m->rank);
@/
void clear_model(struct model \ghost *m)
{
    /@ loop invariant range: 0 <= x <= GRANULES + 1;
       loop invariant done: \forall integer y; 0 <= y < x ==>
         m->live.at[y] == 0 && m->free.at[y] == 0 && m->tally.at[y] == 0 && m->rank.at[y] == y;
       loop invariant fences: \forall integer y; 0 <= y < x && y < GRANULES ==>
         (m->fence.at[y] != 0 <==> page_start(y));
       loop assigns x, *m;
       loop variant GRANULES + 1 - x; @/
    for (int x = 0; x <= GRANULES; x++) {
        m->live.at[x] = 0;
        m->free.at[x] = 0;
        m->tally.at[x] = 0;
        m->rank.at[x] = x;
        m->fence.at[x] = x % 256 == 0;
    }
}

// Pages are numbered from 1.
/@ requires page: paged(m->fence) && 1 <= page <= 8;
   assigns \nothing;
   ensures fence: m->fence.at[256 * (page - 1)] != 0;
   ensures inside: \forall integer x; 256 * (page - 1) < x < 256 * page ==> m->fence.at[x] == 0;
@/
void look_at_page(struct model \ghost *m, int page)
{
}

// Puts a granule first in the order, and keeps the order of the rest.
/@ requires granule: granule(first);
   requires ranks: ranked(m->rank);
   assigns m->rank;
   ensures ranks: ranked(m->rank);
   ensures first: \forall integer x; 0 <= x < GRANULES && x != first ==>
     m->rank.at[first] < m->rank.at[x];
   ensures rest: \forall integer x, y; 0 <= x < GRANULES && 0 <= y < GRANULES &&
     x != first && y != first && \old(m->rank.at[x] < m->rank.at[y]) ==>
       m->rank.at[x] < m->rank.at[y];
@/
void rank_first(struct model \ghost *m, int first)
{
    const int passed = m->rank.at[first];
    /@ loop invariant range: 0 <= x <= GRANULES;
       loop invariant moved: \forall integer y; granule(y) ==> m->rank.at[y] ==
         \at(m->rank.at[y], Pre) + (y < x && \at(m->rank.at[y], Pre) < passed ? 1 : 0);
       loop assigns x, m->rank;
       loop variant GRANULES - x; @/
    for (int x = 0; x < GRANULES; x++)
        m->rank.at[x] += m->rank.at[x] < passed;
    m->rank.at[first] = 0;
}

// Starts or ends a live block, and counts again.
/@ requires granule: granule(start);
   requires change: size != 0 <==> m->live.at[start] == 0;
   requires tally: tallied(m->tally, m->live, GRANULES);
   assigns m->live.at[start], m->tally;
   ensures set: m->live.at[start] == size;
   ensures tally: tallied(m->tally, m->live, GRANULES);
   ensures count: m->tally.at[GRANULES] == \old(m->tally.at[GRANULES]) + (size != 0 ? 1 : -1);
   ensures range: 0 <= m->tally.at[GRANULES] <= GRANULES;
@/
void set_live(struct model \ghost *m, int start, int size)
{
    m->live.at[start] = size;
    /@ loop invariant range: 0 <= x <= GRANULES;
       loop invariant tally: tallied(m->tally, m->live, x);
       loop invariant shift: m->tally.at[x] ==
         \at(m->tally, Pre).at[x] + (x <= start ? 0 : size != 0 ? 1 : -1);
       loop assigns x, m->tally;
       loop variant GRANULES - x; @/
    for (int x = 0; x < GRANULES; x++) {
        /@ assert step: spans(x, 1, x + 1); @/
        m->tally.at[x + 1] = m->tally.at[x] + (m->live.at[x] != 0);
    }
}

// The cookie below a live block tells the truth about its neighbour there.
/@ PLACED(requires); MARKED(requires);
   requires nothing_lost: tiled(m->live, m->free, m->fence, 0);
   requires live: block(start) && m->live.at[start] > 0;
   assigns \nothing;
   ensures below: m->free.at[start] == free_size(pages->at[start].back);
@/
void look_below(const struct hp_group_pages *pages, struct model \ghost *m, int start)
{
    /@ assert in_block: m->fence.at[start] != 0 || inner(m->fence, start); @/
    /@ assert neighbour: m->fence.at[start] != 0 || m->free.at[start] > 0 ||
         \exists integer s; granule(s) && spans(s, m->live.at[s], start); @/
}

// Finds the size of the free block that starts at `start`, or 0.
/@ requires granule: granule(start);
   assigns \nothing;
   ensures found: \result != 0 ==>
     block(start + \result) && spans(start, m->free.at[start + \result], start + \result);
   ensures none: \result == 0 ==>
     \forall integer e; granule(e) && start < e ==> e - m->free.at[e] != start;
@/
int free_from(struct model \ghost *m, int start)
{
    /@ loop invariant range: start < end <= GRANULES;
       loop invariant none: \forall integer e; start < e < end ==> e - m->free.at[e] != start;
       loop assigns end;
       loop variant GRANULES - end; @/
    for (int end = start + 1; end < GRANULES; end++) {
        if (m->free.at[end] == end - start)
            return end - start;
    }
    return 0;
}

// So does the cookie above it.
/@ PLACED(requires); MARKED(requires);
   requires nothing_lost: tiled(m->live, m->free, m->fence, 0);
   requires live: block(end) && IS_LIVE(start, end - start);
   assigns \nothing;
   ensures cookie: free_size(pages->at[end].front) == \result >= 0;
   ensures above: block(end + \result) && m->free.at[end + \result] == \result;
   ensures only: \forall integer e; granule(e) && end < e && e - m->free.at[e] == end ==>
     e == end + \result;
@/
int look_above(const struct hp_group_pages *pages, struct model \ghost *m, int start, int end)
{
    const int size = free_from(m, end);
    /@ assert in_block: spans(end, 1, end + 1) &&
         (end + 1 == GRANULES || m->fence.at[end + 1] != 0 || inner(m->fence, end + 1)); @/
    /@ assert free: size != 0 ==> pages->at[end].front == 16 * size; @/
    /@ assert taken: size == 0 ==> pages->at[end].front == 0xffffffff ||
         pages->at[end].front == 16 * m->live.at[end] + 1; @/
    return size;
}

// A free block is reached from the head of its list.
/@ LISTED(requires);
   requires free: 0 < end < GRANULES && m->free.at[end] > 0;
   assigns \nothing;
   ensures lists_intact_reached: \let head = group->heads[list_of(m->free.at[end])];
     head != 0 && leads_to(*pages, head, end);
@/
void walk_to_head(const struct hp_group *group, const struct hp_group_pages *pages,
                  struct model \ghost *m, int end)
{
    /@ loop invariant free: 0 < e < GRANULES && m->free.at[e] > 0;
       loop invariant list: list_of(m->free.at[e]) == list_of(m->free.at[end]);
       loop invariant path: leads_to(*pages, e, end);
       loop assigns e;
       loop variant m->rank.at[e]; @/
    for (int e = end; pages->at[e].previous != 0; e = (int)pages->at[e].previous) {
        const uint32_t previous = pages->at[e].previous;
        /@ assert back: same(pages->at[e].previous, previous); @/
        /@ assert forth: same(pages->at[previous].next, e); @/
    }
}

// So an empty list means that there is no free block of its sizes.
/@ LISTED(requires);
   assigns \nothing;
   ensures lists_intact_complete: \forall integer e; 0 < e < GRANULES && m->free.at[e] > 0 ==>
     group->heads[list_of(m->free.at[e])] != 0;
@/
void walk_all(const struct hp_group *group, const struct hp_group_pages *pages,
              struct model \ghost *m)
{
    /@ loop invariant range: 1 <= end <= GRANULES;
       loop invariant listed: \forall integer e; 0 < e < end && m->free.at[e] > 0 ==>
         group->heads[list_of(m->free.at[e])] != 0;
       loop assigns end;
       loop variant GRANULES - end; @/
    for (int end = 1; end < GRANULES; end++) {
        if (m->free.at[end] > 0)
            walk_to_head(group, pages, m, end);
    }
}
*/

#endif
