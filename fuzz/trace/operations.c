/* Draws single operations, for the patterns to put together. */
#include "base/die.h"
#include "trace/generator.h"

static uint8_t draw_code(struct hp_generator *generator, enum hp_role role)
{
    uint8_t code = hp_plain_code(role);
    uint64_t seen = 0;
    for (unsigned other = 0; other < HP_OP_CODES; other++)
        if ((generator->codes & HP_BIT(other)) && hp_op_kinds[other].role == role &&
            other != HP_OP_MISUSE && one_in(generator, ++seen))
            code = (uint8_t)other;
    return code;
}

static void draw_arguments(struct hp_generator *generator, struct hp_op *op)
{
    const struct hp_sizes sizes =
        one_in(generator, 16) && !generator->ageing
            ? hp_draw_sizes(generator)
            : generator->palette[below(generator, generator->palette_size)];
    op->size = HP_MIN(sizes.size, generator->repertoire->max_size);
    op->spread = sizes.spread;
    if (hp_op_role(op) == HP_ROLE_RESIZES && one_in(generator, 16))
        op->size = op->spread = 0;
    if (hp_op_kinds[op->code].arg == HP_ARG_FACTOR) {
        op->arg = one_in(generator, 2) ? 1 : 1 + below(generator, HP_MIN(op->size + 1, 24));
        op->size /= op->arg;
        op->spread /= (uint32_t)op->arg;
    }
    if (hp_op_kinds[op->code].arg == HP_ARG_ALIGNMENT && op->code != HP_OP_ALLOC) {
        op->arg = hp_draw_alignment(generator, op->size);
        if (one_in(generator, op->code == HP_OP_ALIGNED_ALLOC ? 2 : 6)) {
            op->size = hp_round_up(op->size, op->arg);
            op->spread = 0;
        }
    }
}

struct hp_op hp_draw_op(struct hp_generator *generator, enum hp_role role, uint32_t name)
{
    struct hp_op op = {
        .code = draw_code(generator, role),
        .seed = (uint8_t)below(generator, 256),
        .name = name,
        .from = name,
        .count = 1,
    };
    if (role != HP_ROLE_MAKES)
        op.pick = (uint8_t)(HP_PICK_OLDEST + below(generator, 3));
    if (hp_op_has_size(&op))
        draw_arguments(generator, &op);
    return op;
}

void hp_push_plain(struct hp_trace *trace, enum hp_code code, uint64_t size, uint64_t arg)
{
    hp_trace_push(trace,
                  (struct hp_op){.code = (uint8_t)code, .count = 1, .size = size, .arg = arg});
}

void hp_push_thinning(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
                      uint32_t count)
{
    struct hp_op op = hp_draw_op(generator, HP_ROLE_ENDS, name);
    const uint64_t roll = below(generator, 8);
    op.count = count;
    if (roll >= 2)
        op.count -= (uint32_t)below(generator, roll < 4 ? HP_MIN(count, 4) : count);
    if (roll >= 6) {
        op.pick = HP_PICK_EVERY;
        op.count = 2 + (uint32_t)below(generator, roll == 6 ? 1 : 8);
    }
    hp_trace_push(trace, op);
}

void hp_push_switch(struct hp_generator *generator, struct hp_trace *trace, uint64_t odds)
{
    if (!(generator->codes & HP_BIT(HP_OP_THREAD)) || !one_in(generator, odds))
        return;
    if (one_in(generator, 3))
        hp_push_plain(trace, HP_OP_EXIT, 1 + below(generator, HP_THREADS - 1), 0);
    hp_push_plain(trace, HP_OP_THREAD, below(generator, HP_THREADS), 0);
}

void hp_push_single(struct hp_generator *generator, struct hp_trace *trace, uint32_t name)
{
    const uint64_t roll = below(generator, 16);
    const bool resizes = generator->codes & (HP_BIT(HP_OP_REALLOC) | HP_BIT(HP_OP_REALLOCARRAY));
    const enum hp_role other = roll < 11 && resizes ? HP_ROLE_RESIZES : HP_ROLE_ENDS;
    const enum hp_role role = roll < 7 ? HP_ROLE_MAKES : other;
    hp_push_switch(generator, trace, 4);
    hp_trace_push(trace, hp_draw_op(generator, role, name));
}

uint64_t hp_push_step(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
                      uint32_t count, uint64_t size)
{
    const uint64_t pages = 4096 * (1 + below(generator, 8));
    const uint64_t bytes = 1 + below(generator, 4096);
    const uint64_t near = hp_draw_near(generator, size);
    const uint64_t other = hp_draw_sizes(generator).size;
    const uint64_t steps[] = {2 * size,  size / 2,     size + size / 8, size - size / 8,
                              size / 16, size + pages, size + bytes,    size - HP_MIN(size, pages),
                              near,      other};
    struct hp_op op = hp_draw_op(generator, HP_ROLE_RESIZES, name);
    op.pick = HP_PICK_NEWEST;
    op.count = count;
    op.size = steps[below(generator, HP_COUNT(steps))] % HP_GIANT;
    op.spread = 0;
    op.arg = 1;
    hp_trace_push(trace, op);
    return op.size;
}
