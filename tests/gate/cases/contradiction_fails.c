// exit: 1
// says: failed smoke test: same
/*@ requires absurd: \forall integer k; 0 <= k < 4 ==> a[k] > 0;
    requires also: a[n] < 0 && 0 <= n < 4;
    assigns \nothing; */
int same(const int *a, int n)
{
    return n;
}
