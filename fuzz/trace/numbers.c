/* Draws sizes, alignments and counts, favouring edges: of size classes, pages, slabs and integers. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/generator.h"

enum {
    PAGE = 4096,
    MAX_HEADER = 128, /* what an allocator may add to a size before it compares */
};

/* As likely in one doubling as in another. */
static uint64_t magnitude(struct hp_generator *generator, unsigned least_log, unsigned most_log)
{
    const uint64_t base = HP_BIT(least_log + below(generator, most_log - least_log));
    return base + below(generator, base);
}

static uint64_t ordinary_size(struct hp_generator *generator)
{
    if (generator->even)
        return magnitude(generator, 7, 23);
    const uint64_t roll = below(generator, generator->ageing ? 90 : 100);
    if (roll < 50)
        return 1 + below(generator, 128);
    if (roll < 70)
        return magnitude(generator, 6, 10);
    if (roll < 84)
        return magnitude(generator, 10, 14);
    if (roll < 97)
        return magnitude(generator, 14, 21);
    return below(generator, 8) ? magnitude(generator, 21, 25) : magnitude(generator, 25, 31);
}

uint64_t hp_draw_near(struct hp_generator *generator, uint64_t size)
{
    const uint64_t header = 8 * below(generator, 1 + HP_MIN(size, MAX_HEADER) / 16);
    switch (below(generator, 8)) {
    case 0:
    case 1:
        return size;
    case 2:
        return size + 1;
    case 3:
        return size - (size > 0);
    case 4:
        return size - header + below(generator, 2);
    case 5:
        return size - hp_min(size, UINT64_C(8) << below(generator, 4)) + below(generator, 2);
    case 6:
        return size + header;
    default:
        return size - below(generator, 1 + HP_MIN(size / 2, MAX_HEADER));
    }
}

static uint64_t round_edge(struct hp_generator *generator, uint64_t size)
{
    const unsigned log = hp_log2(size);
    const unsigned kept_bits = (unsigned)below(generator, 2) * (unsigned)below(generator, 4);
    const uint64_t unit =
        size > PAGE && one_in(generator, 4) ? PAGE : HP_BIT(log - HP_MIN(kept_bits, log));
    return hp_round_up(size, unit);
}

static uint64_t learnt_edge(struct hp_generator *generator, uint64_t size)
{
    const struct hp_lessons *lessons = generator->lessons;
    const uint64_t served = lessons->largest_served;
    const uint64_t failed = lessons->least_failed;
    if (served < failed && failed < HP_GIANT && one_in(generator, 8))
        return served + (failed - served) / 2;
    const uint32_t edge = lessons->edges[hp_band(size)][below(generator, HP_EDGES_PER_BAND)];
    return edge ? edge : round_edge(generator, size);
}

/* What two blocks leave when they merge, or one when it is split. */
static uint64_t exact_fit(struct hp_generator *generator)
{
    const uint64_t a = generator->palette[below(generator, generator->palette_size)].size;
    const uint64_t b = generator->palette[below(generator, generator->palette_size)].size;
    const uint64_t header = 8 * below(generator, 5);
    switch (below(generator, 4)) {
    case 0:
        return a + b + header;
    case 1:
        return HP_MAX(a, b + header) - HP_MIN(a, b + header);
    case 2:
        return a / (2 + below(generator, 3));
    default:
        return hp_draw_near(generator, a);
    }
}

struct hp_sizes hp_draw_sizes(struct hp_generator *generator)
{
    /* Sizes of one order tend to be served from the same memory, where they meet. */
    const uint64_t first = generator->palette[0].size + generator->palette[0].spread;
    const uint64_t size = generator->palette_size && one_in(generator, 2)
                              ? 1 + first / 2 + below(generator, first % HP_BIT(24) + 1)
                              : ordinary_size(generator);
    const uint64_t roll = below(generator, 100);
    if (roll < 2)
        return (struct hp_sizes){0, (uint32_t)(roll * below(generator, 32))};
    if (roll < 14 && generator->palette_size)
        return (struct hp_sizes){exact_fit(generator) % HP_GIANT, 0};
    if (roll < 28)
        return (struct hp_sizes){size, 0};
    if (roll < 52) {
        const uint64_t least = size >> below(generator, 8);
        return (struct hp_sizes){least, (uint32_t)(size - least / 2)};
    }
    const uint64_t edge = roll < 76 ? round_edge(generator, size) : learnt_edge(generator, size);
    if (!one_in(generator, 4))
        return (struct hp_sizes){hp_draw_near(generator, edge), 0};
    const uint64_t width = hp_min(edge / 2, UINT64_C(16) << below(generator, 4));
    return (struct hp_sizes){edge - width, (uint32_t)(width + width / 4)};
}

