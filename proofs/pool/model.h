/* The ghost state of the pool's proof, and the predicates that its contracts are written in. */
#include "clauses.h"

#include <heapproof/core/pool_types.h>

#define G_CELLS 0x10000000000UL /* the most cells that a pool holds at once: 8 TiB */
#define G_CAP 0x2000000UL       /* the largest cap on a list */

/* Who has a cell. Those on the list of class k have the owner k. */
#define G_LIVE 0    /* the caller: it is in a live block, or was never handed in */
#define G_MARKED 17 /* its chunk's bitmap */
#define G_RUN 18    /* G_RUN + k: the run of class k, or the reserve */

/* The proof gives each cell a number. A chunk's cells have consecutive ones, from an even one up.

   g_map.at[c]        the address of cell c
   g_map.end[c]       the number after the last cell of its chunk; 0 if c is not in use
   g_owner.of[c]      who has it
   g_rank.of[c]       if it is on a list, how many blocks lie below its own
   g_list[k].at[r]    the first cell of the block that has r below it, for r < g_length[k]
   g_next, g_end      where each run starts and ends, and g_blocks, how many blocks it has
   g_block            the first cell of the block that a call is given, or that it returns */
/*@ ghost
  struct g_map { struct hp_cell *at[G_CELLS]; size_t end[G_CELLS]; } g_map;
  struct g_cells { size_t of[G_CELLS]; } g_owner, g_rank;
  struct g_list { size_t at[G_CAP]; } g_list[HP_CLASSES + 1];
  size_t g_length[HP_CLASSES + 1];
  size_t g_next[HP_CLASSES + 1], g_end[HP_CLASSES + 1], g_blocks[HP_CLASSES + 1];
  size_t g_block;
*/

/* Cells and chunks. */
/*@
predicate is_class(integer k) = 1 <= k <= HP_CLASSES;
predicate is_run(integer k) = 0 <= k <= HP_CLASSES;
predicate follows(integer later, integer earlier) = later == earlier + 1;
predicate held(integer c) = 0 <= c < G_CELLS && c < g_map.end[c];
predicate on_16(struct hp_cell *cell) = (uintptr_t)cell % 16 == 0;

predicate in_chunk(integer first, integer grains) =
  0 <= first && 0 < grains && first + grains <= g_map.end[first] <= G_CELLS;

predicate placed(integer first, integer k) = k != 0 && k % 2 == 0 ==> first % 2 == 0;

predicate cells_real =
  \forall integer c; held(c) ==>
    g_map.end[c] <= G_CELLS && g_map.at[c] != \null && (on_16(g_map.at[c]) <==> c % 2 == 0);

predicate cells_in_a_row =
  \forall integer c, d; held(c) && c <= d < g_map.end[c] ==>
    g_map.end[d] == g_map.end[c] && g_map.at[d] == g_map.at[c] + (d - c);

predicate cells_apart =
  \forall integer c, d; held(c) && held(d) ==>
    (g_map.at[d] == g_map.at[c] ==> d == c) &&
    (g_map.at[d] == g_map.at[c] + 1 ==> d == c + 1 && d < g_map.end[c]);

predicate layout = cells_real && cells_in_a_row && cells_apart;

predicate storage(struct hp_lists *lists) =
  \valid(lists) &&
  \forall integer c; held(c) ==> \valid(g_map.at[c]) && \base_addr(g_map.at[c]) != \base_addr(lists);
*/

/* The books: each cell has one owner, and each owner has just its own cells. */
/*@
logic integer times(integer blocks, integer k) = blocks * k;
logic integer left(integer k) = g_end[k] - g_next[k];

predicate runs_shaped =
  \forall integer k; is_run(k) ==>
    g_next[k] <= g_end[k] &&
    (g_next[k] < g_end[k] ==> in_chunk(g_next[k], g_end[k] - g_next[k]) && placed(g_next[k], k));

predicate runs_whole =
  \forall integer k; is_class(k) ==> g_end[k] - g_next[k] == times(g_blocks[k], k);

predicate runs_own =
  \forall integer k, c; is_run(k) && 0 <= c < G_CELLS ==>
    (g_owner.of[c] == G_RUN + k <==> g_next[k] <= c < g_end[k]);

predicate lists_shaped =
  (\forall integer k; is_class(k) ==> g_length[k] <= G_CAP) &&
  \forall integer k, r; is_class(k) && 0 <= r < g_length[k] ==>
    in_chunk(g_list[k].at[r], k) && placed(g_list[k].at[r], k);

predicate lists_own =
  \forall integer k, r, c; is_class(k) && 0 <= r < g_length[k] &&
    g_list[k].at[r] <= c < g_list[k].at[r] + k ==> g_owner.of[c] == k && g_rank.of[c] == r;

predicate all_found =
  \forall integer c; 0 <= c < G_CELLS ==>
    \let k = g_owner.of[c]; \let r = g_rank.of[c];
    k <= G_RUN + HP_CLASSES &&
    (1 <= k <= HP_CLASSES ==> r < g_length[k] && g_list[k].at[r] <= c < g_list[k].at[r] + k);

predicate books = runs_shaped && runs_whole && runs_own && lists_shaped && lists_own && all_found;
*/

