// exit: 1
// says: in no unit: src/core/tiny.c:4: hidden
#ifndef __FRAMAC__
void hidden(void)
{
}
#endif
