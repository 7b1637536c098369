// exit: 0
// says: ^proved ([0-9]+)/\1$
/*@ lemma doubled: \forall integer x; x + x == 2 * x; */

/*@ requires small: n < 100;
    assigns \nothing;
    ensures in_bounds: \result <= n; */
unsigned halve(unsigned n)
{
    return n / 2;
}