/* The real lists say what the books say. */
/*@
logic struct hp_cell *top(integer k, integer length) =
  length == 0 ? (struct hp_cell *)\null : g_map.at[g_list[k].at[length - 1]];

predicate heads(struct hp_lists *lists) =
  \forall integer k; is_class(k) ==> lists->head[k] == top(k, g_length[k]);

predicate links =
  \forall integer k, r, s; is_class(k) && 0 <= r && follows(s, r) && s < g_length[k] ==>
    g_map.at[g_list[k].at[s]]->link == g_map.at[g_list[k].at[r]];

predicate last_links =
  \forall integer k; is_class(k) && g_length[k] != 0 ==> g_map.at[g_list[k].at[0]]->link == \null;

predicate rooms(struct hp_lists *lists) =
  \forall integer k; is_class(k) ==> lists->room[k] + g_length[k] == lists->cap[k] <= G_CAP;

predicate spans(struct hp_cell *next, struct hp_cell *end, integer from, integer to) =
  end == next + (to - from) && (from < to ==> next == g_map.at[from]);

predicate run_ends(struct hp_lists *lists) =
  \forall integer k; is_run(k) ==> spans(lists->next[k], lists->end[k], g_next[k], g_end[k]);

predicate intact(struct hp_lists *lists) =
  layout && books && storage(lists) &&
  heads(lists) && links && last_links && rooms(lists) && run_ends(lists);
*/

/* What a caller has, and how a call changes it. */
/*@
predicate owned(integer first, integer grains, integer owner) =
  \forall integer c; first <= c < first + grains ==> g_owner.of[c] == owner;

predicate not_live(integer first, integer grains) =
  \forall integer c; first <= c < first + grains ==> g_owner.of[c] != G_LIVE;

predicate live(struct hp_cell *start, integer first, integer grains) =
  in_chunk(first, grains) && start == g_map.at[first] && owned(first, grains, G_LIVE);

predicate has(integer k) = g_length[k] != 0 || g_next[k] < g_end[k];

// A span holds a block of class k, perhaps after one grain of padding.
predicate holds(integer first, integer grains, integer k) =
  grains > k || (grains == k && placed(first, k));

predicate reserve_fits(integer k) = holds(g_next[HP_RESERVE], left(HP_RESERVE), k);

predicate settled(integer k) =
  left(HP_RESERVE) == 0 || (left(HP_RESERVE) >= k && placed(g_next[HP_RESERVE], k));

// These cells, and no others, changed hands.
predicate moved{A, B}(integer first, integer grains, integer from, integer to) =
  \forall integer c; first <= c < first + grains
    ? \at(g_owner.of[c], A) == from && \at(g_owner.of[c], B) == to
    : \at(g_owner.of[c], A) == \at(g_owner.of[c], B);

// At B the caller has what it had at A and these cells besides, and the bitmaps have the same.
predicate gained{A, B}(integer first, integer grains) =
  \forall integer c;
    (\at(g_owner.of[c], B) == G_LIVE <==>
       \at(g_owner.of[c], A) == G_LIVE || first <= c < first + grains) &&
    (\at(g_owner.of[c], B) == G_MARKED <==> \at(g_owner.of[c], A) == G_MARKED);

predicate same_live{A, B} =
  \forall integer c; \at(g_owner.of[c], B) == G_LIVE <==> \at(g_owner.of[c], A) == G_LIVE;

predicate other_runs_kept{A, B}(struct hp_lists *lists, integer k) =
  \forall integer j; is_run(j) && j != k ==>
    \at(lists->next[j], B) == \at(lists->next[j], A) && \at(lists->end[j], B) == \at(lists->end[j], A);

predicate untouched{A, B} =
  \forall integer c; \at(held(c), A) ==>
    \let cell = \at(g_map.at[c], A); \at(cell->link, B) == \at(cell->link, A);

predicate only_run_written{A, B}(struct hp_lists *lists, integer k) =
  untouched{A, B} && other_runs_kept{A, B}(lists, k);

predicate written{A, B}(struct hp_cell *only) =
  \forall integer c; \at(held(c) && g_map.at[c] != only, A) ==>
    \let cell = \at(g_map.at[c], A); \at(cell->link, B) == \at(cell->link, A);

// Every cell that is live at `When` holds the same at A and B.
predicate kept{A, B, When} =
  \forall integer c; \at(held(c) && g_owner.of[c] == G_LIVE, When) ==>
    \let cell = \at(g_map.at[c], When); \at(cell->link, B) == \at(cell->link, A);
*/

/* Bitmaps. `base` is the number of the chunk's first cell. */
/*@
predicate has_bit(integer word, integer i) = (word & (1 << i)) != 0;

lemma no_bit_of_zero: \forall integer i; 0 <= i ==> !has_bit(0, i);

predicate bit(uint64_t *words, integer i) = has_bit(words[i / 64], i % 64);

predicate flipped{A, B}(uint64_t *words, integer from, integer to) =
  \forall integer i; 0 <= i ==> (bit{B}(words, i) <==> (from <= i < to ^^ bit{A}(words, i)));

predicate chunk(struct hp_bitmap *bitmap, integer base) =
  \valid_read(bitmap) && in_chunk(base, bitmap->grains) && base % 2 == 0 &&
  g_map.end[base] == base + bitmap->grains && bitmap->cells == g_map.at[base] &&
  \valid(WORDS(bitmap->words, bitmap->grains)) &&
  \separated(bitmap, WORDS(bitmap->words, bitmap->grains));

predicate mirrors(uint64_t *words, integer base, integer grains) =
  \forall integer c; base <= c < base + grains ==>
    (bit(words, c - base) <==> g_owner.of[c] == G_MARKED);

predicate all_set(uint64_t *words, integer from, integer to) =
  bit(words, from) && \forall integer i; from <= i < to ==> bit(words, i);

// No block of class k that starts in [from, to) is properly placed and wholly free.
predicate no_fit(uint64_t *words, integer grains, integer from, integer to, integer k) =
  \forall integer i; from <= i < to && i + k <= grains && placed(i, k) ==> !all_set(words, i, i + k);
*/
