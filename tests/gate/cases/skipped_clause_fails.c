// exit: 1
// says: not tried: .*grows
// options: -wp-prop=-grows
/*@ assigns \nothing;
    ensures grows: \result > n; */
int same(int n)
{
    return n;
}
