/* Makes a failing trace short and plain: it drops operations and lowers numbers, first with bulk
 * operations kept, then with one line for each call if that ends short enough to read. */
#include "trace/shrink.h"

#include "base/bits.h"
#include "base/die.h"
#include "trace/expand.h"
#include "trace/text.h"

enum {
    FLATTEN_UP_TO = 1 << 14,
    READABLE = 40,
    LEAST_SIZE = 8, /* ASan cannot poison less, and the faulting line would be lost */
    MAX_PASSES = 4,
};

struct shrinker {
    struct hp_trace *best;
    struct hp_trace candidate;
    hp_shrink_test *test;
    void *context;
    bool too_late;
    bool changed;
};

static bool fails(struct shrinker *shrinker, struct hp_trace *candidate)
{
    hp_trace_tidy(candidate);
    /* Without one of its frees, a trace may hold more blocks than can be run. */
    if (!hp_text_check_limits(candidate, &(struct hp_mistake){0}))
        return false;
    const enum hp_trial trial = shrinker->test(shrinker->context, candidate);
    shrinker->too_late = trial == HP_TRIAL_TOO_LATE;
    return trial == HP_TRIAL_FAILS;
}

static bool try_splice(struct shrinker *shrinker, size_t index, size_t removed,
                       const struct hp_op *op)
{
    struct hp_trace *candidate = &shrinker->candidate;
    if (shrinker->too_late)
        return false;
    hp_trace_splice(candidate, 0, candidate->length, shrinker->best->ops, shrinker->best->length);
    hp_trace_splice(candidate, index, removed, op, op ? 1 : 0);
    if (!fails(shrinker, candidate))
        return false;
    const struct hp_trace beaten = *shrinker->best;
    *shrinker->best = *candidate;
    *candidate = beaten;
    shrinker->changed = true;
    return true;
}

/* Whether the span holds the `end` of a `repeat` before it. That stays, or the loop would take in
 * all that follows. */
static bool ends_a_repeat(const struct hp_trace *trace, size_t begin, size_t end)
{
    while (begin < end && !hp_op_closes_repeat(&trace->ops[begin]))
        begin++;
    return begin < end && trace->ops[begin].code == HP_OP_END;
}

/* Works from the back: what follows a failure never matters. */
static void drop_operations(struct shrinker *shrinker)
{
    const struct hp_trace *best = shrinker->best;
    for (size_t span = HP_BIT(hp_log2(best->length)); span && !shrinker->too_late; span /= 2) {
        for (size_t end = best->length; end > 0 && !shrinker->too_late;) {
            const size_t begin = end - HP_MIN(span, end);
            const struct hp_op closing = {.code = HP_OP_END, .count = 1};
            if (!ends_a_repeat(best, begin, end))
                try_splice(shrinker, begin, end - begin, NULL);
            else if (end - begin > 1)
                try_splice(shrinker, begin, end - begin, &closing);
            end = HP_MIN(begin, best->length);
        }
    }
}

enum field {
    COUNT,
    SPREAD,
    SIZE,
    ARG,
};

static bool try_value(struct shrinker *shrinker, size_t index, struct hp_op op, enum field field,
                      uint64_t value)
{
    const size_t length = shrinker->best->length;
    if (index >= length || shrinker->best->ops[index].code != op.code)
        return false;
    op = shrinker->best->ops[index];
    if (field == COUNT)
        op.count = (uint32_t)value;
    else if (field == SPREAD)
        op.spread = (uint32_t)value;
    else if (field == SIZE)
        op.size = value;
    else
        op.arg = value;
    return try_splice(shrinker, index, 1, &op);
}

/* Bisects between `least` and the present value: by exponent first, so that 2^60 takes few runs. */
static void lower(struct shrinker *shrinker, size_t index, enum field field, uint64_t least)
{
    if (index >= shrinker->best->length)
        return;
    const struct hp_op op = shrinker->best->ops[index];
    const uint64_t values[] = {op.count, op.spread, op.size, op.arg};
    const bool powers_only = field == ARG && hp_op_kinds[op.code].arg == HP_ARG_ALIGNMENT;
    uint64_t failing = values[field];
    uint64_t passing = least;
    if (failing <= least || try_value(shrinker, index, op, field, least))
        return;
    for (unsigned runs = 0; failing - passing > 1 && runs < 16; runs++) {
        uint64_t middle = HP_BIT((hp_log2(passing) + hp_log2(failing) + 1) / 2);
        if (middle <= passing || middle >= failing) {
            if (powers_only || passing >= HP_GIANT) /* finer than that, it would fit an address */
                return;
            middle = passing + (failing - passing) / 2;
        }
        *(try_value(shrinker, index, op, field, middle) ? &failing : &passing) = middle;
    }
}

