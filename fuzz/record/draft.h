/* A file that is written bit by bit, and has no name until it is whole. So no failure, and no kill,
 * leaves half of it or costs the file that it replaces. */
#ifndef HP_RECORD_DRAFT_H
#define HP_RECORD_DRAFT_H

#include <stdio.h>

struct hp_draft {
    FILE *out;
    const char *path;
    char *destination; /* with links followed; NULL for a stream, which is written in place */
};

/* Both die with the cause when they fail. */
struct hp_draft hp_draft_open(const char *path);
void hp_draft_finish(struct hp_draft *draft);

#endif
