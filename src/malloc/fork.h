/* Keeps the drop-in usable in the child of a fork. */
#ifndef HEAPPROOF_FORK_H
#define HEAPPROOF_FORK_H

void hp_fork_install(void);

#endif
