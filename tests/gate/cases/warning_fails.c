// exit: 1
// says: warning: .*[Cc]ast
/*@ assigns \nothing; */
char *bytes(int *cell)
{
    return (char *)cell;
}
