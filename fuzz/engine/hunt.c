/* Chooses what to soak: a suspect, a variation on the best so far, or the input at hand. */
#include "engine/hunt.h"

#include "base/bits.h"
#include "base/die.h"
#include "trace/binary.h"

#include <string.h>

enum {
    LEAST_BULK = 64,
    MOST_BULK = 1 << 15,
    MAX_TRIES = 24,
};

/* An input's giant blocks are left out, since they would take the time and the blame. */
static void take(const struct hp_hunt *hunt, struct hp_trace *to, const struct hp_trace *from,
                 bool is_input)
{
    const uint64_t left_out = HP_BIT(HP_OP_RESTART) | HP_BIT(HP_OP_MISUSE) | HP_BIT(HP_OP_SOAK) |
                              hp_bit_if(!hunt->with_refusals, HP_OP_REFUSE);
    to->length = 0;
    for (size_t i = 0; i < HP_MIN(from->length, HP_INPUT_OPS); i++)
        if (!(left_out & HP_BIT(from->ops[i].code)) &&
            (!is_input || hp_op_reach(&from->ops[i]) < HP_GIANT))
            hp_trace_push(to, from->ops[i]);
}

void hp_hunt_suspect(struct hp_hunt *hunt, const struct hp_trace *input)
{
    if (hunt->suspect_count < HP_SUSPECTS)
        take(hunt, &hunt->suspects[hunt->suspect_count++], input, true);
}

/* Drops operations, or makes more or larger blocks. */
static void vary(struct hp_hunt *hunt, struct hp_trace *body)
{
    const uint64_t roll = hp_below(&hunt->random, 4);
    const size_t place = hp_below(&hunt->random, body->length);
    const size_t span = 1 + hp_below(&hunt->random, body->length - place);
    if (roll < 2 && span < body->length) {
        if (roll == 0)
            hp_trace_splice(body, place, span, NULL, 0);
        else
            memmove(body->ops, body->ops + place, span * sizeof *body->ops);
        body->length = roll == 0 ? body->length : span;
        return;
    }
    /* An odd number, since blocks that go in full batches may not leak. */
    const uint32_t factor = 3 + 2 * (uint32_t)hp_below(&hunt->random, 5);
    for (size_t i = 0; i < body->length; i++) {
        struct hp_op *op = &body->ops[i];
        if (roll == 2 && hp_op_role(op) != HP_ROLE_NONE && op->pick != HP_PICK_EVERY)
            op->count = HP_MIN(factor * op->count, UINT16_MAX);
        else if (roll != 2 && hp_op_has_size(op) && i - place < span && op->size < HP_BIT(16))
            op->size *= 4;
    }
}

const struct hp_trace *hp_hunt_choose(struct hp_hunt *hunt, const struct hp_trace *input,
                                      const struct hp_repertoire *repertoire,
                                      const struct hp_lessons *lessons)
{
    struct hp_trace *next = &hunt->next;
    uint64_t bulk = LEAST_BULK;
    while (bulk < MOST_BULK && hp_one_in(&hunt->random, 3))
        bulk *= 2;
    if (hunt->suspect_count && hp_one_in(&hunt->random, 8)) {
        take(hunt, next, &hunt->suspects[--hunt->suspect_count], true);
    } else if (hunt->best.length && !hp_one_in(&hunt->random, 4)) {
        take(hunt, next, &hunt->best, false);
        vary(hunt, next);
        bulk = MOST_BULK;
    } else if (!hp_one_in(&hunt->random, 4)) {
        hp_generate_lives(&hunt->drawn, repertoire, lessons, hunt->random);
        take(hunt, next, &hunt->drawn, false);
        bulk = MOST_BULK;
    } else {
        take(hunt, next, input, true);
    }
    hp_trace_fit(next, bulk);
    hp_trace_splice(next, 0, 0, &(struct hp_op){.code = HP_OP_SOAK, .count = 1}, 1);
    return next;
}

void hp_hunt_learn(struct hp_hunt *hunt, double leak, bool levelled)
{
    if (leak > 1.1 * hunt->best_leak && !levelled) {
        take(hunt, &hunt->best, &hunt->next, false);
        hunt->best_leak = leak;
        hunt->tries = 0;
        return;
    }
    /* Noise shows no growth again, where a leak does whenever the change spared it. */
    hunt->tries += leak > 0 ? 1 : 2;
    if (levelled || hunt->tries >= MAX_TRIES) {
        hunt->best.length = 0;
        hunt->best_leak = 0;
    }
}
