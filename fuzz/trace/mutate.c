/* Mutates a trace as a whole: a fresh one, a new motif, or a change to one operation. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generator.h"

enum {
    SPARE_WORK = 1024,
    LIFE_WORK = 128,
    AGEING_ODDS = 80,
};

/* An input that costs twice as much is drawn half as often, so each scale gets an equal share of
 * the time. */
static uint64_t draw_work(uint64_t *random)
{
    uint64_t work = 256;
    while (work < HP_INPUT_WORK && hp_one_in(random, 2))
        work *= 2;
    return work;
}

/* Some faults hide when every kind of call is in play, so each input leaves some kinds out. */
static uint32_t draw_codes(struct hp_generator *generator)
{
    const uint64_t half = below(generator, HP_BIT(32));
    const uint64_t quarter = half & below(generator, HP_BIT(32));
    const uint64_t plain = HP_BIT(HP_OP_ALLOC) | HP_BIT(HP_OP_FREE);
    const uint64_t choices[] = {plain | quarter, plain | quarter, plain | half, quarter};
    const uint64_t threads = below(generator, 2) * HP_BIT(HP_OP_THREAD);
    return (uint32_t)(choices[below(generator, HP_COUNT(choices))] | threads) &
           generator->repertoire->codes;
}

static void fill_palette(struct hp_generator *generator, const struct hp_trace *trace)
{
    const uint64_t wanted = 1 + below(generator, HP_PALETTE);
    while (generator->palette_size < wanted) {
        const struct hp_op *op =
            trace->length ? &trace->ops[below(generator, trace->length)] : NULL;
        const bool borrowed = op && hp_op_has_size(op) && op->size < HP_GIANT;
        const struct hp_sizes sizes =
            borrowed ? (struct hp_sizes){op->size, op->spread} : hp_draw_sizes(generator);
        generator->palette[generator->palette_size++] = sizes;
    }
}

static void generate(struct hp_generator *generator, struct hp_trace *trace)
{
    if (generator->repertoire->variants > 1)
        hp_trace_push(trace,
                      (struct hp_op){.code = HP_OP_RESTART,
                                     .count = 1,
                                     .arg = below(generator, generator->repertoire->variants)});
    if (generator->ageing && !one_in(generator, 5)) {
        hp_draw_age(generator, trace);
        return;
    }
    const uint64_t motifs = 1 + below(generator, 6);
    generator->work /= (motifs + 1) / 2;
    if (generator->lessons->heap_is_new && one_in(generator, 3))
        hp_draw_drought(generator, trace);
    for (uint64_t i = 0; i < motifs; i++)
        hp_draw_motif(generator, trace);
    /* Sized free checks what the allocator remembers of a block, whatever it has been through. */
    if (has(generator, HP_OP_FREE_SIZED) && one_in(generator, 2))
        for (uint32_t name = 0; name < HP_NAMES_USED; name++)
            hp_trace_push(
                trace,
                (struct hp_op){.code = HP_OP_FREE_SIZED, .name = name, .from = name, .count = 1});
    /* Any request for memory may be the one that fails. */
    if (!generator->ageing && one_in(generator, 6)) {
        struct hp_op refusal = {.code = HP_OP_REFUSE, .count = 1, .size = 1 + below(generator, 2)};
        refusal.arg = below(generator, 1 + below(generator, 12));
        hp_trace_splice(trace, below(generator, trace->length / 2 + 1), 0, &refusal, 1);
    }
}

static void change_operation(struct hp_generator *generator, struct hp_op *op)
{
    const enum hp_role role = hp_op_role(op);
    const uint64_t roll = below(generator, 8);
    if (role == HP_ROLE_NONE || op->code == HP_OP_MISUSE) {
        *(roll < 4 ? &op->size : &op->arg) = below(generator, HP_BIT(below(generator, 12)) + 2);
    } else if (roll < 2) {
        op->count = roll ? hp_draw_count(generator, op)
                         : (uint32_t)hp_max(op->count + (uint32_t)below(generator, 5), 3) - 2;
    } else if (roll < 4 && hp_op_has_size(op)) {
        op->size = hp_draw_near(generator, op->size);
    } else if (roll == 4) {
        op->name = op->from = (uint32_t)below(generator, HP_NAMES_USED);
        op->seed++;
    } else if (roll == 5 && hp_op_has_size(op) && one_in(generator, 2)) {
        hp_draw_extreme(generator, op);
    } else {
        const uint32_t count = op->count;
        *op = hp_draw_op(generator, role, op->from);
        op->count = count;
    }
}

