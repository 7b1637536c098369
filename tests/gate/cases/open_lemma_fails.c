// exit: 1
// says: open: src/core/tiny.c:3: lemma .rong
/*@ lemma wrong: \forall integer x; x > 0; */
