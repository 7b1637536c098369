/* Verified clients, which show what the contracts add up to. They are proved, never compiled. */

/*@ ghost
  /@ requires layout && in_chunk(first, grains) && i < grains;
     assigns \nothing;
     ensures held(first + i) && g_map.at[first + i] == g_map.at[first] + i; @/
  static void g_cell_of(size_t first, size_t grains, size_t i) {}

  // Spans that share no number share no memory.
  /@ requires layout && in_chunk(a, a_grains) && in_chunk(b, b_grains);
     requires a + a_grains <= b || b + b_grains <= a;
     assigns \nothing;
     ensures no_overlap:
       \separated(g_map.at[a] + (0 .. a_grains - 1), g_map.at[b] + (0 .. b_grains - 1)); @/
  static void g_apart(size_t a, size_t a_grains, size_t b, size_t b_grains)
  {
      /@ assert held(a) && held(b); @/
      /@ assert \let c = a + (g_map.at[b] - g_map.at[a]);
           a <= c < a + a_grains ==> held(c) && g_map.at[c] != g_map.at[b]; @/
      /@ assert \let c = b + (g_map.at[a] - g_map.at[b]);
           b <= c < b + b_grains ==> held(c) && g_map.at[c] != g_map.at[a]; @/
  }
*/

/* A block's numbers stand for valid, aligned memory of the size that was asked for. */
/*@ requires intact(lists) && size <= HP_POOL_MAX_SMALL;
    requires \forall integer k; is_class(k) ==> has(k);
    assigns *lists, g_length[1 .. HP_CLASSES], G_RUNS(1 .. HP_CLASSES), g_owner, g_block;
    ensures in_bounds: \valid(\result + (0 .. (size - 1) / HP_GRAIN));
    ensures aligned:   size != 0 && size % 16 == 0 ==> (uintptr_t)\result % 16 == 0;
*/
static struct hp_cell *client_allocates(struct hp_lists *lists, size_t size)
{
    const size_t k = hp_class_of(size);
    struct hp_cell *block = hp_lists_take(lists, k);
    //@ ghost g_cell_of(g_block, k, 0); g_cell_of(g_block, k, k - 1);
    //@ assert \valid(block) && \valid(block + (k - 1));
    return block;
}

/* The owner of a cell may store anything in it. */
/*@ requires intact(lists) && held(c) && g_owner.of[c] == G_LIVE && cell == g_map.at[c];
    assigns cell->link;
    ensures lists_intact: intact(lists) && cell->link == value;
    ensures contents_kept: written{Pre, Post}(cell);
*/
static void client_writes(struct hp_lists *lists, struct hp_cell *cell,
                          struct hp_cell *value) /*@ ghost (size_t c) */
{
    //@ ghost g_unlisted(c);
    cell->link = value;
    //@ assert written{Pre, Here}(cell);
    //@ ghost g_check(lists);
}

/* Following the real links ends, and meets a free block of class k at each step. */
/*@ requires intact(lists) && is_class(k);
    assigns \nothing;
    ensures lists_intact: \result == g_length[k] == lists->cap[k] - lists->room[k];
*/
static size_t client_walks(const struct hp_lists *lists, size_t k)
{
    size_t count = 0;
    /*@ loop invariant count <= g_length[k] && block == top(k, g_length[k] - count);
        loop assigns count, block;
        loop variant g_length[k] - count; */
    for (struct hp_cell *block = lists->head[k]; block != NULL; block = block->link) {
        //@ ghost size_t r = g_length[k] - count - 1;
        //@ assert lists_intact: held(g_list[k].at[r]) && owned(g_list[k].at[r], k, k);
        //@ assert r != 0 ==> follows(r, r - 1);
        count++;
    }
    //@ assert count < g_length[k] ==> held(g_list[k].at[g_length[k] - count - 1]);
    return count;
}

/* What one block holds outlasts the allocation of another, which does not overlap it. */
/*@ requires intact(lists) && is_class(k) && has(k) && live(old, first, grains) && i < grains;
    assigns *lists, old[i].link, g_length[k], G_RUNS(k), g_owner, g_block;
    ensures contents_kept: old[i].link == value;
    ensures no_overlap:    \separated(old + (0 .. grains - 1), \result + (0 .. k - 1));
*/
static struct hp_cell *client_keeps_two(struct hp_lists *lists, size_t k, struct hp_cell *old,
                                        size_t i, struct hp_cell *value)
/*@ ghost (size_t first, size_t grains) */
{
    //@ ghost g_cell_of(first, grains, i);
    client_writes(lists, old + i, value) /*@ ghost (first + i) */;
    struct hp_cell *block = hp_lists_take(lists, k);
    //@ assert \let c = g_block; first <= c < first + grains ==> \at(g_owner.of[c], Pre) == G_LIVE;
    //@ assert \at(g_owner.of[first], Pre) == G_LIVE;
    //@ ghost g_apart(first, grains, g_block, k);
    return block;
}

