/* Draws the patterns whose faults take time or numbers to show: wrapped counts, and leaks. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generator.h"

/* A steady state: as many blocks come as go, so the heap ages without growing. */
void hp_draw_churn(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op stock = hp_draw_op(generator, HP_ROLE_MAKES, name);
    stock.count = 1 + hp_draw_count(generator, &stock) / (generator->ageing ? 32 : 4);
    hp_trace_push(trace, stock);
    const size_t repeat = trace->length;
    hp_push_plain(trace, HP_OP_REPEAT, 1, 0);
    for (uint64_t left = 1 + below(generator, 3); left > 0; left--) {
        struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, name);
        struct hp_op freed = hp_draw_op(generator, HP_ROLE_ENDS, name);
        made.count = freed.count =
            one_in(generator, 2) ? 1 : 1 + (uint32_t)below(generator, stock.count);
        hp_push_switch(generator, trace, 2);
        hp_trace_push(trace, made);
        if (one_in(generator, 3) && has(generator, HP_OP_REALLOC))
            hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_RESIZES, name));
        else if (one_in(generator, 4))
            hp_push_single(generator, trace, name);
        hp_push_switch(generator, trace, 2);
        hp_trace_push(trace, freed);
    }
    const uint64_t round = hp_round_work(trace->ops + repeat, trace->length - repeat);
    trace->ops[repeat].size =
        generator->ageing ? HP_INPUT_WORK : 2 + below(generator, 1 + 2 * generator->work / round);
    hp_push_plain(trace, HP_OP_END, 0, 0);
}

void hp_draw_life(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    made.count = hp_draw_count(generator, &made);
    hp_push_switch(generator, trace, 2);
    hp_trace_push(trace, made);
    hp_push_switch(generator, trace, 2);
    uint64_t size = hp_op_bytes(&made);
    while (has(generator, HP_OP_REALLOC) && one_in(generator, 2))
        size = hp_push_step(generator, trace, made.name, made.count, size);
    hp_push_switch(generator, trace, 2);
    struct hp_op freed = hp_draw_op(generator, HP_ROLE_ENDS, made.name);
    freed.count = made.count;
    hp_trace_push(trace, freed);
}
