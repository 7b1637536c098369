/* Makes a failing trace short and plain. */
#ifndef HP_TRACE_SHRINK_H
#define HP_TRACE_SHRINK_H

#include "trace/trace.h"

enum hp_trial {
    HP_TRIAL_PASSES,
    HP_TRIAL_FAILS,
    HP_TRIAL_TOO_LATE, /* ends the shrinking with the best trace so far */
};

typedef enum hp_trial hp_shrink_test(void *context, const struct hp_trace *candidate);

/* `trace` fails, and what replaces it was seen to fail. The result is tidy. */
void hp_shrink(struct hp_trace *trace, hp_shrink_test *test, void *context);

#endif
