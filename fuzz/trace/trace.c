/* The table of operations, and the array that holds a trace. */
#include "trace/trace.h"

#include "base/die.h"

#include <heapproof/misuse.h>

#include <stdlib.h>
#include <string.h>

/* Where two share a keyword, the one with a fixed word after it is tried first. */
const struct hp_op_kind hp_op_kinds[HP_OP_CODES] = {
    [HP_OP_NONE] = {"", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_ALLOC] = {"alloc S [align]", HP_ROLE_MAKES, HP_ARG_ALIGNMENT},
    [HP_OP_CALLOC] = {"calloc A S", HP_ROLE_MAKES, HP_ARG_FACTOR},
    [HP_OP_REALLOC] = {"realloc F S", HP_ROLE_RESIZES, HP_ARG_NONE},
    [HP_OP_FREE] = {"free F", HP_ROLE_ENDS, HP_ARG_NONE},
    [HP_OP_REFUSE] = {"refuse N [after]", HP_ROLE_NONE, HP_ARG_OTHER},
    [HP_OP_ALIGNED_ALLOC] = {"aligned_alloc A S", HP_ROLE_MAKES, HP_ARG_ALIGNMENT},
    [HP_OP_POSIX_MEMALIGN] = {"posix_memalign A S", HP_ROLE_MAKES, HP_ARG_ALIGNMENT},
    [HP_OP_MEMALIGN] = {"memalign A S", HP_ROLE_MAKES, HP_ARG_ALIGNMENT},
    [HP_OP_REALLOCARRAY] = {"reallocarray F A S", HP_ROLE_RESIZES, HP_ARG_FACTOR},
    [HP_OP_REALLOC_NULL] = {"realloc null S", HP_ROLE_MAKES, HP_ARG_NONE},
    [HP_OP_FREE_SIZED] = {"free_sized F", HP_ROLE_ENDS, HP_ARG_NONE},
    [HP_OP_FREE_NULL] = {"free null", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_FREE_ALL] = {"free all", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_TRIM] = {"trim", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_OFFER] = {"offer F", HP_ROLE_MARKS, HP_ARG_NONE},
    [HP_OP_REPEAT] = {"repeat N", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_END] = {"end", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_THREAD] = {"thread N", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_EXIT] = {"exit N", HP_ROLE_NONE, HP_ARG_NONE},
    [HP_OP_RESTART] = {"restart [variant]", HP_ROLE_NONE, HP_ARG_OTHER},
    [HP_OP_MISUSE] = {"misuse F K [offset]", HP_ROLE_ENDS, HP_ARG_OTHER},
    [HP_OP_SOAK] = {"soak", HP_ROLE_NONE, HP_ARG_NONE},
};

const char *const hp_pick_names[HP_PICKS] = {"", "oldest", "newest", "random", "every"};

const char *const hp_misuse_names[HP_MISUSE_KINDS] = {
    "double_free", "foreign_pointer", "underrun", "overrun", "write_after_free", "wrong_size",
};

size_t hp_repeat_end(const struct hp_op *ops, size_t length, size_t index)
{
    size_t end = index + 1;
    while (end < length && !hp_op_closes_repeat(&ops[end]))
        end++;
    return end;
}

static void reserve(struct hp_trace *trace, size_t length)
{
    if (trace->ops && length <= trace->capacity)
        return;
    trace->capacity = HP_MAX(length, 2 * trace->capacity + 16);
    trace->ops = hp_need(reallocarray(trace->ops, trace->capacity, sizeof *trace->ops));
}

void hp_trace_splice(struct hp_trace *trace, size_t index, size_t removed, const struct hp_op *ops,
                     size_t added)
{
    const size_t tail = trace->length - index - removed;
    reserve(trace, index + added + tail);
    memmove(trace->ops + index + added, trace->ops + index + removed, tail * sizeof *ops);
    if (added)
        memcpy(trace->ops + index, ops, added * sizeof *ops);
    trace->length = index + added + tail;
}

void hp_trace_push(struct hp_trace *trace, struct hp_op op)
{
    reserve(trace, trace->length + 1);
    trace->ops[trace->length++] = op;
}

void hp_trace_clear(struct hp_trace *trace)
{
    free(trace->ops);
    free((void *)trace->names);
    free(trace->text);
    *trace = (struct hp_trace){0};
}

size_t hp_trace_name_count(const struct hp_trace *trace)
{
    uint32_t highest = 0;
    for (size_t i = 0; i < trace->length; i++)
        highest = HP_MAX(highest, HP_MAX(trace->ops[i].name, trace->ops[i].from));
    return (size_t)highest + 1;
}
