/* Shares the fuzzer's time between fresh heaps, long-lived ones and soaks. It counts effort, not
 * seconds, so that a seed fixes a run. */
#ifndef HP_ENGINE_SCHEDULE_H
#define HP_ENGINE_SCHEDULE_H

#include "engine/engine.h"
#include "engine/hunt.h"

enum {
    HP_LIFESPANS = 5
};

/* Starts as zeros. */
struct hp_schedule {
    uint64_t random;
    size_t lifespan;      /* of the heap in use */
    uint64_t born;        /* effort when it was new */
    uint64_t inputs;      /* that it has run */
    uint64_t most_mapped; /* after any of them */
    uint64_t spent[HP_LIFESPANS];
    uint64_t soaked;
    uint64_t probed;
    struct hp_hunt hunt;
};

/* Runs one input, and perhaps soaks a part of it. */
void hp_schedule_run(struct hp_schedule *schedule, struct hp_engine *engine,
                     const struct hp_trace *trace);

#endif
