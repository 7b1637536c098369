// exit: 1
// says: open: src/core/tiny.c:4: same: postcondition grows
/*@ assigns \nothing;
    ensures grows: \result > n; */
int same(int n)
{
    return n;
}
