// exit: 1
// says: tiny: no goals
int unused;
