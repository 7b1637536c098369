/* Works out which names may hold blocks where, and brings a trace into printable form. */
#include "base/die.h"
#include "trace/trace.h"

#include <stdlib.h>

/* A name may hold blocks while its stamp is at least `era`, so one step empties them all. */
struct holdings {
    uint32_t *stamp;
    uint32_t era;
};

static void mark(struct holdings *holdings, struct hp_op *op)
{
    const enum hp_role role = hp_op_role(op);
    if (op->code == HP_OP_FREE_ALL || op->code == HP_OP_RESTART)
        holdings->era++;
    if (role == HP_ROLE_NONE)
        return;
    const bool held = holdings->stamp[op->from] >= holdings->era;
    op->held |= held;
    if (op->pick == HP_PICK_ALL && (role == HP_ROLE_ENDS || role == HP_ROLE_RESIZES))
        holdings->stamp[op->from] = 0;
    if (role == HP_ROLE_MAKES || (role == HP_ROLE_RESIZES && held))
        holdings->stamp[op->name] = holdings->era;
}

void hp_trace_mark(struct hp_trace *trace)
{
    struct holdings holdings = {hp_need(calloc(hp_trace_name_count(trace), sizeof(uint32_t))), 1};
    for (size_t i = 0; i < trace->length; i++)
        trace->ops[i].held = false;
    for (size_t i = 0; i < trace->length; i++) {
        struct hp_op *op = &trace->ops[i];
        mark(&holdings, op);
        if (op->code != HP_OP_REPEAT || op->size < 2)
            continue;
        /* The body is passed twice, here and by the outer loop: later rounds start alike. */
        const size_t end = hp_repeat_end(trace->ops, trace->length, i);
        for (size_t k = i + 1; k < end; k++)
            mark(&holdings, &trace->ops[k]);
    }
    free(holdings.stamp);
}

static void close_repeat(struct hp_trace *tidy, bool *open)
{
    if (*open && tidy->ops[tidy->length - 1].code == HP_OP_REPEAT)
        tidy->length--;
    else if (*open)
        hp_trace_push(tidy, (struct hp_op){.code = HP_OP_END, .count = 1});
    *open = false;
}

static bool does_nothing(const struct hp_op *op)
{
    const enum hp_role role = hp_op_role(op);
    return op->code == HP_OP_NONE || op->code == HP_OP_END ||
           (op->code == HP_OP_REPEAT && op->size < 2) ||
           (role != HP_ROLE_NONE && role != HP_ROLE_MAKES && !op->held);
}

static uint32_t renumber(uint32_t *numbers, uint32_t *used, uint32_t name)
{
    if (numbers[name] == 0)
        numbers[name] = ++*used;
    return numbers[name] - 1;
}

void hp_trace_tidy(struct hp_trace *trace)
{
    hp_trace_mark(trace);
    uint32_t *numbers = hp_need(calloc(hp_trace_name_count(trace), sizeof *numbers));
    uint32_t used = 0;
    struct hp_trace tidy = {0};
    bool open = false;
    for (size_t i = 0; i < trace->length; i++) {
        struct hp_op op = trace->ops[i];
        if (hp_op_closes_repeat(&op))
            close_repeat(&tidy, &open);
        if (does_nothing(&op))
            continue;
        if (hp_op_role(&op) != HP_ROLE_NONE) {
            op.from = renumber(numbers, &used, op.from);
            op.name = renumber(numbers, &used, op.name);
        }
        open |= op.code == HP_OP_REPEAT;
        op.line = 0;
        hp_trace_push(&tidy, op);
    }
    close_repeat(&tidy, &open);
    free(numbers);
    hp_trace_clear(trace);
    *trace = tidy;
}
