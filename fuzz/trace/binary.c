/* The binary form of a trace. Every number here is part of the stored format. */
#include "trace/binary.h"

#include "base/bits.h"
#include "base/die.h"

#include <heapproof/misuse.h>

#include <endian.h>
#include <string.h>

struct record {
    uint8_t code;
    uint8_t name;
    uint8_t pick;
    uint8_t seed;
    uint16_t count;  /* less one */
    uint16_t spread; /* 12 bits of mantissa below 4 bits of exponent */
    uint64_t size;
    uint64_t arg;
};
_Static_assert(sizeof(struct record) == HP_OP_BYTES, "a record has no padding");

enum {
    MANTISSA_BITS = 12,
    MAX_STRIDE = 16, /* of `every`, which passes over the blocks that it leaves */
    SWITCH_WORK = 64,
    MAPPING_WORK = 128,
    GIANT_WORK = 2048,
    MAPPED_FROM = 1 << 17,
    FILLED_UP_TO = 1 << 12,
    BYTES_PER_WORK = 128, /* of pages that are touched for the first time */
    WARM_BYTES_PER_WORK = 2048,
    MAPPED_BYTES_PER_WORK = 1 << 13,
    TOUCHED_BYTES_PER_WORK = 1 << 9,
    INPUT_BYTES = 1 << 28,
    GIANT_BYTES = INPUT_BYTES / 32,
};

static struct hp_op decode(const struct record *record)
{
    /* Only the engine starts a soak, since it alone knows how much time there is for one. */
    const bool known = record->code < HP_OP_CODES && record->code != HP_OP_SOAK;
    struct hp_op op = {.code = known ? record->code : HP_OP_NONE, .count = 1};
    const enum hp_role role = hp_op_role(&op);
    const uint64_t size = le64toh(record->size);
    if (hp_op_kinds[op.code].arg != HP_ARG_NONE)
        op.arg = le64toh(record->arg);
    if (op.code == HP_OP_ALLOC && !hp_is_power_of_two(op.arg))
        op.arg = 0;
    if (role != HP_ROLE_NONE) {
        op.name = op.from = record->name;
        op.count = le16toh(record->count) + 1U;
        op.pick = role == HP_ROLE_MAKES ? HP_PICK_ALL : record->pick % HP_PICKS;
    }
    if (hp_op_has_size(&op)) {
        const uint32_t spread = le16toh(record->spread);
        const uint64_t wide = spread % HP_BIT(MANTISSA_BITS) << (spread >> MANTISSA_BITS);
        op.size = size;
        op.spread = (uint32_t)HP_MIN(wide, UINT64_MAX - size);
    }
    /* A resize or an offer of a whole group would have no bound on its work. */
    if ((role == HP_ROLE_RESIZES || role == HP_ROLE_MARKS) &&
        (op.pick == HP_PICK_ALL || op.pick == HP_PICK_EVERY))
        op.pick = HP_PICK_NEWEST;
    if (role == HP_ROLE_ENDS && op.pick == HP_PICK_ALL)
        op.count = 1;
    if (op.pick == HP_PICK_EVERY)
        op.count = HP_MIN(op.count, MAX_STRIDE);
    if (op.spread || op.pick == HP_PICK_RANDOM)
        op.seed = record->seed;
    if (op.code == HP_OP_REFUSE)
        op.size = size;
    if (op.code == HP_OP_REPEAT)
        op.size = HP_MAX(size, 1);
    if (op.code == HP_OP_THREAD || op.code == HP_OP_EXIT)
        op.size = size % HP_THREADS;
    if (op.code == HP_OP_MISUSE) {
        op.size = size % 256; /* kinds that are not assigned yet do nothing */
        op.pick = HP_PICK_NEWEST;
        op.count = 1;
        op.seed = 0;
    }
    return op.code == HP_OP_MISUSE && op.size >= HP_MISUSE_KINDS ? (struct hp_op){.count = 1} : op;
}

void hp_binary_decode(struct hp_trace *trace, const uint8_t *bytes, size_t size)
{
    trace->length = 0;
    for (size_t i = 0; i < HP_MIN(size / HP_OP_BYTES, HP_INPUT_WORK); i++) {
        struct record record;
        memcpy(&record, bytes + i * HP_OP_BYTES, sizeof record);
        const struct hp_op op = decode(&record);
        if (op.code != HP_OP_NONE)
            hp_trace_push(trace, op);
    }
    hp_trace_fit(trace, HP_INPUT_WORK);
}

size_t hp_binary_encode(const struct hp_trace *trace, uint8_t *bytes, size_t room)
{
    const size_t count = HP_MIN(trace->length, room / HP_OP_BYTES);
    for (size_t i = 0; i < count; i++) {
        const struct hp_op *op = &trace->ops[i];
        const uint32_t spread = HP_MIN(op->spread, (uint32_t)HP_GIANT);
        const unsigned exponent = HP_MAX(hp_log2(spread) + 1, MANTISSA_BITS) - MANTISSA_BITS;
        const struct record record = {
            .code = op->code,
            .name = (uint8_t)op->from,
            .pick = op->pick,
            .seed = op->seed,
            .count = htole16((uint16_t)HP_MIN(op->count - 1, UINT16_MAX)),
            .spread = htole16((uint16_t)(exponent << MANTISSA_BITS | spread >> exponent)),
            .size = htole64(op->size),
            .arg = htole64(op->arg),
        };
        memcpy(bytes + i * HP_OP_BYTES, &record, sizeof record);
    }
    return count * HP_OP_BYTES;
}