static void edit(struct hp_generator *generator, struct hp_trace *trace)
{
    const size_t place = below(generator, trace->length + 1);
    const size_t span = hp_min(trace->length - place, 1 + below(generator, 8));
    const uint64_t roll = below(generator, 8);
    struct hp_trace added = {0};
    if (roll < 3 || span == 0)
        hp_draw_motif(generator, &added);
    else if (roll == 3)
        hp_trace_splice(&added, 0, 0, trace->ops + place, span);
    else if (roll == 4)
        hp_trace_splice(trace, place, span, NULL, 0);
    else
        change_operation(generator, &trace->ops[place]);
    hp_trace_splice(trace, HP_MIN(place, trace->length), 0, added.ops, added.length);
    hp_trace_clear(&added);
}

/* Returns the cost. */
static uint64_t propose(struct hp_generator *generator, struct hp_trace *trace, uint64_t work)
{
    generator->work = generator->allowed = work;
    generator->palette_size = 0;
    generator->codes = draw_codes(generator);
    fill_palette(generator, trace);
    if (trace->length == 0)
        generate(generator, trace);
    else
        for (uint64_t edits = 1 + below(generator, 3); edits > 0; edits--)
            edit(generator, trace);
    trace->length = HP_MIN(trace->length, HP_INPUT_OPS);
    return hp_trace_fit(trace, generator->allowed);
}

/* Large blocks can cost far more than the work that was drawn. Such an input is let through the more
 * seldom the more it costs, so that it gets its share of the time and no more. */
static bool affordable(uint64_t *random, uint64_t cost, uint64_t work)
{
    return hp_below(random, cost + 1) <= work + SPARE_WORK;
}

void hp_mutate(struct hp_trace *trace, const struct hp_repertoire *repertoire,
               const struct hp_lessons *lessons, uint64_t seed, bool afresh)
{
    struct hp_generator generator = {
        .random = hp_mix(seed), .repertoire = repertoire, .lessons = lessons};
    /* Some faults wait for a count to wrap or a period to pass, on one heap. */
    generator.ageing = one_in(&generator, AGEING_ODDS);
    const uint64_t work = generator.ageing ? (uint64_t)HP_INPUT_WORK >> below(&generator, 3)
                                           : draw_work(&generator.random);
    if (afresh || generator.ageing || one_in(&generator, lessons->heap_is_new ? 2 : 3))
        trace->length = 0;
    while (!affordable(&generator.random, propose(&generator, trace, work), work))
        trace->length = 0;
}

void hp_generate_lives(struct hp_trace *trace, const struct hp_repertoire *repertoire,
                       const struct hp_lessons *lessons, uint64_t seed)
{
    struct hp_generator generator = {
        .random = hp_mix(seed), .repertoire = repertoire, .lessons = lessons, .work = LIFE_WORK};
    trace->length = 0;
    generator.even = one_in(&generator, 3);
    generator.codes = repertoire->codes; /* no call hides another's leak */
    fill_palette(&generator, trace);
    for (uint64_t lives = 1 + below(&generator, 3); lives > 0; lives--)
        hp_draw_life(&generator, trace);
}

bool hp_cross(struct hp_trace *trace, const struct hp_trace *other, uint64_t seed)
{
    uint64_t random = hp_mix(seed);
    const size_t from = hp_below(&random, other->length + 1);
    const size_t span = hp_below(&random, other->length - from + 1);
    hp_trace_splice(trace, hp_below(&random, trace->length + 1), 0, other->ops + from, span);
    trace->length = HP_MIN(trace->length, HP_INPUT_OPS);
    const uint64_t work = draw_work(&random);
    return affordable(&random, hp_trace_fit(trace, work), work);
}
