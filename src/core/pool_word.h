/* Operations on one word of a bitmap. Each bit operator has a function of its own, because provers
 * manage one at a time. */
#ifndef HEAPPROOF_CORE_POOL_WORD_H
#define HEAPPROOF_CORE_POOL_WORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_WORD_BITS 64

/*@ assigns \nothing;
    ensures inverted: \forall integer i; 0 <= i < HP_WORD_BITS ==>
      (has_bit(\result, i) <==> !has_bit(word, i));
*/
static inline uint64_t hp_word_not(uint64_t word)
{
    return ~word;
}

/*@ assigns \nothing;
    ensures either: \forall integer i; 0 <= i < HP_WORD_BITS ==>
      (has_bit(\result, i) <==> (has_bit(a, i) ^^ has_bit(b, i)));
*/
static inline uint64_t hp_word_xor(uint64_t a, uint64_t b)
{
    return a ^ b;
}

/*@ requires range: count < HP_WORD_BITS;
    assigns \nothing;
    ensures shifted: \forall integer i; 0 <= i < HP_WORD_BITS ==>
      (has_bit(\result, i) <==> i + count < HP_WORD_BITS && has_bit(word, i + count));
*/
static inline uint64_t hp_word_shift(uint64_t word, size_t count)
{
    return word >> count;
}

/*@ requires range: i < HP_WORD_BITS;
    assigns \nothing;
    ensures set: \result != 0 <==> has_bit(word, i);
*/
static inline bool hp_word_has(uint64_t word, size_t i)
{
    return (hp_word_shift(word, i) & 1) != 0;
}

/*@ assigns \nothing;
    ensures none: \result == 0 ==>
      \forall integer i; 0 <= i < HP_WORD_BITS && has_bit(a, i) ==> !has_bit(b, i);
*/
static inline bool hp_word_shares(uint64_t a, uint64_t b)
{
    const uint64_t both = a & b;
    //@ assert \forall integer i; 0 <= i && has_bit(a, i) && has_bit(b, i) ==> has_bit(both, i);
    return both != 0;
}

/* The word whose bits 0 to `last` are set. */
/*@ requires range: last < HP_WORD_BITS;
    assigns \nothing;
    ensures low: \forall integer i; 0 <= i < HP_WORD_BITS ==> (has_bit(\result, i) <==> i <= last);
*/
static inline uint64_t hp_word_through(size_t last)
{
    return hp_word_shift(hp_word_not(0), HP_WORD_BITS - 1 - last);
}

/* The word whose bits below `first` are set. */
/*@ requires range: first < HP_WORD_BITS;
    assigns \nothing;
    ensures low: \forall integer i; 0 <= i < HP_WORD_BITS ==> (has_bit(\result, i) <==> i < first);
*/
static inline uint64_t hp_word_below(size_t first)
{
    return hp_word_shift(hp_word_through(first), 1);
}

/* Inverts bits `first` to `last`. */
/*@ requires range: first <= last < HP_WORD_BITS;
    assigns \nothing;
    ensures flipped: \forall integer i; 0 <= i < HP_WORD_BITS ==>
      (has_bit(\result, i) <==> (first <= i <= last ^^ has_bit(word, i)));
*/
static inline uint64_t hp_word_flip(uint64_t word, size_t first, size_t last)
{
    return hp_word_xor(word, hp_word_xor(hp_word_through(last), hp_word_below(first)));
}

/* The lowest set bit, or HP_WORD_BITS. Frama-C knows only the range of the compiler's count, so the
 * count is checked, as the place to start looking, and nothing need be assumed of it. */
/*@ assigns \nothing;
    ensures found:  \result == HP_WORD_BITS || (\result < HP_WORD_BITS && has_bit(word, \result));
    ensures lowest: \forall integer i; 0 <= i < \result ==> !has_bit(word, i);
*/
static inline size_t hp_word_lowest(uint64_t word)
{
    if (word == 0)
        return HP_WORD_BITS;
    const size_t count = (size_t)__builtin_ctzll(word);
    size_t lowest = hp_word_shares(word, hp_word_below(count)) ? 0 : count;
    /*@ loop invariant lowest <= HP_WORD_BITS;
        loop invariant \forall integer i; 0 <= i < lowest ==> !has_bit(word, i);
        loop assigns lowest;
        loop variant HP_WORD_BITS - lowest; */
    while (lowest < HP_WORD_BITS && !hp_word_has(word, lowest))
        lowest++;
    return lowest;
}

/* The lowest bit from `first` up that equals `value`, or HP_WORD_BITS. */
/*@ requires range: first < HP_WORD_BITS;
    assigns \nothing;
    ensures range:  first <= \result <= HP_WORD_BITS;
    ensures found:  \result < HP_WORD_BITS ==> (has_bit(word, \result) <==> value != 0);
    ensures lowest: \forall integer i; first <= i < \result ==> (has_bit(word, i) <==> value == 0);
*/
static inline size_t hp_word_find(uint64_t word, size_t first, bool value)
{
    const uint64_t matches = hp_word_shift(value ? word : hp_word_not(word), first);
    /*@ assert \forall integer i; first <= i < HP_WORD_BITS ==>
          (has_bit(matches, i - first) <==> (has_bit(word, i) <==> value != 0)); */
    const size_t lowest = hp_word_lowest(matches);
    return lowest == HP_WORD_BITS ? HP_WORD_BITS : first + lowest;
}

#endif
