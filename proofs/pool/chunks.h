/* Ghost code for a chunk's arrival and departure, which take no C in the core. The preconditions of
 * g_adopt are what the proof asks of an upstream. */

/*@
// The numbers are not in use.
predicate vacant(integer base, integer grains) =
  0 < grains && 0 <= base && base + grains <= G_CELLS && base % 2 == 0 &&
  \forall integer c; base <= c < base + grains ==> !held(c) && g_owner.of[c] == G_LIVE;

// The cells are real, start on a multiple of 16, and neither overlap nor touch any that are held.
predicate new_cells(struct hp_lists *lists, struct hp_cell *cells, integer grains) =
  \valid(cells + (0 .. grains - 1)) && \base_addr(cells) != \base_addr(lists) &&
  (\forall integer i; 0 <= i < grains ==> (on_16(cells + i) <==> i % 2 == 0)) &&
  \forall integer c; held(c) ==> \separated(g_map.at[c], cells + (-1 .. grains));

predicate whole_chunk(integer base, integer grains) =
  in_chunk(base, grains) && base % 2 == 0 && g_map.end[base] == base + grains &&
  \forall integer c; c < base && held(c) ==> g_map.end[c] <= base;

predicate map_kept{A, B}(integer base, integer grains) =
  \forall integer c; !(base <= c < base + grains) ==>
    \at(g_map.at[c], B) == \at(g_map.at[c], A) && \at(g_map.end[c], B) == \at(g_map.end[c], A);

predicate mapped(struct hp_cell *cells, integer base, integer grains, integer end) =
  \forall integer c; base <= c < base + grains ==>
    g_map.at[c] == cells + (c - base) && g_map.end[c] == end;
*/

/*@ ghost
  /@ requires base + grains <= G_CELLS;
     assigns g_map;
     ensures mapped(cells, base, grains, end) && map_kept{Pre, Post}(base, grains);
     ensures \forall integer c, d; base <= c <= d < base + grains ==>
       g_map.at[d] == g_map.at[c] + (d - c); @/
  static void g_set_map(struct hp_cell *cells, size_t base, size_t grains, size_t end)
  {
      /@ loop invariant done <= grains;
         loop invariant mapped(cells, base, done, end) && map_kept{Pre, Here}(base, done);
         loop assigns done, g_map;
         loop variant grains - done; @/
      for (size_t done = 0; done < grains; done++) {
          g_map.at[base + done] = cells + done;
          g_map.end[base + done] = end;
      }
  }

  // No listed block and no run starts among live cells.
  /@ requires books && owned(base, grains, G_LIVE);
     assigns \nothing;
     ensures \forall integer k, r; is_class(k) && 0 <= r < g_length[k] ==>
       !(base <= g_list[k].at[r] < base + grains);
     ensures \forall integer k; is_run(k) && g_next[k] < g_end[k] ==>
       !(base <= g_next[k] < base + grains); @/
  static void g_clear_of(size_t base, size_t grains)
  {
      /@ assert \forall integer k, r; is_class(k) && 0 <= r < g_length[k] ==>
           g_owner.of[g_list[k].at[r]] == k; @/
      /@ assert \forall integer k; is_run(k) && g_next[k] < g_end[k] ==>
           g_owner.of[g_next[k]] == G_RUN + k; @/
  }

  /@ requires layout && storage(lists) && vacant(base, grains) && new_cells(lists, cells, grains);
     assigns g_map;
     ensures cells_real;
     ensures cells_in_a_row;
     ensures cells_apart;
     ensures storage(lists);
     ensures whole_chunk(base, grains);
     ensures mapped(cells, base, grains, base + grains);
     ensures map_kept{Pre, Post}(base, grains); @/
  static void g_map_in(const struct hp_lists *lists, struct hp_cell *cells, size_t base,
                       size_t grains)
  {
      /@ assert held_below: \forall integer c; held(c) && c < base ==>
           g_map.end[c] <= base || g_map.end[base] == g_map.end[c]; @/
      /@ assert ends_below: !held(base) && \forall integer c; held(c) && c < base ==>
           g_map.end[c] <= base; @/
      g_set_map(cells, base, grains, base + grains);
      /@ assert old_rows: \forall integer c, d; \at(held(c) && c <= d < g_map.end[c], Pre) ==>
           !(base <= d < base + grains); @/
      /@ assert old_or_new: \forall integer c; held(c) ==>
           base <= c < base + grains || \at(held(c), Pre); @/
  }

  // The new chunk's cells are the caller's, to make the reserve of.
  /@ requires intact(lists) && vacant(base, grains) && new_cells(lists, cells, grains);
     assigns g_map, g_block;
     ensures lists_intact: intact(lists);
     ensures in_bounds: g_block == base && live(cells, base, grains) && whole_chunk(base, grains);
     ensures nothing_lost: map_kept{Pre, Post}(base, grains); @/
  static void g_adopt(const struct hp_lists *lists, struct hp_cell *cells, size_t base, size_t grains)
  {
      g_clear_of(base, grains);
      g_map_in(lists, cells, base, grains);
      g_block = base;
      g_check(lists);
  }

  /@ requires layout && storage(lists) && whole_chunk(base, grains);
     assigns g_map;
     ensures cells_real;
     ensures cells_in_a_row;
     ensures cells_apart;
     ensures storage(lists);
     ensures \forall integer c; base <= c < base + grains ==> !held(c);
     ensures map_kept{Pre, Post}(base, grains); @/
  static void g_map_out(const struct hp_lists *lists, size_t base, size_t grains)
  {
      g_set_map(g_map.at[base], base, grains, 0);
      /@ assert only_old: \forall integer c; held(c) ==>
           !(base <= c < base + grains) && \at(held(c), Pre); @/
  }

  // Once a wholly free chunk has gone, the core touches none of its cells.
  /@ requires intact(lists) && whole_chunk(base, grains) && owned(base, grains, G_MARKED);
     assigns g_map, g_owner, g_block;
     ensures lists_intact: intact(lists);
     ensures in_bounds: vacant(base, grains);
     ensures nothing_lost: map_kept{Pre, Post}(base, grains) &&
       moved{Pre, Post}(base, grains, G_MARKED, G_LIVE); @/
  static void g_release(const struct hp_lists *lists, size_t base, size_t grains)
  {
      g_block = base;
      g_mark(grains, G_MARKED, G_LIVE);
      g_clear_of(base, grains);
      g_map_out(lists, base, grains);
      g_check(lists);
  }
*/
