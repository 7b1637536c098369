/* Draws the short patterns of operations from which inputs are put together. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generator.h"

#include <heapproof/misuse.h>

static struct hp_op push_many(struct hp_generator *generator, struct hp_trace *trace, uint32_t name)
{
    struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, name);
    op.count = hp_draw_count(generator, &op);
    hp_trace_push(trace, op);
    return op;
}

static void scatter(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    for (uint64_t left = 2 + below(generator, 14); left > 0; left--)
        hp_push_single(generator, trace, one_in(generator, 4) ? any_name(generator) : name);
}

static void fill_and_thin(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    hp_push_switch(generator, trace, 1);
    const struct hp_op made = push_many(generator, trace, name);
    hp_push_switch(generator, trace, 1);
    hp_push_thinning(generator, trace, name, made.count);
    hp_push_switch(generator, trace, 2);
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
        hp_push_single(generator, trace, name);
    hp_push_thinning(generator, trace, name, first.count);
    hp_trace_push(trace, again);
}

/* A few blocks grow and shrink by steps, while neighbours come and go. */
static void stretch(struct hp_generator *generator, struct hp_trace *trace)
{
    struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, any_name(generator));
    uint64_t size = hp_op_bytes(&op);
    op.count = one_in(generator, 2) ? 1 : 1 + (uint32_t)below(generator, 8);
    hp_trace_push(trace, op);
    for (uint64_t left = 1 + below(generator, 6); left > 0; left--) {
        size = hp_push_step(generator, trace, op.name, op.count, size);
        if (one_in(generator, 3))
            hp_push_single(generator, trace, any_name(generator));
    }
}

/* Rows of neighbours, of which some go. The holes are then asked for with sizes just around what would
 * fill them, by a new block or by growing the one below, whatever a header may take. */
static void neighbours(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t rows = 1 + (uint32_t)below(generator, 12);
    uint64_t sizes[HP_NAMES_USED];
    hp_push_plain(trace, HP_OP_REPEAT, rows, 0);
    for (uint32_t name = 0; name < HP_NAMES_USED; name++) {
        struct hp_op op = hp_draw_op(generator, HP_ROLE_MAKES, name);
        op.spread = 0;
        sizes[name] = hp_op_bytes(&op);
        generator->allowed += rows * hp_op_work(&op);
        hp_trace_push(trace, op);
    }
    hp_push_plain(trace, HP_OP_END, 0, 0);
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
        hp_push_thinning(generator, trace, HP_NAMES_USED - 1, rows);
}

/* The heap grows by megabytes, past the ends of its arenas, while it has holes that are just too
 * small. */
static void expansion(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    const uint64_t size = HP_BIT(13 + below(generator, 6)) * (16 + below(generator, 16)) / 16;
    struct hp_op op = {.code = HP_OP_ALLOC, .name = name, .from = name, .count = 6};
    op.size = size - size / 16;
    op.spread = (uint32_t)(size / 16);
    hp_trace_push(trace, op);
    hp_trace_push(
        trace,
        (struct hp_op){
            .code = HP_OP_FREE, .pick = HP_PICK_EVERY, .name = name, .from = name, .count = 2});
    op.code = has(generator, HP_OP_CALLOC) && one_in(generator, 2) ? HP_OP_CALLOC : HP_OP_ALLOC;
    op.arg = op.code == HP_OP_CALLOC;
    op.size = size;
    op.count = (uint32_t)hp_min(HP_BIT(21 + below(generator, 4)) / size, 256);
    generator->allowed += (op.count + 6) * hp_op_work(&op);
    hp_trace_push(trace, op);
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
            hp_push_single(generator, trace, name);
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
    hp_push_plain(trace, HP_OP_REFUSE, refusals, one_in(generator, 2) ? 0 : below(generator, 4));
    hp_push_switch(generator, trace, 3);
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
    hp_push_plain(trace, HP_OP_REFUSE, 0, 0);
    wanted.count = 1 + (uint32_t)below(generator, wanted.count);
    hp_trace_push(trace, wanted);
}

