/* What a group means: its ghost model, and the invariant that ties the two together.
 *
 * A prover uses a quantifier where it finds terms of the same shape, so the small predicates also
 * say when to: `same` and `spans` where a link or a size is followed, `block` for the few blocks
 * that an operation compares with all others, and `inner` where a granule's block is wanted. No
 * quantifier makes a new index from an old one, as at[at[x].next] would, since that never ends. */
#ifndef HEAPPROOF_PROOFS_HEAP_MODEL_H
#define HEAPPROOF_PROOFS_HEAP_MODEL_H

#include "core/group_layout.h"

#define GRANULES 2048

/* A number for each granule, and for the end of the group. */
struct map {
    int at[GRANULES + 1];
};

struct model {
    struct map live;  /* the size of the live block that starts here, or 0 */
    struct map free;  /* the size of the free block that ends here, or 0 */
    struct map fence; /* whether a page starts here */
    struct map rank;  /* an order that every list follows, so that none is a cycle */
    struct map tally; /* how many live blocks start below here */
};

/* clang-format off */
/* A live block that starts at `s` ends before the blocks that are named by a higher granule `b`. */
#define ENDS_BEFORE(s, b) (s < b && live.at[s] > 0 ==> \
    (live.at[b] > 0 ==> s + live.at[s] <= b) && \
    (free.at[b] > 0 ==> s + live.at[s] <= b - free.at[b]))
/* clang-format on */

/*@ predicate granule(integer x) = 0 <= x < GRANULES;
    predicate block(integer x) = 0 <= x < GRANULES;
    predicate same(integer a, integer b) = a <= b <= a;
    predicate spans(integer start, integer size, integer end) = size > 0 && start + size == end;
    predicate bit(integer bits, integer i) = (bits & (1 << i)) != 0;
    logic integer list_of(integer size) = size < 64 ? size - 1 : 63;
    logic integer free_size(integer cookie) = cookie % 2 == 1 ? 0 : cookie / 16;

    // Where the blocks are. A block has the granules above its start, up to its end.

    predicate page_start(integer x) =
      x == 0 || x == 256 || x == 512 || x == 768 || x == 1024 ||
      x == 1280 || x == 1536 || x == 1792;

    predicate paged(struct map fence) =
      \forall integer x; 0 <= x < GRANULES ==> (fence.at[x] != 0 <==> page_start(x));

    predicate within_pages(struct map live, struct map free, struct map fence) =
      fence.at[0] != 0 &&
      (\forall integer s; granule(s) ==> 0 <= live.at[s] < GRANULES - s) &&
      (\forall integer e; granule(e) ==> 0 <= free.at[e] <= e) &&
      (\forall integer b, x; block(b) && granule(x) && fence.at[x] != 0 ==>
         !(b < x <= b + live.at[b]) && !(b - free.at[b] < x <= b));

    predicate apart(struct map live, struct map free) =
      \forall integer a, b; block(a) && granule(b) ==>
        ENDS_BEFORE(a, b) && ENDS_BEFORE(b, a);

    predicate none_touch(struct map free) =
      \forall integer d, e; block(d) && granule(e) && free.at[d] > 0 && free.at[e] > 0 ==>
        (d < e ==> d < e - free.at[e]) && (e < d ==> e < d - free.at[d]);

    predicate inner(struct map fence, integer x) = granule(x) && fence.at[x] == 0;

    predicate tiled(struct map live, struct map free, struct map fence, integer from) =
      \forall integer x; inner(fence, x) && from <= x ==> \exists integer b;
        granule(b) && (b < x <= b + live.at[b] || b - free.at[b] < x <= b);

    // Room for a block: within a page, and clear of the live blocks.
    predicate unused(struct map live, struct map fence, integer start, integer end) =
      granule(start) && granule(end) && start < end &&
      (\forall integer x; granule(x) && start < x <= end ==> fence.at[x] == 0) &&
      (\forall integer s; granule(s) && live.at[s] > 0 ==> s + live.at[s] <= start || end <= s);

    // No free block, but for one that ends at `but`, comes closer than `gap`.
    predicate clear(struct map free, integer start, integer end, integer gap, integer but) =
      \forall integer e; granule(e) && e != but && free.at[e] > 0 ==>
        e + gap <= start || end + gap <= e - free.at[e];

    // What the pages hold.

    predicate live_cookies(struct hp_group_pages p, struct map live) =
      (\forall integer s; granule(s) && live.at[s] > 0 ==> p.at[s].front == 16 * live.at[s] + 1) &&
      (\forall integer s, e; granule(s) && spans(s, live.at[s], e) ==>
         p.at[e].back == 16 * live.at[s] + 1);

    predicate free_cookies(struct hp_group_pages p, struct map free) =
      (\forall integer e; granule(e) && free.at[e] > 0 ==> p.at[e].back == 16 * free.at[e]) &&
      (\forall integer s, e; granule(e) && spans(s, free.at[e], e) ==>
         p.at[s].front == 16 * free.at[e]);

    predicate fenced(struct hp_group_pages p, struct map fence, integer from) =
      (\forall integer x; granule(x) && from <= x && fence.at[x] != 0 ==>
         p.at[x].back == 0xffffffff) &&
      (\forall integer x, y; granule(x) && from <= x && spans(x, 1, y) &&
         (y == GRANULES || fence.at[y] != 0) ==> p.at[x].front == 0xffffffff);

    predicate is_above(integer start, integer x) = granule(start) && granule(x) && start < x;

    // Of each block that is live before and after, the payload that it has both times is unchanged.
    predicate kept(struct hp_group_pages p, struct map before,
                   struct hp_group_pages q, struct map after) =
      \forall integer s, x; is_above(s, x) &&
        x <= s + before.at[s] && x <= s + after.at[s] ==>
          q.at[x].next == p.at[x].next && q.at[x].previous == p.at[x].previous &&
          (x < s + before.at[s] && x < s + after.at[s] ==>
             q.at[x].back == p.at[x].back && q.at[x].front == p.at[x].front);

    // The lists.

    predicate linked_forth(struct hp_group_pages p, struct map free, struct map rank) =
      \forall integer e, n; granule(e) && free.at[e] > 0 && n != 0 && same(p.at[e].next, n) ==>
        granule(n) && free.at[n] > 0 && p.at[n].previous == e &&
        list_of(free.at[n]) == list_of(free.at[e]) && rank.at[e] < rank.at[n];

    predicate linked_back(struct hp_group_pages p, struct map free) =
      \forall integer e, d; granule(e) && free.at[e] > 0 && d != 0 && same(p.at[e].previous, d) ==>
        granule(d) && free.at[d] > 0 && p.at[d].next == e;

    predicate headed(struct hp_group g, struct hp_group_pages p, struct map free) =
      (\forall integer i, e; 0 <= i < 64 && e != 0 && same(g.heads[i], e) ==>
         granule(e) && free.at[e] > 0 && p.at[e].previous == 0 && list_of(free.at[e]) == i) &&
      (\forall integer e; granule(e) && free.at[e] > 0 && p.at[e].previous == 0 ==>
         g.heads[list_of(free.at[e])] == e);

    predicate mirrored(struct hp_group g) =
      \forall integer i; 0 <= i < 64 ==> (bit(g.stocked, i) <==> g.heads[i] != 0);

    predicate ranked(struct map rank) =
      (\forall integer x; 0 <= x < GRANULES ==> 0 <= rank.at[x] < GRANULES) &&
      (\forall integer x, y; 0 <= x < y < GRANULES ==> rank.at[x] != rank.at[y]);

    inductive leads_to(struct hp_group_pages p, integer from, integer to) {
      case arrived: \forall struct hp_group_pages p, integer e; leads_to(p, e, e);
      case step: \forall struct hp_group_pages p, integer d, e, to;
        d != 0 && same(p.at[d].next, e) && leads_to(p, e, to) ==> leads_to(p, d, to);
    }

    predicate tallied(struct map tally, struct map live, integer to) =
      tally.at[0] == 0 && 0 <= tally.at[to] <= to &&
      \forall integer x, y; 0 <= x < to && spans(x, 1, y) ==>
        tally.at[y] == tally.at[x] + (live.at[x] != 0 ? 1 : 0);

    predicate same_but(struct map before, struct map after, integer but) =
      \forall integer x; granule(x) && x != but ==> after.at[x] == before.at[x];
*/

