/* The history of a run, for a picture: which memory was live or free, and when. It is kept only on
 * request, and is plain data, so that another process can read it after this one has died. */
#ifndef HP_MODEL_HISTORY_H
#define HP_MODEL_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

#define HP_STILL UINT32_MAX

enum {
    HP_MAX_SPELLS = 1 << 22,
    HP_MAX_MILESTONES = 2048,
    HP_EVERY_MILESTONE = 64, /* so many are kept before any is left out */
};

enum hp_use {
    HP_USE_NONE, /* a spare record */
    HP_USE_LIVE,
    HP_USE_FREE,
    HP_USE_OVERHEAD,
    HP_USES
};

/* A range of addresses that had one use for a while. */
struct hp_spell {
    uint64_t start;
    uint64_t size;
    uint32_t from;
    uint32_t until; /* or HP_STILL */
    uint32_t link;  /* live: the operation that made it; else the next of its walk, or next spare */
    uint32_t use;
};

/* The moment at which an operation began. */
struct hp_milestone {
    uint32_t moment;
    uint32_t op;
};

/* Each call that the trace expands to is one moment, from 1. Record 0 stands for none. */
struct hp_history {
    bool wanted;
    double deadline; /* by `hp_now`, or 0 */

    bool cut; /* the run was ended early, for lack of time or room */
    uint32_t now;
    uint32_t grain; /* a spell that is shorter is kept by chance, in proportion to its length */
    uint32_t count;
    uint32_t limit;
    uint32_t spare;
    uint32_t walked; /* the first spell of the latest walk */
    uint32_t next_walk;
    uint32_t milestone_count;
    struct hp_milestone milestones[HP_MAX_MILESTONES];
    struct hp_spell spells[HP_MAX_SPELLS];
};

/* Returns the history, emptied, or NULL if none is wanted. */
struct hp_history *hp_history_start(struct hp_history *history);

/* Moves on to the next moment, which belongs to this operation. */
void hp_history_tick(struct hp_history *history, uint32_t op);

/* Returns the new spell's number, or 0, setting `cut`, if there is no room. */
uint32_t hp_history_begin(struct hp_history *history, enum hp_use use, uint64_t start,
                          uint64_t size, uint32_t link) __attribute__((cold));
void hp_history_end(struct hp_history *history, uint32_t spell) __attribute__((cold));

#endif