/* Of each call's requests for memory, a later one is refused: most often that for its records. */
static void late_refusals(struct hp_generator *generator, struct hp_trace *trace)
{
    const uint32_t name = any_name(generator);
    struct hp_op wanted = hp_draw_op(generator, HP_ROLE_MAKES, name);
    wanted.size = HP_MIN(wanted.size + 1, HP_BIT(10)) << below(generator, 14);
    const uint32_t calls = (uint32_t)hp_min(4 * (uint64_t)hp_draw_count(generator, &wanted), 64);
    generator->allowed += calls * hp_op_work(&wanted);
    hp_push_plain(trace, HP_OP_REPEAT, calls, 0);
    hp_push_plain(trace, HP_OP_REFUSE, 1 + below(generator, 2), 1 + below(generator, 4) / 3);
    hp_trace_push(trace, wanted);
    if (one_in(generator, 4))
        hp_push_single(generator, trace, name);
    hp_push_plain(trace, HP_OP_END, 0, 0);
    hp_push_plain(trace, HP_OP_REFUSE, 0, 0);
}

/* Everything is refused while ever smaller blocks use up what the heap has in stock, so that
 * ordinary calls then meet a heap with nothing left. */
static void famine(struct hp_generator *generator, struct hp_trace *trace)
{
    scatter(generator, trace);
    hp_push_plain(trace, HP_OP_REFUSE, UINT32_MAX, 0);
    uint64_t stock = HP_BIT(16 + below(generator, 10));
    struct hp_op drain = {.code = HP_OP_ALLOC, .name = HP_NAMES_USED, .from = HP_NAMES_USED};
    const uint64_t least = UINT64_C(8) << below(generator, 10);
    const uint64_t largest = stock >> (3 + below(generator, 5));
    for (drain.size = largest; drain.size >= least; drain.size /= 4) {
        drain.count = (uint32_t)HP_MIN(stock / drain.size, 128);
        generator->allowed += drain.count * hp_op_work(&drain);
        hp_trace_push(trace, drain);
        stock = HP_MAX(stock / 16, 4 * drain.size);
    }
    if (has(generator, HP_OP_REALLOC) && one_in(generator, 2)) {
        struct hp_op resize = drain;
        resize.code = HP_OP_REALLOC;
        resize.pick = one_in(generator, 2) ? HP_PICK_OLDEST : HP_PICK_RANDOM;
        resize.count = 1 + (uint32_t)below(generator, 16);
        resize.size = least << below(generator, 1 + hp_log2(largest / least));
        resize.spread = (uint32_t)resize.size;
        generator->allowed += resize.count * hp_op_work(&resize);
        hp_trace_push(trace, resize);
    }
    if (one_in(generator, 2))
        hp_push_thinning(generator, trace, one_in(generator, 2) ? drain.name : any_name(generator),
                         16);
    push_offer(generator, trace);
    generator->palette[0] = hp_draw_sizes(generator);
    scatter(generator, trace);
    push_many(generator, trace, any_name(generator));
    hp_push_plain(trace, HP_OP_REFUSE, 0, 0);
    scatter(generator, trace);
}

static void housekeeping(struct hp_generator *generator, struct hp_trace *trace)
{
    static const uint8_t codes[] = {HP_OP_TRIM,      HP_OP_TRIM,     HP_OP_TRIM,
                                    HP_OP_FREE_NULL, HP_OP_FREE_ALL, HP_OP_RESTART};
    const enum hp_code code = codes[below(generator, HP_COUNT(codes))];
    if (has(generator, code))
        hp_push_plain(trace, code, 0, below(generator, generator->repertoire->variants));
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
        {hp_draw_drought, 10}, {famine, 2},         {housekeeping, 6}, {expansion, 4},
        {late_refusals, 2},
    };
    uint64_t total = 0;
    for (size_t i = 0; i < HP_COUNT(motifs); i++)
        total += motifs[i].weight;
    uint64_t roll = below(generator, total);
    size_t chosen = 0;
    for (; roll >= motifs[chosen].weight; chosen++)
        roll -= motifs[chosen].weight;
    motifs[chosen].append(generator, trace);
}