uint64_t hp_draw_alignment(struct hp_generator *generator, uint64_t size)
{
    const uint64_t roll = below(generator, generator->ageing ? 45 : 100);
    uint64_t log = 0;
    if (roll < 45)
        log = 3 + below(generator, 5);
    else if (roll < 70)
        log = 7 + below(generator, 6);
    else if (roll < 85)
        log = hp_log2(size | 4) - 2 + below(generator, 4);
    else
        log = roll < 88 ? below(generator, 3) : 13 + below(generator, 13);
    return HP_MIN(HP_BIT(HP_MIN(log, 63)), HP_MAX(generator->repertoire->max_alignment, 1));
}

uint32_t hp_draw_count(struct hp_generator *generator, const struct hp_op *op)
{
    const uint64_t most = HP_MIN(generator->work / 2 / hp_op_work(op), UINT16_MAX) + 1;
    const uint64_t slab = generator->lessons->run_blocks[hp_band(op->size)];
    const uint64_t roll = below(generator, 8);
    uint64_t count = 1 + below(generator, most);
    if (roll < 2 && slab > 1)
        count = slab * (1 + below(generator, 3)) - 1 + below(generator, 3);
    else if (roll < 3)
        count = HP_BIT(hp_log2(most)) - (most > 1) + below(generator, 3);
    else if (roll < 5)
        count = magnitude(generator, 0, hp_log2(most) + 1);
    return (uint32_t)HP_MIN(count, 2 * most);
}

/* Sizes that wrap, or lose their top, once something is added or they are narrowed. */
static uint64_t extreme_size(struct hp_generator *generator)
{
    const uint64_t small = ordinary_size(generator);
    const uint64_t slack = below(generator, 2)
                               ? below(generator, UINT64_C(8) << below(generator, 5))
                               : hp_draw_near(generator, round_edge(generator, small));
    switch (below(generator, 12)) {
    default:
        return UINT64_MAX - slack;
    case 3:
        return HP_BIT(63) + (below(generator, 2) ? small : -slack);
    case 4:
    case 5:
        return HP_BIT(31 + below(generator, 3)) + (below(generator, 2) ? small : -slack);
    case 6:
    case 7:
        return HP_BIT(32 + below(generator, 32)) + (below(generator, 2) ? small : -slack);
    }
}

static void extreme_product(struct hp_generator *generator, struct hp_op *op)
{
    const uint64_t factor =
        below(generator, 2) ? HP_BIT(1 + below(generator, 32)) : 1 + magnitude(generator, 0, 32);
    const uint64_t roll = below(generator, 8);
    const uint64_t widest = roll < 5 ? UINT64_MAX : UINT32_MAX;
    const uint64_t limit = roll < 7 ? widest : extreme_size(generator);
    /* Just past the limit, so that the product wraps to something that can be served. */
    const uint64_t other = limit / factor + below(generator, 4);
    const bool swapped = below(generator, 2);
    op->size = swapped ? factor : other;
    op->arg = swapped ? other : factor;
    if (one_in(generator, 16))
        *(swapped ? &op->size : &op->arg) = below(generator, 2);
}

static void extreme_alignment(struct hp_generator *generator, struct hp_op *op)
{
    const uint64_t roll = below(generator, 8);
    if (roll < 2 && op->code != HP_OP_ALLOC) {
        const uint64_t power = HP_BIT(below(generator, 13));
        const uint64_t invalid[] = {0,
                                    3 * power,
                                    power + 1,
                                    4,
                                    8 * (3 + below(generator, 30)),
                                    UINT64_MAX - below(generator, 8)};
        op->arg = invalid[below(generator, HP_COUNT(invalid))];
        return;
    }
    const uint64_t logs[] = {20 + below(generator, 14), 20 + below(generator, 44), 63};
    if (roll < 5)
        op->arg =
            hp_min(HP_BIT(logs[below(generator, 5) / 2]), generator->repertoire->max_alignment);
    if (roll >= 4)
        op->size = below(generator, 2) ? extreme_size(generator)
                                       : -op->arg + below(generator, 256) - below(generator, 256);
}

void hp_draw_extreme(struct hp_generator *generator, struct hp_op *op)
{
    const enum hp_arg arg = hp_op_kinds[op->code].arg;
    op->spread = 0;
    op->count = 1;
    if (arg == HP_ARG_FACTOR)
        extreme_product(generator, op);
    else if (arg == HP_ARG_ALIGNMENT && op->arg)
        extreme_alignment(generator, op);
    else
        op->size = extreme_size(generator);
}
