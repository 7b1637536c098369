/* Where a run stands and what it found. It is plain data, so that it can lie in memory that another
 * process reads after this one has died. */
#ifndef HP_MODEL_VERDICT_H
#define HP_MODEL_VERDICT_H

#include "base/die.h"
#include "model/property.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    HP_MAX_KNOWN = 256,
    HP_NO_OP = 0x7fffffff,
};

/* The adapter's functions that no step of a trace names. */
enum hp_hook {
    HP_HOOK_NONE,
    HP_HOOK_SETUP,
    HP_HOOK_INIT,
    HP_HOOK_DESTROY,
    HP_HOOK_WALK,
    HP_HOOK_CHECK,
    HP_HOOKS
};

/* A block that is part of the evidence. */
struct hp_exhibit {
    char role[24];
    uint32_t op; /* that made it, or HP_NO_OP */
    uint64_t start;
    uint64_t size;
};

struct hp_finding {
    bool found;
    uint8_t property;
    uint8_t hook;
    uint32_t op;
    uint32_t signature; /* the same for one check broken by one family of calls */
    uint32_t exhibit_count;
    struct hp_exhibit exhibits[2];
    char message[256];
};

struct hp_tally {
    uint64_t inputs;
    uint64_t calls; /* to the allocator, made and checked */
    uint64_t blocks;
    uint64_t block_bytes; /* giants left out */
    uint64_t verified_bytes;
};

struct hp_verdict {
    uint32_t op;    /* being run */
    uint8_t code;   /* of its step */
    uint8_t blame;  /* the property that is broken if the process crashes now */
    uint8_t hook;   /* that is running */
    uint64_t beats; /* counts progress that is no call */
    struct hp_tally tally;
    struct hp_finding finding;

    /* What is passed over. */
    uint32_t ignored; /* a bit for each property */
    uint32_t known_count;
    uint32_t known[HP_MAX_KNOWN]; /* signatures */
};

/* Fills in the finding. It counts, and `found` is set, unless it is one that is passed over. */
void hp_verdict_note(struct hp_verdict *verdict, enum hp_property property, const char *format, ...)
    HP_PRINTF(3, 4);

/* Adds evidence to the next finding. */
void hp_verdict_exhibit(struct hp_verdict *verdict, const char *role, uint32_t op, uint64_t start,
                        uint64_t size);

/* Ends the process over the finding; for one that is passed over too, since the heap is spoilt. */
_Noreturn void hp_verdict_stop(const struct hp_verdict *verdict);

/* Says how `hp_verdict_stop` ends the process. */
void hp_verdict_on_stop(void (*stop)(const struct hp_finding *finding));

/* For a breach after which the heap cannot be used. */
#define HP_FAIL(verdict, ...) (hp_verdict_note(verdict, __VA_ARGS__), hp_verdict_stop(verdict))

/* For one that the run can carry on from, if it is passed over. */
#define HP_FLAG(verdict, ...) (hp_verdict_note(verdict, __VA_ARGS__), hp_verdict_settle(verdict))
void hp_verdict_settle(struct hp_verdict *verdict);

#endif
