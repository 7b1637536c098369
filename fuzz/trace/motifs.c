/* Draws operations, and the short patterns of them from which inputs are put together. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generate.h"

#include <heapproof/misuse.h>

static uint64_t below(struct hp_generator *generator, uint64_t limit)
{
    return hp_below(&generator->random, limit);
}

static bool one_in(struct hp_generator *generator, uint64_t odds)
{
    return below(generator, odds) == 0;
}

static bool has(const struct hp_generator *generator, enum hp_code code)
{
    return generator->repertoire->codes & HP_BIT(code);
}

static uint32_t any_name(struct hp_generator *generator)
{
    return (uint32_t)below(generator, HP_NAMES_USED);
}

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

static void push_plain(struct hp_trace *trace, enum hp_code code, uint64_t size, uint64_t arg)
{
    hp_trace_push(trace,
                  (struct hp_op){.code = (uint8_t)code, .count = 1, .size = size, .arg = arg});
}

static struct hp_op push_many(struct hp_generator *generator, struct hp_trace *trace, uint32_t name)
{
    struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, name);
    op.count = hp_draw_count(generator, &op);
    hp_trace_push(trace, op);
    return op;
}

/* Frees all, all but a few, a comb, or some part of about `count` blocks. */
static void push_thinning(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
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

static void push_switch(struct hp_generator *generator, struct hp_trace *trace, uint64_t odds)
{
    if (!(generator->codes & HP_BIT(HP_OP_THREAD)) || !one_in(generator, odds))
        return;
    if (one_in(generator, 3))
        push_plain(trace, HP_OP_EXIT, 1 + below(generator, HP_THREADS - 1), 0);
    push_plain(trace, HP_OP_THREAD, below(generator, HP_THREADS), 0);
}

static void push_single(struct hp_generator *generator, struct hp_trace *trace, uint32_t name)
{
    const uint64_t roll = below(generator, 16);
    const bool resizes = generator->codes & (HP_BIT(HP_OP_REALLOC) | HP_BIT(HP_OP_REALLOCARRAY));
    const enum hp_role other = roll < 11 && resizes ? HP_ROLE_RESIZES : HP_ROLE_ENDS;
    const enum hp_role role = roll < 7 ? HP_ROLE_MAKES : other;
    push_switch(generator, trace, 4);
    hp_trace_push(trace, hp_draw_op(generator, role, name));
}

static void scatter(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    for (uint64_t left = 2 + below(generator, 14); left > 0; left--)
        push_single(generator, trace, one_in(generator, 4) ? any_name(generator) : name);
}

static void fill_and_thin(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    push_switch(generator, trace, 1);
    const struct hp_op made = push_many(generator, trace, name);
    push_switch(generator, trace, 1);
    push_thinning(generator, trace, name, made.count);
    push_switch(generator, trace, 2);
    if (one_in(generator, 4) && has(generator, HP_OP_REALLOC)) {
        struct hp_op resize = hp_draw_op(generator, HP_ROLE_RESIZES, name);
        resize.count = made.count;
        hp_trace_push(trace, resize);
    }
    if (one_in(generator, 3))
        hp_trace_push(trace, made);
    else if (one_in(generator, 2))
        push_many(generator, trace, any_name(generator));
}

/* Each block is made dirty and freed, and its size asked for again through another call. */
static void recycle(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op first = hp_draw_op(generator, HP_ROLE_MAKES, name);
    first.count = one_in(generator, 2) ? 1 : hp_draw_count(generator, &first);
    struct hp_op again = first;
    if (hp_op_kinds[first.code].arg != HP_ARG_FACTOR && has(generator, HP_OP_CALLOC)) {
        again.code = HP_OP_CALLOC;
        again.arg = 1;
    }
    again.size = one_in(generator, 2) ? again.size : hp_draw_near(generator, again.size);
    hp_trace_push(trace, first);
    if (one_in(generator, 3))
        push_single(generator, trace, name);
    push_thinning(generator, trace, name, first.count);
    hp_trace_push(trace, again);
}

/* A steady state: as many blocks come as go, so the heap ages without growing. */
void hp_draw_churn(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op stock = hp_draw_op(generator, HP_ROLE_MAKES, name);
    stock.count = 1 + hp_draw_count(generator, &stock) / (generator->ageing ? 32 : 4);
    hp_trace_push(trace, stock);
    const size_t repeat = trace->length;
    push_plain(trace, HP_OP_REPEAT, 1, 0);
    for (uint64_t left = 1 + below(generator, 3); left > 0; left--) {
        struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, name);
        struct hp_op freed = hp_draw_op(generator, HP_ROLE_ENDS, name);
        made.count = freed.count =
            one_in(generator, 2) ? 1 : 1 + (uint32_t)below(generator, stock.count);
        push_switch(generator, trace, 2);
        hp_trace_push(trace, made);
        if (one_in(generator, 3) && has(generator, HP_OP_REALLOC))
            hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_RESIZES, name));
        else if (one_in(generator, 4))
            push_single(generator, trace, name);
        push_switch(generator, trace, 2);
        hp_trace_push(trace, freed);
    }
    const uint64_t round = hp_round_work(trace->ops + repeat, trace->length - repeat);
    trace->ops[repeat].size =
        generator->ageing ? HP_INPUT_WORK : 2 + below(generator, 1 + 2 * generator->work / round);
    push_plain(trace, HP_OP_END, 0, 0);
}

