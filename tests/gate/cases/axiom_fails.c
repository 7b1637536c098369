// exit: 1
// says: assumed: axiom given
/*@ axiomatic faith { axiom given: 1 == 1; } */
