/* A chunk's bitmap of free grains, in which freed neighbours merge by themselves.
 * The contracts' predicates and ghost code are in proofs/pool/. */
#ifndef HEAPPROOF_CORE_POOL_BITMAP_H
#define HEAPPROOF_CORE_POOL_BITMAP_H

#include "pool_word.h"

#include <heapproof/core/pool_types.h>

/*@ requires range: 0 < grains <= G_CELLS;
    assigns \nothing;
    ensures enough: \result == (grains - 1) / HP_WORD_BITS + 1;
*/
static inline size_t hp_bitmap_words(size_t grains)
{
    return (grains - 1) / HP_WORD_BITS + 1;
}

/* Inverts the bits of grains `first` to `last`, which share a word. */
/*@ requires range: first <= last && first / HP_WORD_BITS == last / HP_WORD_BITS;
    requires valid: \valid(words + first / HP_WORD_BITS);
    assigns words[first / HP_WORD_BITS];
    ensures flipped: flipped{Pre, Post}(words, first, last + 1);
*/
static inline void hp_bits_flip_word(uint64_t *words, size_t first, size_t last)
{
    uint64_t *word = &words[first / HP_WORD_BITS];
    *word = hp_word_flip(*word, first % HP_WORD_BITS, last % HP_WORD_BITS);
}

/* Inverts the bits of grains [from, to). */
/*@ requires range: from < to <= grains <= G_CELLS;
    requires valid: \valid(WORDS(words, grains));
    assigns *WORDS(words, grains);
    ensures flipped: flipped{Pre, Post}(words, from, to);
*/
static inline void hp_bits_flip(uint64_t *words, size_t from,
                                size_t to) /*@ ghost (size_t grains) */
{
    /*@ loop invariant \at(from, Pre) <= from < to;
        loop invariant flipped: flipped{Pre, Here}(words, \at(from, Pre), from);
        loop assigns from, *WORDS(words, grains);
        loop variant to - from; */
    while (!HP_LIKELY(from / HP_WORD_BITS == (to - 1) / HP_WORD_BITS)) {
        const size_t next_word = (from / HP_WORD_BITS + 1) * HP_WORD_BITS;
        hp_bits_flip_word(words, from, next_word - 1);
        from = next_word;
    }
    hp_bits_flip_word(words, from, to - 1);
}

/* The first grain in [from, to) whose bit equals `value`, or `to`. */
/*@ requires range: from <= to <= G_CELLS;
    requires valid: \valid_read(WORDS(words, to));
    assigns \nothing;
    ensures range:  from <= \result <= to;
    ensures found:  \result < to ==> (bit(words, \result) <==> value != 0);
    ensures lowest: \forall integer i; from <= i < \result ==> (bit(words, i) <==> value == 0);
*/
static inline size_t hp_bits_find(const uint64_t *words, size_t from, size_t to, bool value)
{
    /*@ loop invariant \at(from, Pre) <= from <= to + HP_WORD_BITS;
        loop invariant lowest: \forall integer i; \at(from, Pre) <= i < from ==>
          (bit(words, i) <==> value == 0);
        loop assigns from;
        loop variant to - from; */
    while (from < to) {
        const size_t w = from / HP_WORD_BITS;
        const size_t found = hp_word_find(words[w], from % HP_WORD_BITS, value);
        from = w * HP_WORD_BITS + found;
        if (found < HP_WORD_BITS)
            break;
    }
    return from < to ? from : to;
}

/* The first whole run of set bits in [from, grains) that holds a block of class k. If there is
 * none, the result is empty. */
/*@ requires range: is_class(k) && from <= grains <= G_CELLS;
    requires valid: \valid_read(WORDS(words, grains));
    assigns \nothing;
    ensures range:  from <= \result.from <= \result.to <= grains;
    ensures set:    \forall integer i; \result.from <= i < \result.to ==> bit(words, i);
    ensures merged: \result.to == grains || !bit(words, \result.to);
    ensures fits:   \result.from == grains || holds(\result.from, \result.to - \result.from, k);
    ensures no_needless_failure: no_fit(words, grains, from, \result.from, k);
*/
static inline struct hp_range hp_bits_fit(const uint64_t *words, size_t from, size_t grains,
                                          size_t k)
{
    /*@ loop invariant \at(from, Pre) <= from <= grains;
        loop invariant no_needless_failure: no_fit(words, grains, \at(from, Pre), from, k);
        loop assigns from;
        loop variant grains - from; */
    while (from < grains) {
        const size_t first = hp_bits_find(words, from, grains, true);
        from = hp_bits_find(words, first, grains, false);
        const size_t padding = k % 2 == 0 ? first % 2 : 0;
        if (from - first >= padding + k)
            return (struct hp_range){first, from};
    }
    return (struct hp_range){grains, grains};
}