static uint64_t bytes_of(const struct hp_op *op)
{
    return op->size * (hp_op_kinds[op->code].arg == HP_ARG_FACTOR ? op->arg : 1);
}

/* Resizes the newest `count` blocks by a step of some kind, and returns their new size. */
static uint64_t push_step(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
                          uint32_t count, uint64_t size)
{
    const uint64_t pages = 4096 * (1 + below(generator, 8));
    const uint64_t near = hp_draw_near(generator, size);
    const uint64_t other = hp_draw_sizes(generator).size;
    const uint64_t steps[] = {2 * size,
                              size / 2,
                              size + size / 8,
                              size - size / 8,
                              size / 16,
                              size + pages,
                              size - HP_MIN(size, pages),
                              near,
                              other};
    struct hp_op op = hp_draw_op(generator, HP_ROLE_RESIZES, name);
    op.pick = HP_PICK_NEWEST;
    op.count = count;
    op.size = steps[below(generator, HP_COUNT(steps))] % HP_GIANT;
    op.spread = 0;
    op.arg = 1;
    hp_trace_push(trace, op);
    return op.size;
}

/* A few blocks grow and shrink by steps, while neighbours come and go. */
static void stretch(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    uint64_t size = bytes_of(&op);
    op.count = one_in(generator, 2) ? 1 : 1 + (uint32_t)below(generator, 8);
    hp_trace_push(trace, op);
    for (uint64_t left = 1 + below(generator, 6); left > 0; left--) {
        size = push_step(generator, trace, op.name, op.count, size);
        if (one_in(generator, 3))
            push_single(generator, trace, any_name(generator));
    }
}

void hp_draw_life(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op made = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    made.count = hp_draw_count(generator, &made);
    push_switch(generator, trace, 2);
    hp_trace_push(trace, made);
    push_switch(generator, trace, 2);
    uint64_t size = bytes_of(&made);
    while (has(generator, HP_OP_REALLOC) && one_in(generator, 2))
        size = push_step(generator, trace, made.name, made.count, size);
    push_switch(generator, trace, 2);
    struct hp_op freed = hp_draw_op(generator, HP_ROLE_ENDS, made.name);
    freed.count = made.count;
    hp_trace_push(trace, freed);
}

/* Rows of neighbours, of which some go. The holes are then asked for with sizes just around what would
 * fill them, by a new block or by growing the one below, whatever a header may take. */
