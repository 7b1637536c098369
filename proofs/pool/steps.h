/* Ghost code: each function makes in the books the step that the C has just made in the pool. */

/*@ ghost
  /@ requires first + grains <= G_CELLS && owned(first, grains, from);
     assigns g_owner;
     ensures moved{Pre, Post}(first, grains, from, to); @/
  static void g_move(size_t first, size_t grains, size_t from, size_t to)
  {
      /@ loop invariant done <= grains && moved{Pre, Here}(first, done, from, to);
         loop assigns done, g_owner;
         loop variant grains - done; @/
      for (size_t done = 0; done < grains; done++)
          g_owner.of[first + done] = to;
  }

  /@ requires first + grains <= G_CELLS;
     assigns g_rank;
     ensures \forall integer c;
       g_rank.of[c] == (first <= c < first + grains ? rank : \old(g_rank.of[c])); @/
  static void g_set_rank(size_t first, size_t grains, size_t rank)
  {
      /@ loop invariant done <= grains && \forall integer c;
           g_rank.of[c] == (first <= c < first + done ? rank : \at(g_rank.of[c], Pre));
         loop assigns done, g_rank;
         loop variant grains - done; @/
      for (size_t done = 0; done < grains; done++)
          g_rank.of[first + done] = rank;
  }

  /@ requires books && is_class(k) && g_length[k] != 0;
     assigns g_length[k], g_owner, g_block;
     BOOKS(ensures);
     ensures g_length[k] == \old(g_length[k]) - 1 && g_block == g_list[k].at[g_length[k]];
     ensures in_chunk(g_block, k) && placed(g_block, k);
     ensures moved{Pre, Post}(g_block, k, k, G_LIVE); @/
  static void g_pop(size_t k)
  {
      g_length[k]--;
      g_block = g_list[k].at[g_length[k]];
      g_move(g_block, k, k, G_LIVE);
  }

  /@ requires books && is_class(k) && g_length[k] < G_CAP;
     requires in_chunk(g_block, k) && placed(g_block, k) && owned(g_block, k, G_LIVE);
     assigns g_length[k], g_list[k].at[g_length[k]], g_owner, g_rank;
     BOOKS(ensures);
     ensures g_length[k] == \old(g_length[k]) + 1 && g_list[k].at[\old(g_length[k])] == g_block;
     ensures moved{Pre, Post}(g_block, k, G_LIVE, k); @/
  static void g_push(size_t k)
  {
      g_move(g_block, k, G_LIVE, k);
      g_set_rank(g_block, k, g_length[k]);
      g_list[k].at[g_length[k]] = g_block;
      g_length[k]++;
  }

  /@ requires runs_whole && is_class(k) && g_next[k] < g_end[k];
     assigns \nothing;
     ensures k <= left(k) && 0 < g_blocks[k] <= left(k);
     ensures times(g_blocks[k] - 1, k) == left(k) - k && times(g_blocks[k] + 1, k) == left(k) + k; @/
  static void g_run_holds_a_block(size_t k) {}

  /@ requires layout && books && is_run(k) && 0 < grains <= left(k);
     requires k == HP_RESERVE || grains == k;
     assigns g_next[k], g_blocks[k], g_owner, g_block;
     BOOKS(ensures);
     ensures g_block == \old(g_next[k]) && g_next[k] == g_block + grains;
     ensures in_chunk(g_block, grains) && placed(g_block, k);
     ensures g_next[k] < g_end[k] ==> g_map.at[g_next[k]] == g_map.at[g_block] + grains;
     ensures moved{Pre, Post}(g_block, grains, G_RUN + k, G_LIVE); @/
  static void g_cut(size_t k, size_t grains)
  {
      if (k != HP_RESERVE) {
          g_run_holds_a_block(k);
          g_blocks[k]--;
      }
      g_block = g_next[k];
      g_move(g_block, grains, G_RUN + k, G_LIVE);
      g_next[k] += grains;
  }

  /@ requires books && is_run(k) && left(k) == 0;
     requires in_chunk(g_block, grains) && placed(g_block, k) && owned(g_block, grains, G_LIVE);
     requires k == HP_RESERVE || grains == times(blocks, k);
     assigns G_RUNS(k), g_owner;
     BOOKS(ensures);
     ensures g_next[k] == g_block && g_end[k] == g_block + grains;
     ensures moved{Pre, Post}(g_block, grains, G_LIVE, G_RUN + k); @/
  static void g_place(size_t k, size_t grains, size_t blocks)
  {
      g_move(g_block, grains, G_LIVE, G_RUN + k);
      g_next[k] = g_block;
      g_end[k] = g_block + grains;
      g_blocks[k] = blocks;
  }

  /@ requires books && is_run(k);
     assigns g_end[k], g_blocks[k], g_owner, g_block;
     BOOKS(ensures);
     ensures g_block == g_next[k] && g_end[k] == g_next[k];
     ensures \old(left(k)) != 0 ==> in_chunk(g_block, \old(left(k)));
     ensures moved{Pre, Post}(g_block, \old(left(k)), G_RUN + k, G_LIVE); @/
  static void g_withdraw(size_t k)
  {
      g_block = g_next[k];
      if (g_block < g_end[k])
          g_move(g_block, g_end[k] - g_block, G_RUN + k, G_LIVE);
      g_end[k] = g_block;
      g_blocks[k] = 0;
  }

  // Two spans that touch in memory touch in numbers, and lie in one chunk.
  /@ requires layout && in_chunk(low, low_grains) && in_chunk(high, high_grains);
     requires g_map.at[high] == g_map.at[low] + low_grains;
     assigns \nothing;
     ensures high == low + low_grains && in_chunk(low, low_grains + high_grains); @/
  static void g_touching(size_t low, size_t low_grains, size_t high, size_t high_grains)
  {
      size_t last = low + low_grains - 1;
      /@ assert held(low) && held(high); @/
      /@ assert g_map.end[last] == g_map.end[low] && held(last); @/
      /@ assert g_map.at[high] == g_map.at[last] + 1; @/
  }

  /@ requires books && is_class(k) && left(k) != 0;
     requires in_chunk(g_block, k) && placed(g_block, k) && owned(g_block, k, G_LIVE);
     requires above ? g_block == g_end[k] : g_block + k == g_next[k];
     requires in_chunk(above ? g_next[k] : g_block, left(k) + k);
     assigns G_RUNS(k), g_owner;
     BOOKS(ensures);
     ensures g_next[k] == (above ? \old(g_next[k]) : g_block) && left(k) == \old(left(k)) + k;
     ensures moved{Pre, Post}(g_block, k, G_LIVE, G_RUN + k); @/
  static void g_extend(size_t k, bool above)
  {
      g_run_holds_a_block(k);
      g_move(g_block, k, G_LIVE, G_RUN + k);
      g_blocks[k]++;
      if (above)
          g_end[k] += k;
      else
          g_next[k] = g_block;
  }

  /@ requires layout && books && is_class(k);
     requires in_chunk(g_block, k) && placed(g_block, k) && owned(g_block, k, G_LIVE);
     requires left(k) != 0 ==> (above ? g_map.at[g_block] == g_map.at[g_next[k]] + left(k)
                                      : g_map.at[g_next[k]] == g_map.at[g_block] + k);
     assigns G_RUNS(k), g_owner;
     ensures books;
     ensures g_next[k] == (above && \old(left(k)) != 0 ? \old(g_next[k]) : g_block);
     ensures left(k) == \old(left(k)) + k;
     ensures moved{Pre, Post}(g_block, k, G_LIVE, G_RUN + k); @/
  static void g_join(size_t k, bool above)
  {
      if (g_next[k] == g_end[k]) {
          g_place(k, k, 1);
          return;
      }
      if (above)
          g_touching(g_next[k], g_end[k] - g_next[k], g_block, k);
      else
          g_touching(g_block, k, g_next[k], g_end[k] - g_next[k]);
      g_extend(k, above);
  }

  /@ requires layout && held(base) && base <= c < g_map.end[base];
     assigns \nothing;
     ensures g_map.end[c] == g_map.end[base] && g_map.at[c] == g_map.at[base] + (c - base); @/
  static void g_within(size_t base, size_t c) {}

  // Between the caller and a bitmap, in either direction.
  /@ requires books && in_chunk(g_block, grains);
     requires (from == G_LIVE && to == G_MARKED) || (from == G_MARKED && to == G_LIVE);
     requires owned(g_block, grains, from);
     assigns g_owner;
     BOOKS(ensures);
     ensures moved{Pre, Post}(g_block, grains, from, to); @/
  static void g_mark(size_t grains, size_t from, size_t to)
  {
      g_move(g_block, grains, from, to);
  }

  /@ assigns g_owner, g_length[0 .. HP_CLASSES], G_RUNS(0 .. HP_CLASSES);
     BOOKS(ensures);
     ensures owned(0, G_CELLS, G_LIVE);
     ensures \forall integer k; is_run(k) ==> g_length[k] == 0 && g_next[k] == g_end[k]; @/
  static void g_init(void)
  {
      /@ loop invariant c <= G_CELLS && owned(0, c, G_LIVE);
         loop assigns c, g_owner;
         loop variant G_CELLS - c; @/
      for (size_t c = 0; c < G_CELLS; c++)
          g_owner.of[c] = G_LIVE;
      /@ loop invariant k <= HP_CLASSES + 1 && \forall integer j; 0 <= j < k ==>
           g_length[j] == 0 && g_next[j] == 0 && g_end[j] == 0 && g_blocks[j] == 0;
         loop assigns k, g_length[0 .. HP_CLASSES], G_RUNS(0 .. HP_CLASSES);
         loop variant HP_CLASSES + 1 - k; @/
      for (size_t k = 0; k <= HP_CLASSES; k++)
          g_length[k] = g_next[k] = g_end[k] = g_blocks[k] = 0;
  }

  // No listed block starts at a live cell, so a store there breaks no link.
  /@ requires layout && books && held(c) && g_owner.of[c] == G_LIVE;
     assigns \nothing;
     ensures \forall integer k, r; is_class(k) && 0 <= r < g_length[k] ==>
       g_map.at[g_list[k].at[r]] != g_map.at[c]; @/
  static void g_unlisted(size_t c)
  {
      /@ assert \forall integer k, r; is_class(k) && 0 <= r < g_length[k] ==>
           held(g_list[k].at[r]) && g_owner.of[g_list[k].at[r]] == k; @/
  }

  // The top block of a list links to what the head would be without it.
  /@ requires intact(lists) && is_class(k) && g_length[k] != 0;
     assigns \nothing;
     ensures \valid(lists->head[k]) && \base_addr(lists->head[k]) != \base_addr(lists);
     ensures lists->head[k]->link == top(k, g_length[k] - 1); @/
  static void g_top(const struct hp_lists *lists, size_t k)
  {
      /@ assert held(g_list[k].at[g_length[k] - 1]); @/
      /@ assert g_length[k] > 1 ==> follows(g_length[k] - 1, g_length[k] - 2); @/
  }

  /@ requires intact(lists) && is_class(k);
     assigns \nothing;
     ensures lists->head[k] != \null <==> g_length[k] != 0; @/
  static void g_head(const struct hp_lists *lists, size_t k)
  {
      /@ assert g_length[k] != 0 ==> held(g_list[k].at[g_length[k] - 1]); @/
  }

  /@ requires intact(lists);
     assigns \nothing;
     ensures left(HP_RESERVE) != 0 ==>
       (on_16(lists->next[HP_RESERVE]) <==> g_next[HP_RESERVE] % 2 == 0); @/
  static void g_front(const struct hp_lists *lists)
  {
      /@ assert left(HP_RESERVE) != 0 ==> held(g_next[HP_RESERVE]); @/
  }

  // The products in a refill, which provers manage best with nothing else in view.
  /@ requires is_class(k) && k <= grains && 1 <= batch <= 512;
     assigns \nothing;
     ensures 0 < grains / k * k <= grains && 0 < grains / k <= grains;
     ensures 0 < batch * k <= 512 * HP_CLASSES; @/
  static void g_batch(size_t grains, size_t k, size_t batch) {}

  // Puts the invariant together again, with each part as a goal of its own.
  /@ requires layout && books;
     requires in_bounds : storage(lists);
     requires lists_intact_heads : heads(lists);
     requires lists_intact_links : links;
     requires lists_intact_last_links : last_links;
     requires lists_intact_rooms : rooms(lists);
     requires lists_intact_runs : run_ends(lists);
     assigns \nothing;
     ensures intact(lists); @/
  static void g_check(const struct hp_lists *lists) {}

  /@ requires lists_intact_run : spans(lists->next[k], lists->end[k], g_next[k], g_end[k]);
     assigns \nothing;
     ensures spans(lists->next[k], lists->end[k], g_next[k], g_end[k]); @/
  static void g_check_run(const struct hp_lists *lists, size_t k) {}
*/