/* clang-format off */
/* These stand for clauses of the kind given, about `group`, `pages` and their model `m`. */
#define PLACED(kind) \
    kind in_bounds: within_pages(m->live, m->free, m->fence); \
    kind no_overlap: apart(m->live, m->free); \
    kind lists_intact_merged: none_touch(m->free)

#define MARKED(kind) \
    kind lists_intact_live_cookies: live_cookies(*pages, m->live); \
    kind lists_intact_free_cookies: free_cookies(*pages, m->free); \
    kind in_bounds_fences: fenced(*pages, m->fence, 0)

#define LISTED(kind) \
    kind lists_intact_forth: linked_forth(*pages, m->free, m->rank); \
    kind lists_intact_back: linked_back(*pages, m->free); \
    kind lists_intact_heads: headed(*group, *pages, m->free); \
    kind lists_intact_bitmap: mirrored(*group); \
    kind lists_intact_ranks: ranked(m->rank)

#define COUNTED(kind) \
    kind nothing_lost_tally: tallied(m->tally, m->live, GRANULES); \
    kind nothing_lost_count: group->live == m->tally.at[GRANULES]

/* Holds after every step, also while an operation has some granules in hand. */
#define SOUND(kind) PLACED(kind); MARKED(kind); LISTED(kind); COUNTED(kind)

/* Holds between operations: every granule is in a block or is a fence's. */
#define WHOLE(kind) SOUND(kind); kind nothing_lost: tiled(m->live, m->free, m->fence, 0)

#define PAYLOADS_KEPT kept(\old(*pages), \old(m->live), *pages, m->live)
#define IS_LIVE(start, size) (block(start) && (size) > 0 && m->live.at[start] == (size))
#define BOOKS *group, *pages, m->free, m->rank, m->tally
/* clang-format on */

#endif