static void neighbours(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t rows = 1 + (uint32_t)below(generator, 12);
    uint64_t sizes[HP_NAMES_USED];
    push_plain(trace, HP_OP_REPEAT, rows, 0);
    for (uint32_t name = 0; name < HP_NAMES_USED; name++) {
        struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, name);
        op.spread = 0;
        sizes[name] = bytes_of(&op);
        generator->allowed += rows * hp_op_work(&op);
        hp_trace_push(trace, op);
    }
    push_plain(trace, HP_OP_END, 0, 0);
    const uint32_t holes = 1 + (uint32_t)below(generator, 2);
    for (uint32_t i = 0, name = 1 + (uint32_t)below(generator, holes); i < holes; i++, name ^= 3)
        hp_trace_push(trace,
                      (struct hp_op){.code = HP_OP_FREE, .name = name, .from = name, .count = 1});

    const bool grows = has(generator, HP_OP_REALLOC) && one_in(generator, 2);
    struct hp_op fill = hp_draw_op(generator, grows ? HP_ROLE_RESIZES : HP_ROLE_MAKES, 0);
    const uint64_t room = (grows ? sizes[0] : 0) + sizes[1] + (holes > 1 ? sizes[2] : 0);
    fill.arg = hp_op_kinds[fill.code].arg == HP_ARG_FACTOR ? 1 : fill.arg;
    fill.size = room - hp_min(room, 16 * below(generator, 4));
    fill.spread = 16U << below(generator, 4);
    fill.pick = HP_PICK_NEWEST;
    fill.count = rows + !grows;
    generator->allowed += rows * hp_op_work(&fill);
    hp_trace_push(trace, fill);
    if (one_in(generator, 2))
        push_thinning(generator, trace, HP_NAMES_USED - 1, rows);
}

/* Requests that should fail, each with a block at hand to carry on with. */
static void extremes(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    const uint32_t codes = generator->codes;
    generator->codes |= generator->repertoire->codes;
    hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_MAKES, name));
    for (uint64_t left = 1 + below(generator, 8); left > 0; left--) {
        struct hp_op op =
            hp_draw_op(generator, one_in(generator, 2) ? HP_ROLE_RESIZES : HP_ROLE_MAKES, name);
        op.pick = HP_PICK_NEWEST;
        if (one_in(generator, 6))
            op.size = op.spread = 0;
        else
            hp_draw_extreme(generator, &op);
        hp_trace_push(trace, op);
        if (one_in(generator, 2))
            push_single(generator, trace, name);
    }
    generator->codes = codes;
}

static void push_offer(struct hp_generator *generator, struct hp_trace *trace)
{
    if (!has(generator, HP_OP_OFFER) || one_in(generator, 2))
        return;
    struct hp_op offer = hp_draw_op(generator, HP_ROLE_MARKS, any_name(generator));
    offer.count = 1 + (uint32_t)below(generator, 32);
    hp_trace_push(trace, offer);
}

/* A few requests for memory are refused, on a used heap or an unused one, and then tried again. */
void hp_draw_drought(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    const uint64_t roll = below(generator, 4);
    if (roll == 1)
        fill_and_thin(generator, trace);
    else if (roll > 1)
        hp_trace_push(trace, hp_draw_op(generator, HP_ROLE_MAKES, name));
    push_offer(generator, trace);
    const uint64_t refusals =
        one_in(generator, 2) ? 1 + below(generator, 3) : HP_BIT(3 * below(generator, 11));
    push_plain(trace, HP_OP_REFUSE, refusals, one_in(generator, 2) ? 0 : below(generator, 4));
    push_switch(generator, trace, 3);
    struct hp_op wanted = hp_draw_op(
        generator, roll > 0 && one_in(generator, 2) ? HP_ROLE_RESIZES : HP_ROLE_MAKES, name);
    if (one_in(generator, 3))
        wanted.size >>= below(generator, 12);
    else if (one_in(generator, 2))
        wanted.size = HP_MIN(wanted.size + 1, HP_BIT(12)) << below(generator, 14);
    wanted.count = (uint32_t)hp_min(hp_draw_count(generator, &wanted), 1024);
    hp_trace_push(trace, wanted);
    if (one_in(generator, 2))
        scatter(generator, trace);
    if (one_in(generator, 4))
        return;
    push_plain(trace, HP_OP_REFUSE, 0, 0);
    wanted.count = 1 + (uint32_t)below(generator, wanted.count);
    hp_trace_push(trace, wanted);
}

