// exit: 1
// says: open: .*spin: termination
/*@ assigns \nothing; */
void spin(int n)
{
    /*@ loop assigns \nothing; */
    while (n) {
    }
}
