/* Rewrites a trace with one operation for each call and one name for each block. */
#include "base/die.h"
#include "trace/expand.h"

#include <stdlib.h>

struct flattening {
    struct hp_trace *flat;
    size_t limit;
    uint32_t names;
    uint32_t *name_of_block;
};

static void append(void *context, const struct hp_step *steps, size_t count)
{
    struct flattening *state = context;
    for (size_t i = 0; i < count && state->flat->length <= state->limit; i++) {
        const struct hp_step *step = &steps[i];
        struct hp_op op = {.code = step->code, .count = 1, .size = step->size, .arg = step->arg};
        if (op.code == HP_OP_FREE_ALL)
            continue;
        if (hp_op_role(&op) == HP_ROLE_MAKES)
            state->name_of_block[step->block] = state->names++;
        if (hp_op_role(&op) != HP_ROLE_NONE)
            op.name = op.from = state->name_of_block[step->block];
        hp_trace_push(state->flat, op);
    }
}

bool hp_trace_flatten(const struct hp_trace *trace, struct hp_trace *flat, size_t limit)
{
    struct flattening state = {flat, limit, 0, hp_need(calloc(HP_MAX_LIVE, sizeof(uint32_t)))};
    const bool fits = hp_expand_trace(trace, append, &state);
    free(state.name_of_block);
    return fits && flat->length <= limit;
}
