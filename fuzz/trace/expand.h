/* Expands operations into steps, each of which is one call on one numbered block. The steps
 * depend on the trace alone, never on what an allocator answers. */
#ifndef HP_TRACE_EXPAND_H
#define HP_TRACE_EXPAND_H

#include "trace/trace.h"

/* `repeat` and `end` make no step. `free all` makes one, and then a `free` for each block. */
struct hp_step {
    uint8_t code;
    uint32_t block; /* below HP_MAX_LIVE; a number is used again once its block has ended */
    uint32_t op;    /* index of the operation that it comes from */
    uint64_t size;
    uint64_t arg;
};

typedef void hp_step_sink(void *context, const struct hp_step *steps, size_t count);

struct hp_expander;

struct hp_expander *hp_expander_new(hp_step_sink *sink, void *context);
void hp_expander_delete(struct hp_expander *expander);

/* Hands the steps of ops[begin, end) to the sink, and then those of a `free all` at index `end`.
 * Returns false, early, if more than HP_MAX_LIVE blocks would be live. */
bool hp_expand(struct hp_expander *expander, const struct hp_op *ops, size_t begin, size_t end);

/* The same, once, for a whole trace. */
bool hp_expand_trace(const struct hp_trace *trace, hp_step_sink *sink, void *context);

/* The same calls with one operation and one name each. False if that passes `limit` operations. */
bool hp_trace_flatten(const struct hp_trace *trace, struct hp_trace *flat, size_t limit);

#endif
