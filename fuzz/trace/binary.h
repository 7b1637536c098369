/* The binary form of a trace, in which every byte string is valid. */
#ifndef HP_TRACE_BINARY_H
#define HP_TRACE_BINARY_H

#include "trace/trace.h"

enum {
    HP_OP_BYTES = 24,
    HP_INPUT_OPS = 128,      /* in an input that the mutator makes */
    HP_INPUT_WORK = 1 << 18, /* the most that one input does, in the unit of `hp_op_work` */
};

/* Replaces the operations of `trace`. */
void hp_binary_decode(struct hp_trace *trace, const uint8_t *bytes, size_t size);

/* Writes the operations that fit in `room` bytes, with fields cut to the form's widths, and returns
 * how many bytes that took. */
size_t hp_binary_encode(const struct hp_trace *trace, uint8_t *bytes, size_t room);

/* The most address space that one call takes; 0 if no system has that much. */
uint64_t hp_op_reach(const struct hp_op *op);

/* The cost of one call of this operation, where a small block's is 1. */
uint64_t hp_op_work(const struct hp_op *op);

/* The cost of one more round of these operations. */
uint64_t hp_round_work(const struct hp_op *ops, size_t count);

/* Cuts the trace to HP_INPUT_WORK, and lowers its counts and repeats until the calls beyond each
 * operation's first cost at most `bulk_work`. Returns the cost of all that is left. */
uint64_t hp_trace_fit(struct hp_trace *trace, uint64_t bulk_work);

#endif
