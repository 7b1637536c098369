// exit: 1
// says: call outside the core: __builtin_ctz
/*@ assigns \nothing; */
int lowest(void)
{
    return __builtin_ctz(8);
}