/* Starts the bitmap of a new chunk, all of which is still the caller's. */
/*@ requires chunk: chunk(bitmap, base) && owned(base, bitmap->grains, G_LIVE);
    assigns *WORDS(bitmap->words, bitmap->grains);
    ensures lists_intact: chunk(bitmap, base) && MIRRORS(bitmap, base);
*/
static inline void hp_bitmap_clear(const struct hp_bitmap *bitmap) /*@ ghost (size_t base) */
{
    uint64_t *words = bitmap->words;
    const size_t count = hp_bitmap_words(bitmap->grains);
    /*@ loop invariant w <= count && \forall integer j; 0 <= j < w ==> words[j] == 0;
        loop assigns w, words[0 .. count - 1];
        loop variant count - w; */
    for (size_t w = 0; w < count; w++)
        words[w] = 0;
}

/* Marks a span of the bitmap's chunk as free. */
/*@ requires lists_intact: layout && books && chunk(bitmap, base) && MIRRORS(bitmap, base);
    requires span:         live(start, g_block, grains) && base <= g_block < g_map.end[base];
    assigns *WORDS(bitmap->words, bitmap->grains), g_owner;
    ensures lists_intact:  books && chunk(bitmap, base) && MIRRORS(bitmap, base);
    ensures nothing_lost:  moved{Pre, Post}(g_block, grains, G_LIVE, G_MARKED);
*/
static inline void hp_bitmap_put(const struct hp_bitmap *bitmap, const struct hp_cell *start,
                                 size_t grains) /*@ ghost (size_t base) */
{
    //@ ghost g_within(base, g_block);
    const size_t from = (size_t)(start - bitmap->cells);
    hp_bits_flip(bitmap->words, from, from + grains) /*@ ghost (bitmap->grains) */;
    //@ ghost g_mark(grains, G_LIVE, G_MARKED);
}

/* Takes the first whole run of free grains, at `from` or above, that holds a block of class k.
 * If there is none, the result has no grains. */
/*@ requires lists_intact: layout && books && chunk(bitmap, base) && MIRRORS(bitmap, base);
    requires range:        is_class(k) && from <= bitmap->grains;
    assigns *WORDS(bitmap->words, bitmap->grains), g_owner, g_block;
    ensures lists_intact:  books && chunk(bitmap, base) && MIRRORS(bitmap, base);
    ensures in_bounds:     base + from <= g_block && g_block + \result.grains <= g_map.end[base] &&
      (\result.grains != 0 ==> in_chunk(g_block, \result.grains) && \result.start == g_map.at[g_block]);
    ensures no_overlap:    \let first = g_block; owned{Pre}(first, \result.grains, G_MARKED);
    ensures nothing_lost:  moved{Pre, Post}(g_block, \result.grains, G_MARKED, G_LIVE);
    ensures fits:          \result.grains != 0 ? holds(g_block, \result.grains, k)
                                               : g_block == g_map.end[base];
    ensures no_needless_failure:
      \let first = g_block; \old(no_fit(bitmap->words, bitmap->grains, from, first - base, k));
*/
static inline struct hp_span hp_bitmap_take(const struct hp_bitmap *bitmap, size_t from,
                                            size_t k) /*@ ghost (size_t base) */
{
    const struct hp_range run = hp_bits_fit(bitmap->words, from, bitmap->grains, k);
    //@ ghost g_block = base + run.from;
    const struct hp_span span = {bitmap->cells + run.from, run.to - run.from};
    if (span.grains != 0) {
        //@ ghost g_within(base, g_block); g_mark(span.grains, G_MARKED, G_LIVE);
        hp_bits_flip(bitmap->words, run.from, run.to) /*@ ghost (bitmap->grains) */;
    }
    return span;
}

/* Whether the whole chunk is free, so that it may go back to the upstream. */
/*@ requires lists_intact: chunk(bitmap, base) && MIRRORS(bitmap, base);
    assigns \nothing;
    ensures all_free: \result != 0 <==> owned(base, bitmap->grains, G_MARKED);
*/
static inline bool hp_bitmap_full(const struct hp_bitmap *bitmap) /*@ ghost (size_t base) */
{
    const size_t first_used = hp_bits_find(bitmap->words, 0, bitmap->grains, false);
    //@ assert first_used < bitmap->grains ==> g_owner.of[base + first_used] != G_MARKED;
    return first_used == bitmap->grains;
}

#endif
