/* Watches, from outside, the process that makes the calls, and says what its end means. */
#ifndef HP_ENGINE_WATCH_H
#define HP_ENGINE_WATCH_H

#include "engine/board.h"

enum {
    HP_WATCH_MS = 5 /* between looks */
};

enum hp_outcome {
    HP_OUTCOME_CLEAN,
    HP_OUTCOME_FINDING,     /* it is in the board's verdict */
    HP_OUTCOME_PASSED_OVER, /* the run ended over a finding that does not count */
    HP_OUTCOME_TOO_GIANT,   /* it was cut short, and would get further if it were run again */
    HP_OUTCOME_TROUBLE,     /* no fault of the allocator's */
};

enum hp_alarm {
    HP_ALARM_NONE,
    HP_ALARM_HANG,
    HP_ALARM_MEMORY,
    HP_ALARM_MACHINE, /* the trace asks for more than there is */
    HP_ALARM_GIANT,
};

/* Starts as zeros. */
struct hp_watch {
    enum hp_alarm alarm;
    uint64_t progress; /* at the latest look, with the next three as they were when it last moved */
    uint64_t cpu_ms;
    uint64_t resident;
    uint64_t asleep_ms;
    uint64_t resident_at_call;
};

/* Call it about every `interval_ms`. It kills the runner if that hangs or eats memory. */
void hp_watch_look(struct hp_watch *watch, struct hp_board *board, unsigned interval_ms);

/* Once the runner has ended with this status from waitpid. */
enum hp_outcome hp_watch_conclude(const struct hp_watch *watch, struct hp_board *board, int status);

#endif
