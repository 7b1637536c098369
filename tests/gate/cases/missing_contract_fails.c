// exit: 1
// says: no contract: .*'same'
static inline int same(int n)
{
    return n;
}
