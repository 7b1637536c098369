// exit: 1
// says: may not terminate: .*idle
/*@ terminates \false;
    assigns \nothing; */
void idle(void)
{
}
