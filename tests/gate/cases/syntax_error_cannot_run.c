// exit: 2
// says: cannot read the unit 'tiny'
/*@ lemma unfinished: 1 == ; */
