/* Chooses what to soak. A leak in one call of hundreds would take minutes to reach the floor, so a
 * trace that leaks a little is worked on until it leaks fast. */
#ifndef HP_ENGINE_HUNT_H
#define HP_ENGINE_HUNT_H

#include "trace/generate.h"

enum {
    HP_SUSPECTS = 16
};

/* Starts as zeros. */
struct hp_hunt {
    bool with_refusals; /* real allocators leak a little each time that memory runs out */
    uint64_t random;
    size_t suspect_count;
    struct hp_trace suspects[HP_SUSPECTS]; /* inputs after which an old heap was larger than ever */
    struct hp_trace best;                  /* the body that has leaked fastest */
    double best_leak;
    unsigned tries; /* at bettering it, since one last did */
    struct hp_trace drawn;
    struct hp_trace next;
};

void hp_hunt_suspect(struct hp_hunt *hunt, const struct hp_trace *input);

/* Returns a trace that starts with `soak`. With no better lead it is new, or made of `input`. */
const struct hp_trace *hp_hunt_choose(struct hp_hunt *hunt, const struct hp_trace *input,
                                      const struct hp_repertoire *repertoire,
                                      const struct hp_lessons *lessons);

/* Tells how the chosen trace did. `levelled` says that it grew fast and then stopped: a cache. */
void hp_hunt_learn(struct hp_hunt *hunt, double leak, bool levelled);

#endif
