// exit: 1
// says: open: .*next: unsigned_overflow
/*@ assigns \nothing; */
unsigned next(unsigned n)
{
    return n + 1;
}