static void try_plainer(struct shrinker *shrinker, size_t index)
{
    const struct hp_op op = shrinker->best->ops[index];
    struct hp_op plain = op;
    const enum hp_role role = hp_op_role(&op);
    if (hp_op_kinds[op.code].arg == HP_ARG_FACTOR) {
        plain.spread = 0;
        if (__builtin_mul_overflow(op.size, op.arg, &plain.size))
            plain.size = UINT64_MAX;
    }
    plain.code = hp_plain_code(role);
    plain.arg = 0;
    if (op.code != HP_OP_MISUSE && role != HP_ROLE_NONE && role != HP_ROLE_MARKS &&
        (plain.code != op.code || op.arg) && try_splice(shrinker, index, 1, &plain))
        return;
    plain = op;
    plain.pick = HP_PICK_ALL;
    plain.count = 1;
    if (op.pick != HP_PICK_ALL && role != HP_ROLE_RESIZES)
        try_splice(shrinker, index, 1, &plain);
}

static void lower_counts(struct shrinker *shrinker)
{
    for (size_t i = 0; i < shrinker->best->length && !shrinker->too_late; i++) {
        if (shrinker->best->ops[i].code == HP_OP_REPEAT)
            lower(shrinker, i, SIZE, 1);
        lower(shrinker, i, COUNT, 1);
    }
}

static void lower_sizes(struct shrinker *shrinker)
{
    for (size_t i = 0; i < shrinker->best->length && !shrinker->too_late; i++) {
        try_plainer(shrinker, i);
        if (i >= shrinker->best->length)
            return;
        const struct hp_op op = shrinker->best->ops[i];
        if (op.spread)
            try_value(shrinker, i, op, SPREAD, 0);
        if (hp_op_has_size(&op) || op.code == HP_OP_REFUSE)
            lower(shrinker, i, SIZE, op.code == HP_OP_REFUSE ? 1 : LEAST_SIZE);
        lower(shrinker, i, ARG, hp_op_kinds[op.code].arg == HP_ARG_OTHER ? 0 : 1);
    }
}

static void reduce(struct shrinker *shrinker, void (*lower_numbers)(struct shrinker *))
{
    shrinker->changed = true;
    for (unsigned pass = 0; pass < MAX_PASSES && shrinker->changed; pass++) {
        drop_operations(shrinker);
        shrinker->changed = false;
        lower_numbers(shrinker);
    }
}

static bool is_flat(const struct hp_trace *trace)
{
    for (size_t i = 0; i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        if (op->code == HP_OP_REPEAT || op->count > 1 || op->spread || op->pick != HP_PICK_ALL ||
            (hp_op_role(op) == HP_ROLE_MAKES && op->held))
            return false;
    }
    return true;
}

static void try_flat(struct shrinker *shrinker)
{
    struct hp_trace *bulk = shrinker->best;
    struct hp_trace flat = {0};
    if (!is_flat(bulk) && hp_trace_flatten(bulk, &flat, FLATTEN_UP_TO) && fails(shrinker, &flat)) {
        shrinker->best = &flat;
        drop_operations(shrinker);
        drop_operations(shrinker);
        shrinker->best = bulk;
        if (flat.length <= HP_MAX(bulk->length, READABLE))
            hp_trace_splice(bulk, 0, bulk->length, flat.ops, flat.length);
    }
    hp_trace_clear(&flat);
}

void hp_shrink(struct hp_trace *trace, hp_shrink_test *test, void *context)
{
    struct shrinker shrinker = {.best = trace, .test = test, .context = context};
    hp_trace_tidy(trace);
    reduce(&shrinker, lower_counts);
    if (!shrinker.too_late)
        try_flat(&shrinker);
    reduce(&shrinker, lower_sizes);
    hp_trace_clear(&shrinker.candidate);
}
