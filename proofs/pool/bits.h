/* What the proof knows of the bits of a word. */
#include <stdint.h>

/*@
predicate has_bit(integer word, integer i) = (word & (1 << i)) != 0;

lemma no_bit_of_zero: \forall integer i; 0 <= i ==> !has_bit(0, i);
*/

/* The compiler's own, and the one contract here that is trusted, not proved. It has a second
 * name because Frama-C's contract for the first says only that the result is below 64. */
#define __builtin_ctzll __builtin_lowest_set_bit
/*@ requires word != 0;
    terminates \true;
    assigns \nothing;
    ensures 0 <= \result < 64 && has_bit(word, \result);
    ensures \forall integer i; 0 <= i < \result ==> !has_bit(word, i);
*/
int __builtin_ctzll(unsigned long long word);