/*@
predicate sound(struct hp_lists *lists, struct hp_bitmap *bitmap, integer base) =
  chunk(bitmap, base) && MIRRORS(bitmap, base) &&
  \base_addr(bitmap) != \base_addr(lists) && \base_addr(bitmap->words) != \base_addr(lists);
*/

/* A run goes to its chunk's bitmap. The lists, and every other chunk's bitmap, stay in step. */
/*@ requires intact(lists) && is_run(k) && left(k) != 0;
    requires sound(lists, bitmap, base) && base <= g_next[k] < g_map.end[base];
    requires sound(lists, other, other_base);
    requires g_map.end[base] <= other_base || g_map.end[other_base] <= base;
    requires \base_addr(other) != \base_addr(bitmap->words);
    requires \base_addr(other->words) != \base_addr(bitmap->words);
    assigns *lists, *WORDS(bitmap->words, bitmap->grains), G_RUNS(k), g_owner, g_block;
    ensures lists_intact:        intact(lists) && sound(lists, bitmap, base);
    ensures lists_intact_others: sound(lists, other, other_base);
    ensures nothing_lost:        owned(\old(g_next[k]), \old(left(k)), G_MARKED) && same_live{Pre, Post};
*/
static void client_spills(struct hp_lists *lists, size_t k, struct hp_bitmap *bitmap,
                          struct hp_bitmap *other) /*@ ghost (size_t base, size_t other_base) */
{
    const struct hp_span run = hp_run_withdraw(lists, k);
    //@ assert sound(lists, bitmap, base) && sound(lists, other, other_base);
    //@ ghost g_within(base, g_block);
    hp_bitmap_put(bitmap, run.start, run.grains) /*@ ghost (base) */;
    /*@ assert \forall integer i; 0 <= i ==> (bit(other->words, i) <==> \at(bit(other->words, i), Pre)); */
    //@ ghost g_check(lists);
}

/* A merged run becomes the reserve. If a block fits anywhere in the bitmap, this succeeds. */
/*@ requires intact(lists) && sound(lists, bitmap, base) && is_class(k) && left(HP_RESERVE) == 0;
    assigns *lists, *WORDS(bitmap->words, bitmap->grains), G_RUNS(HP_RESERVE), g_owner, g_block;
    ensures lists_intact: intact(lists) && sound(lists, bitmap, base);
    ensures nothing_lost: same_live{Pre, Post};
    ensures no_needless_failure:
      reserve_fits(k) || \old(no_fit(bitmap->words, bitmap->grains, 0, bitmap->grains, k));
*/
static void client_merges(struct hp_lists *lists, size_t k,
                          struct hp_bitmap *bitmap) /*@ ghost (size_t base) */
{
    const struct hp_span run = hp_bitmap_take(bitmap, 0, k) /*@ ghost (base) */;
    //@ ghost g_check(lists);
    if (run.grains != 0)
        hp_run_place(lists, HP_RESERVE, run.start, run.grains) /*@ ghost (0) */;
}

/* A wholly free chunk goes back. */
/*@ requires intact(lists) && sound(lists, bitmap, base) && whole_chunk(base, bitmap->grains);
    assigns g_map, g_owner, g_block;
    ensures lists_intact:  intact(lists);
    ensures in_bounds:     \forall integer c; \old(held(c) && g_owner.of[c] != G_MARKED) ==> held(c);
    ensures nothing_lost:  \old(owned(base, bitmap->grains, G_MARKED)) ==> vacant(base, bitmap->grains);
*/
static void client_trims(struct hp_lists *lists,
                         struct hp_bitmap *bitmap) /*@ ghost (size_t base) */
{
    const bool full = hp_bitmap_full(bitmap) /*@ ghost (base) */;
    //@ ghost if (full) g_release(lists, base, bitmap->grains);
}

/* The invariant can be reached from nothing, and a request is then served. */
/*@ requires \valid(lists) && is_class(k) && \forall integer c; !held(c);
    requires new_cells(lists, cells, 64);
    assigns *lists, g_map, g_owner, g_block,
            G_LIST(0 .. HP_CLASSES), G_RUNS(0 .. HP_CLASSES);
    ensures no_needless_failure: \result != \null;
*/
static struct hp_cell *client_starts(struct hp_lists *lists, struct hp_cell *cells, size_t k)
{
    hp_lists_init(lists, 8);
    //@ ghost g_adopt(lists, cells, 0, 64);
    hp_run_place(lists, HP_RESERVE, cells, 64) /*@ ghost (0) */;
    hp_reserve_refill(lists, k, HP_BATCH);
    struct hp_cell *block = hp_lists_take(lists, k);
    //@ ghost g_cell_of(g_block, k, 0);
    return block;
}
