// exit: 1
// says: assumed: .*n > 0
/*@ assigns \nothing; */
void hope(int n)
{
    /*@ admit n > 0; */
}
