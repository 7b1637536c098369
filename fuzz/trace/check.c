/* Finds the mistakes in a text trace that no single line shows. */
#include "base/die.h"
#include "trace/expand.h"
#include "trace/text.h"

#include <stdlib.h>

static bool reject(struct hp_mistake *mistake, const struct hp_op *op, const char *subject,
                   const char *cause)
{
    mistake->line = op->line;
    snprintf(mistake->cause, sizeof mistake->cause, "'%s' %s", subject, cause);
    return false;
}

static bool past_limit(struct hp_mistake *mistake, uint32_t line, int limit, const char *unit)
{
    mistake->line = line;
    snprintf(mistake->cause, sizeof mistake->cause, "more than the limit of %d %s", limit, unit);
    return false;
}

static bool check_repeats(const struct hp_trace *trace, struct hp_mistake *mistake)
{
    const struct hp_op *open = NULL;
    for (size_t i = 0; i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        if (op->code == HP_OP_END && !open)
            return reject(mistake, op, "end", "closes no 'repeat'");
        if (open && hp_op_closes_repeat(op) && op->code != HP_OP_END)
            return reject(mistake, op, "repeat", "cannot hold a 'repeat' or a 'soak'");
        if (open && op->name != op->from)
            return reject(mistake, op, "repeat", "cannot hold a resize that renames");
        if (hp_op_closes_repeat(op))
            open = op->code == HP_OP_REPEAT ? op : NULL;
    }
    return !open || reject(mistake, open, "repeat", "has no 'end'");
}

static bool check_names(struct hp_trace *trace, struct hp_mistake *mistake)
{
    bool *adds = hp_need(calloc(trace->length + 1, sizeof *adds));
    for (size_t i = 0; i < trace->length; i++)
        adds[i] = trace->ops[i].held;
    hp_trace_mark(trace);
    bool right = true;
    for (size_t i = 0; right && i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        const enum hp_role role = hp_op_role(op);
        if (role == HP_ROLE_MAKES && op->held && !adds[i])
            right = reject(mistake, op, trace->names[op->name],
                           "is still live: free it first, or add to it with '+='");
        else if (role != HP_ROLE_MAKES && role != HP_ROLE_NONE && !op->held)
            right = reject(mistake, op, trace->names[op->from],
                           "names no live block: it was never allocated, or is freed already");
    }
    free(adds);
    return right;
}

static void note_place(void *context, const struct hp_step *steps, size_t count)
{
    if (count)
        *(uint32_t *)context = steps[count - 1].op;
}

bool hp_text_check_limits(const struct hp_trace *trace, struct hp_mistake *mistake)
{
    uint64_t rounds = 1;
    uint64_t calls = 0;
    uint64_t made = 0;
    for (size_t i = 0; i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        if (hp_op_closes_repeat(op))
            rounds = op->code == HP_OP_REPEAT ? op->size : 1;
        else
            calls += rounds * (hp_op_role(op) == HP_ROLE_ENDS ? 1 : op->count);
        made += hp_op_role(op) == HP_ROLE_MAKES ? rounds * op->count : 0;
        if (calls > HP_MAX_CALLS)
            return past_limit(mistake, op->line, HP_MAX_CALLS, "calls");
    }
    uint32_t place = 0;
    return made <= HP_MAX_LIVE || hp_expand_trace(trace, note_place, &place) ||
           past_limit(mistake, trace->ops[place].line, HP_MAX_LIVE, "live blocks");
}

bool hp_text_check(struct hp_trace *trace, struct hp_mistake *mistake)
{
    return check_repeats(trace, mistake) && check_names(trace, mistake) &&
           hp_text_check_limits(trace, mistake);
}
