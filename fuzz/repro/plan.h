/* Works out which calls a standalone program makes for a trace, and which parts it needs. */
#ifndef HP_REPRO_PLAN_H
#define HP_REPRO_PLAN_H

#include "repro/repro.h"

#include <heapproof/adapter.h>

/* The program's `enum call`, which compares them: they make, resize, free, and do the rest. */
enum hp_verb {
    HP_VERB_MALLOC,
    HP_VERB_CALLOC,
    HP_VERB_ALIGNED_ALLOC,
    HP_VERB_POSIX_MEMALIGN,
    HP_VERB_MEMALIGN,
    HP_VERB_SKIPPED, /* a call with no defined meaning, which only --strict makes */
    HP_VERB_REALLOC_NULL,
    HP_VERB_REALLOC,
    HP_VERB_REALLOCARRAY,
    HP_VERB_FREE_AND_MALLOC,
    HP_VERB_FREE,
    HP_VERB_FREE_SIZED,
    HP_VERB_FREE_ALL,
    HP_VERB_FREE_NULL,
    HP_VERB_REFUSE,
    HP_VERB_REPEAT,
    HP_VERB_THREAD,
    HP_VERB_EXIT,
    HP_VERB_RESTART,
    HP_VERB_NOTHING,
    HP_VERBS
};

extern const char *const hp_verb_names[HP_VERBS];

/* Unless a plan is `bulk`, the number of the block that an operation takes. */
struct hp_place {
    uint32_t block;
    uint32_t steps;
};

struct hp_plan {
    const struct hp_origin *origin;
    uint32_t offered; /* as `hp_calls_offered` has it */
    uint32_t checked; /* a bit for each property */
    bool uses[HP_VERBS];
    bool bulk;  /* a name may hold several blocks, or many are live */
    bool brief; /* plain calls will do, with no table */
    bool draws;
    bool factors;
    bool giants;
    size_t soak;             /* index of the first `soak`, or the trace's length */
    struct hp_place *places; /* by operation; from malloc */
    size_t names;
    size_t blocks; /* live at once */
    double bytes;  /* asked in all */
};

struct hp_move {
    enum hp_verb verb;
    uint64_t alignment;
};

struct hp_plan hp_plan_make(const struct hp_origin *origin);

/* The nearest call that the library has, as the executor picks it. */
struct hp_move hp_plan_move(const struct hp_plan *plan, size_t index);

/* What the library calls a standard function, from malloc; NULL if it has none. */
char *hp_plan_symbol(const struct hp_plan *plan, const char *function);
bool hp_plan_defines(const struct hp_plan *plan, const char *function);

/* Whether the program has this feature of the template: a verb, a property, or a part. */
bool hp_plan_has(const struct hp_plan *plan, const char *feature);

/* brief.c: whether the trace can be written as plain calls, and those calls. */
bool hp_brief_suits(const struct hp_plan *plan);
void hp_brief_print(FILE *out, const struct hp_plan *plan);

#endif