/* Everything is refused while ever smaller blocks use up what the heap has in stock, so that
 * ordinary calls then meet a heap with nothing left. */
static void famine(struct hp_generator *generator, struct hp_trace *trace)
{
    scatter(generator, trace);
    push_plain(trace, HP_OP_REFUSE, UINT32_MAX, 0);
    uint64_t stock = HP_BIT(16 + below(generator, 10));
    struct hp_op drain = {.code = HP_OP_ALLOC, .name = HP_NAMES_USED, .from = HP_NAMES_USED};
    const uint64_t least = UINT64_C(8) << below(generator, 10);
    for (drain.size = stock >> (3 + below(generator, 5)); drain.size >= least; drain.size /= 4) {
        drain.count = (uint32_t)HP_MIN(stock / drain.size, 128);
        generator->allowed += drain.count * hp_op_work(&drain);
        hp_trace_push(trace, drain);
        stock = HP_MAX(stock / 16, 4 * drain.size);
    }
    if (one_in(generator, 2))
        push_thinning(generator, trace, one_in(generator, 2) ? drain.name : any_name(generator),
                      16);
    push_offer(generator, trace);
    generator->palette[0] = hp_draw_sizes(generator);
    scatter(generator, trace);
    push_many(generator, trace, any_name(generator));
    push_plain(trace, HP_OP_REFUSE, 0, 0);
    scatter(generator, trace);
}

static void housekeeping(struct hp_generator *generator, struct hp_trace *trace)
{
    static const uint8_t codes[] = {HP_OP_TRIM,      HP_OP_TRIM,     HP_OP_TRIM,
                                    HP_OP_FREE_NULL, HP_OP_FREE_ALL, HP_OP_RESTART};
    const enum hp_code code = codes[below(generator, HP_COUNT(codes))];
    if (has(generator, code))
        push_plain(trace, code, 0, below(generator, generator->repertoire->variants));
}

/* The block may be new or old. Small offsets are the hard ones to notice. */
static void misuse(struct hp_generator *generator, struct hp_trace *trace)
{
    if (!has(generator, HP_OP_MISUSE))
        return;
    struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    if (one_in(generator, 2))
        hp_trace_push(trace, op);
    op.code = HP_OP_MISUSE;
    op.pick = HP_PICK_NEWEST;
    op.size = below(generator, HP_MISUSE_KINDS);
    op.arg = below(generator, UINT64_C(2) << below(generator, 10));
    hp_trace_push(trace, op);
}

void hp_draw_motif(struct hp_generator *generator, struct hp_trace *trace)
{
    static const struct {
        void (*append)(struct hp_generator *, struct hp_trace *);
        uint64_t weight;
    } motifs[] = {
        {scatter, 10},         {misuse, 4},         {neighbours, 10},  {fill_and_thin, 14},
        {recycle, 8},          {hp_draw_churn, 16}, {stretch, 8},      {extremes, 12},
        {hp_draw_drought, 10}, {famine, 2},         {housekeeping, 6},
    };
    uint64_t roll = below(generator, 100);
    size_t chosen = 0;
    for (; roll >= motifs[chosen].weight; chosen++)
        roll -= motifs[chosen].weight;
    motifs[chosen].append(generator, trace);
}
