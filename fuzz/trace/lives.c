/* Draws the patterns whose faults take time or numbers to show: wrapped counts, and leaks. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generator.h"

/* Blocks that outlive what follows, as those that a program makes first do. */
static void push_elders(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op elders = hp_draw_op(generator, HP_ROLE_MAKES, HP_NAMES_USED);
    elders.count = 1 + (uint32_t)below(generator, 16);
    hp_trace_push(trace, elders);
}

/* A steady state: as many blocks come as go, so the heap ages without growing. */
void hp_draw_churn(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op stock = hp_draw_op(generator, HP_ROLE_MAKES, name);
    stock.count = 1 + hp_draw_count(generator, &stock) / (generator->ageing ? 32 : 4);
    if (generator->ageing && one_in(generator, 2))
        push_elders(generator, trace);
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

/* More blocks of one small size than 16 bits can count, which then go in some order. */
static void crowd(struct hp_generator *generator, struct hp_trace *trace)
{
    generator->palette_size = 1;
    generator->palette[0] = (struct hp_sizes){1 + below(generator, 8U << below(generator, 4)), 0};
    struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    made.count = UINT16_MAX + 1;
    hp_trace_push(trace, made);
    made.count = 1 + (uint32_t)below(generator, HP_BIT(4 + below(generator, 13)));
    hp_trace_push(trace, made);
    hp_push_switch(generator, trace, 2);
    hp_push_thinning(generator, trace, made.name, 2 * made.count);
    hp_push_switch(generator, trace, 2);
    hp_trace_push(trace, made);
}

/* More bytes than 32 bits can count pass through the heap, in giant blocks that cost little. */
static void turnover(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op giant = {.code = HP_OP_ALLOC, .name = name, .from = name, .count = 1};
    giant.size = HP_GIANT << (1 + below(generator, 3));
    giant.size = hp_min(giant.size + below(generator, giant.size), generator->repertoire->max_size);
    push_elders(generator, trace);
    hp_push_plain(trace, HP_OP_REPEAT, 1 + HP_BIT(32) / giant.size, 0);
    hp_trace_push(trace, giant);
    hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_ENDS, name));
    push_elders(generator, trace);
    hp_push_plain(trace, HP_OP_END, 0, 0);
}

void hp_draw_age(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint64_t roll = below(generator, 10);
    if (roll < 1)
        crowd(generator, trace);
    else if (roll < 4)
        turnover(generator, trace);
    else
        hp_draw_churn(generator, trace);
}

void hp_draw_life(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    made.count = hp_draw_count(generator, &made);
    if (one_in(generator, 8))
        hp_draw_extreme(generator, &made);
    hp_push_switch(generator, trace, 2);
    hp_trace_push(trace, made);
    hp_push_switch(generator, trace, 2);
    uint64_t size = hp_op_bytes(&made);
    while (has(generator, HP_OP_REALLOC) && one_in(generator, 2))
        size = hp_push_step(generator, trace, made.name, made.count, size);
    hp_push_switch(generator, trace, 2);
    /* A thread that has allocated has a cache, and frees in another way than one that has not. */
    if (one_in(generator, 4))
        hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_MAKES, HP_NAMES_USED));
    struct hp_op freed = hp_draw_op(generator, HP_ROLE_ENDS, made.name);
    freed.count = made.count;
    hp_trace_push(trace, freed);
}
