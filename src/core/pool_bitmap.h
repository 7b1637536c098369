/* A chunk's bitmap of free grains, in which freed neighbours merge by themselves. */
#ifndef HEAPPROOF_CORE_POOL_BITMAP_H
#define HEAPPROOF_CORE_POOL_BITMAP_H

#include <heapproof/core/pool_types.h>

#define HP_WORD_BITS 64

static inline size_t hp_bitmap_words(size_t grains)
{
    return (grains + HP_WORD_BITS - 1) / HP_WORD_BITS;
}

/* The word whose bits 0 to `last` are set. */
static inline uint64_t hp_word_through(size_t last)
{
    return UINT64_MAX >> (HP_WORD_BITS - 1 - last);
}

/* The word whose bits below `first` are set. */
static inline uint64_t hp_word_below(size_t first)
{
    return hp_word_through(first) >> 1;
}

/* Inverts bits `first` to `last`. */
static inline uint64_t hp_word_flip(uint64_t word, size_t first, size_t last)
{
    return word ^ hp_word_through(last) ^ hp_word_below(first);
}

/* The lowest bit from `first` up that equals `value`, or HP_WORD_BITS. */
static inline size_t hp_word_find(uint64_t word, size_t first, bool value)
{
    const uint64_t matches = (value ? word : word ^ UINT64_MAX) >> first;
    return matches == 0 ? HP_WORD_BITS : first + (size_t)__builtin_ctzll(matches);
}

/* Inverts the bits of grains [from, to). */
static inline void hp_bits_flip(uint64_t *words, size_t from, size_t to)
{
    const size_t last = (to - 1) / HP_WORD_BITS;
    size_t first_bit = from % HP_WORD_BITS;
    for (size_t w = from / HP_WORD_BITS; w < last; w++) {
        words[w] = hp_word_flip(words[w], first_bit, HP_WORD_BITS - 1);
        first_bit = 0;
    }
    words[last] = hp_word_flip(words[last], first_bit, (to - 1) % HP_WORD_BITS);
}

/* The first grain in [from, to) whose bit equals `value`, or `to`. */
static inline size_t hp_bits_find(const uint64_t *words, size_t from, size_t to, bool value)
{
    while (from < to) {
        const size_t w = from / HP_WORD_BITS;
        const size_t bit = hp_word_find(words[w], from % HP_WORD_BITS, value);
        from = w * HP_WORD_BITS + bit;
        if (bit < HP_WORD_BITS)
            break;
    }
    return from < to ? from : to;
}

static inline void hp_bitmap_clear(const struct hp_bitmap *bitmap)
{
    uint64_t *words = bitmap->words;
    const size_t count = hp_bitmap_words(bitmap->grains);
    for (size_t w = 0; w < count; w++)
        words[w] = 0;
}

/* Marks a span of the bitmap's chunk as free. */
static inline void hp_bitmap_put(const struct hp_bitmap *bitmap, const struct hp_cell *start,
                                 size_t grains)
{
    const size_t from = (size_t)(start - bitmap->cells);
    hp_bits_flip(bitmap->words, from, from + grains);
}

/* Takes the first whole run of free grains, at `from` or above, that holds a block of class k.
 * If there is none, the result has no grains. */
static inline struct hp_span hp_bitmap_take(const struct hp_bitmap *bitmap, size_t from, size_t k)
{
    struct hp_span run = {NULL, 0};
    while (from < bitmap->grains) {
        const size_t first = hp_bits_find(bitmap->words, from, bitmap->grains, true);
        from = hp_bits_find(bitmap->words, first, bitmap->grains, false);
        const size_t padding = k % 2 == 0 ? first % 2 : 0;
        if (from - first >= padding + k) {
            hp_bits_flip(bitmap->words, first, from);
            run.start = bitmap->cells + first;
            run.grains = from - first;
            break;
        }
    }
    return run;
}

/* Whether the whole chunk is free. */
static inline bool hp_bitmap_full(const struct hp_bitmap *bitmap)
{
    return hp_bits_find(bitmap->words, 0, bitmap->grains, false) == bitmap->grains;
}

#endif