uint64_t hp_op_reach(const struct hp_op *op)
{
    const enum hp_arg arg = hp_op_kinds[op->code].arg;
    uint64_t bytes = op->size + op->spread;
    if (!hp_op_has_size(op) ||
        (arg == HP_ARG_FACTOR && __builtin_mul_overflow(bytes, op->arg, &bytes)) ||
        (arg == HP_ARG_ALIGNMENT && __builtin_add_overflow(bytes, op->arg, &bytes)))
        return 0;
    return bytes < HP_UNMAPPABLE ? bytes : 0;
}

uint64_t hp_op_work(const struct hp_op *op)
{
    if (op->code == HP_OP_THREAD || op->code == HP_OP_EXIT || op->code == HP_OP_TRIM ||
        op->code == HP_OP_RESTART || op->code == HP_OP_FREE_ALL || op->code == HP_OP_MISUSE)
        return SWITCH_WORK;
    const uint64_t bytes = hp_op_reach(op);
    const bool touches = op->code == HP_OP_CALLOC || hp_op_role(op) == HP_ROLE_RESIZES;
    return 1 + HP_MIN(bytes, FILLED_UP_TO) / BYTES_PER_WORK +
           (bytes > MAPPED_FROM ? MAPPING_WORK : 0) +
           (bytes < HP_GIANT ? bytes / (touches ? TOUCHED_BYTES_PER_WORK : MAPPED_BYTES_PER_WORK)
                             : GIANT_WORK);
}

struct allowance {
    uint64_t work;
    uint64_t bytes;
};

static uint64_t times_within(struct allowance left, struct allowance each, uint64_t wanted)
{
    wanted = HP_MIN(wanted, left.work / HP_MAX(each.work, 1));
    return each.bytes ? HP_MIN(wanted, left.bytes / each.bytes) : wanted;
}

static void spend(struct allowance *left, struct allowance each, uint64_t times)
{
    left->work -= each.work * times;
    left->bytes -= each.bytes * times;
}

static struct allowance cost_of(const struct hp_op *op)
{
    const uint64_t bytes = hp_op_reach(op);
    return (struct allowance){hp_op_work(op), bytes < HP_GIANT ? bytes : GIANT_BYTES};
}

/* Lowers the count to what is left, the first call being paid for. Frees are paid for by the
 * operations that made the blocks. */
static void fit_count(struct hp_op *op, struct allowance *left)
{
    if (hp_op_role(op) == HP_ROLE_ENDS || op->count == 1)
        return;
    op->count = 1 + (uint32_t)times_within(*left, cost_of(op), op->count - 1);
    spend(left, cost_of(op), op->count - 1);
}

/* Whether the body frees as many blocks as it makes, so that later rounds find warm memory. */
static bool is_steady(const struct hp_op *ops, size_t count)
{
    int64_t gained[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct hp_op *op = &ops[i];
        if (hp_op_role(op) == HP_ROLE_MAKES)
            gained[op->name & UINT8_MAX] += op->count;
        else if (hp_op_role(op) == HP_ROLE_ENDS && op->pick != HP_PICK_EVERY)
            gained[op->name & UINT8_MAX] -= op->pick == HP_PICK_ALL ? HP_INPUT_WORK : op->count;
    }
    bool steady = true;
    for (size_t i = 0; i < count; i++)
        steady &= gained[ops[i].name & UINT8_MAX] <= 0;
    return steady;
}

/* The cost of one more round of a body that has been fitted. */
static struct allowance round_cost(const struct hp_op *ops, size_t count)
{
    const bool steady = is_steady(ops, count);
    struct allowance round = {0, 0};
    int unpaired = 0;
    for (size_t i = 0; i < count; i++) {
        const struct hp_op *op = &ops[i];
        const uint64_t times = hp_op_role(op) == HP_ROLE_ENDS ? 1 : op->count;
        struct allowance each = cost_of(op);
        if (steady && hp_op_role(op) == HP_ROLE_MAKES && each.bytes <= MAPPED_FROM) {
            each.work =
                1 + (op->code == HP_OP_CALLOC ? each.bytes : HP_MIN(each.bytes, FILLED_UP_TO)) /
                        WARM_BYTES_PER_WORK;
            each.bytes = 0;
        }
        /* One free for each operation that makes blocks is paid for with them. */
        const bool paid =
            op->code == HP_OP_REPEAT || (hp_op_role(op) == HP_ROLE_ENDS && unpaired > 0);
        unpaired += (hp_op_role(op) == HP_ROLE_MAKES) - (paid && op->code != HP_OP_REPEAT);
        round.work += paid ? 0 : times * each.work;
        round.bytes += times * each.bytes;
    }
    return round;
}

uint64_t hp_round_work(const struct hp_op *ops, size_t count)
{
    return round_cost(ops, count).work;
}

uint64_t hp_trace_fit(struct hp_trace *trace, uint64_t bulk_work)
{
    struct allowance left = {HP_INPUT_WORK, INPUT_BYTES};
    size_t kept = 0;
    for (; kept < trace->length && times_within(left, cost_of(&trace->ops[kept]), 1); kept++)
        spend(&left, cost_of(&trace->ops[kept]), 1);
    trace->length = kept;
    const uint64_t single_work = HP_INPUT_WORK - left.work;
    left.work = bulk_work = HP_MIN(left.work, bulk_work);
    for (size_t i = 0; i < trace->length;) {
        struct hp_op *first = &trace->ops[i];
        const bool repeats = first->code == HP_OP_REPEAT;
        const size_t end = repeats ? hp_repeat_end(trace->ops, trace->length, i) : i + 1;
        const size_t length = end - i;
        for (; i < end; i++)
            fit_count(&trace->ops[i], &left);
        if (repeats) {
            const struct allowance round = round_cost(first, length);
            first->size = 1 + times_within(left, round, HP_MAX(first->size, 1) - 1);
            spend(&left, round, first->size - 1);
        }
    }
    return single_work + bulk_work - left.work;
}
