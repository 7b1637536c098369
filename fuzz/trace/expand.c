/* Expands operations into steps. It runs beside the allocator under test, so it never calls malloc. */
#include "trace/expand.h"

#include "base/bits.h"
#include "base/die.h"

#include <sys/mman.h>

enum {
    BATCH = 128,
    QUIET_ROUNDS = 1 << 19, /* the sink hears of a loop this often, even one that makes no step */
    RING_CELLS = HP_MAX_OPS + 4 * HP_MAX_LIVE,
};

/* The blocks under one name, oldest first, in a ring whose capacity is 0 or a power of two. */
struct group {
    uint32_t ring;
    uint32_t capacity;
    uint32_t oldest;
    uint32_t count;
};

struct hp_expander {
    hp_step_sink *sink;
    void *context;
    bool overflowed;
    uint32_t pending;
    uint32_t names;   /* groups in use */
    uint32_t cells;   /* ring cells in use */
    uint32_t blocks;  /* numbers ever given out */
    uint32_t retired; /* numbers on `spare` */
    struct hp_step batch[BATCH];
    uint32_t spare[HP_MAX_LIVE];
    bool is_spare[HP_MAX_LIVE]; /* only during `free all` */
    struct group groups[HP_MAX_OPS];
    uint32_t rings[RING_CELLS];
};

struct hp_expander *hp_expander_new(hp_step_sink *sink, void *context)
{
    struct hp_expander *expander = hp_map(sizeof *expander);
    expander->sink = sink;
    expander->context = context;
    return expander;
}

void hp_expander_delete(struct hp_expander *expander)
{
    munmap(expander, sizeof *expander);
}

static void flush(struct hp_expander *expander)
{
    expander->sink(expander->context, expander->batch, expander->pending);
    expander->pending = 0;
}

static inline void emit(struct hp_expander *expander, struct hp_step step)
{
    expander->batch[expander->pending++] = step;
    if (expander->pending == BATCH)
        flush(expander);
}

/* The last step that the sink sees says where. */
static void overflow(struct hp_expander *expander, uint32_t index)
{
    expander->overflowed = true;
    emit(expander, (struct hp_step){.code = HP_OP_END, .op = index});
    flush(expander);
}

static inline uint32_t *member(struct hp_expander *expander, const struct group *group,
                               uint32_t index)
{
    return &expander->rings[group->ring + ((group->oldest + index) & (group->capacity - 1))];
}

static bool widen(struct hp_expander *expander, struct group *group)
{
    const uint32_t capacity = group->capacity ? 2 * group->capacity : 1;
    if (capacity > RING_CELLS - expander->cells)
        return false;
    for (uint32_t i = 0; i < group->count; i++)
        expander->rings[expander->cells + i] = *member(expander, group, i);
    *group = (struct group){expander->cells, capacity, 0, group->count};
    expander->cells += capacity;
    return true;
}

static inline void join(struct hp_expander *expander, uint32_t name, uint32_t block)
{
    struct group *group = &expander->groups[name];
    if (group->count == group->capacity) {
        expander->names = HP_MAX(expander->names, name + 1);
        if (!widen(expander, group)) {
            expander->overflowed = true;
            return;
        }
    }
    *member(expander, group, group->count++) = block;
}

/* `draw` is fixed by the operation's seed, the round and the block's place in the operation, so
 * removing one operation changes no other's sizes. */
static inline void emit_sized(struct hp_expander *expander, const struct hp_op *op,
                              struct hp_step step, uint64_t draw)
{
    step.size += hp_scale(hp_mix(draw), (uint64_t)op->spread + 1);
    emit(expander, step);
}

static void make(struct hp_expander *expander, const struct hp_op *op, struct hp_step step,
                 uint64_t draw)
{
    for (uint32_t i = 0; i < op->count && !expander->overflowed; i++) {
        step.block = expander->retired ? expander->spare[--expander->retired] : expander->blocks++;
        if (step.block == HP_MAX_LIVE) {
            overflow(expander, step.op);
            return;
        }
        join(expander, op->name, step.block);
        emit_sized(expander, op, step, draw + i);
    }
}

static inline uint32_t take_oldest(struct hp_expander *expander, struct group *group)
{
    const uint32_t block = *member(expander, group, 0);
    group->oldest++;
    group->count--;
    return block;
}

static inline void end_block(struct hp_expander *expander, struct hp_step step, uint32_t block)
{
    step.block = block;
    expander->spare[expander->retired++] = block;
    emit(expander, step);
}

static inline uint32_t random_index(uint64_t draw, uint32_t count)
{
    return (uint32_t)hp_scale(hp_mix(~draw), count);
}

static void end_every(struct hp_expander *expander, const struct hp_op *op, struct hp_step step)
{
    struct group *group = &expander->groups[op->from];
    uint32_t kept = 0;
    for (uint32_t i = 0, next = 0; i < group->count; i++) {
        const uint32_t block = *member(expander, group, i);
        if (i == next) {
            end_block(expander, step, block);
            next += op->count;
        } else {
            *member(expander, group, kept++) = block;
        }
    }
    group->count = kept;
}

static void end(struct hp_expander *expander, const struct hp_op *op, struct hp_step step,
                uint64_t draw)
{
    struct group *group = &expander->groups[op->from];
    const uint32_t count = op->pick == HP_PICK_ALL ? group->count : HP_MIN(op->count, group->count);
    for (uint32_t i = 0; i < count; i++) {
        if (op->pick == HP_PICK_ALL || op->pick == HP_PICK_OLDEST) {
            end_block(expander, step, take_oldest(expander, group));
            continue;
        }
        const uint32_t last = --group->count;
        const uint32_t index = op->pick == HP_PICK_RANDOM ? random_index(draw + i, last + 1) : last;
        uint32_t *chosen = member(expander, group, index);
        end_block(expander, step, *chosen);
        *chosen = *member(expander, group, last);
    }
}

static void visit(struct hp_expander *expander, const struct hp_op *op, struct hp_step step,
                  uint64_t draw)
{
    struct group *group = &expander->groups[op->from];
    const uint32_t stride = op->pick == HP_PICK_EVERY ? op->count : 1;
    const bool whole = op->pick == HP_PICK_ALL || op->pick == HP_PICK_EVERY;
    const uint32_t count = whole ? group->count : HP_MIN(op->count, group->count);
    for (uint32_t i = 0; i < count; i += stride) {
        uint32_t index = op->pick == HP_PICK_NEWEST ? group->count - 1 - i : i;
        if (op->pick == HP_PICK_RANDOM)
            index = random_index(draw + i, group->count);
        step.block = *member(expander, group, index);
        emit_sized(expander, op, step, draw + i);
    }
    while (op->name != op->from && group->count)
        join(expander, op->name, take_oldest(expander, group));
}

static void forget_all(struct hp_expander *expander)
{
    for (uint32_t name = 0; name < expander->names; name++)
        expander->groups[name] = (struct group){0};
    expander->names = expander->cells = expander->blocks = expander->retired = 0;
}

/* In order of number, so that the order does not change when names do. */
static void free_all(struct hp_expander *expander, uint32_t index)
{
    emit(expander, (struct hp_step){.code = HP_OP_FREE_ALL, .op = index});
    for (uint32_t i = 0; i < expander->retired; i++)
        expander->is_spare[expander->spare[i]] = true;
    for (uint32_t block = 0; block < expander->blocks; block++) {
        if (!expander->is_spare[block])
            emit(expander, (struct hp_step){.code = HP_OP_FREE, .block = block, .op = index});
        expander->is_spare[block] = false;
    }
    forget_all(expander);
}

static void expand_one(struct hp_expander *expander, const struct hp_op *ops, size_t index,
                       uint64_t round)
{
    const struct hp_op *op = &ops[index];
    const struct hp_step step = {op->code, 0, (uint32_t)index, op->size, op->arg};
    const uint64_t draw = (uint64_t)op->seed << 56 | round << 24;
    const enum hp_role role = hp_op_role(op);
    if (role == HP_ROLE_MAKES)
        make(expander, op, step, draw);
    else if (role == HP_ROLE_ENDS && op->pick == HP_PICK_EVERY)
        end_every(expander, op, step);
    else if (role == HP_ROLE_ENDS)
        end(expander, op, step, draw);
    else if (role != HP_ROLE_NONE)
        visit(expander, op, step, draw);
    else if (op->code == HP_OP_FREE_ALL)
        free_all(expander, step.op);
    else if (op->code != HP_OP_NONE && op->code != HP_OP_END)
        emit(expander, step);
    if (op->code == HP_OP_RESTART)
        forget_all(expander);
}

bool hp_expand(struct hp_expander *expander, const struct hp_op *ops, size_t begin, size_t end)
{
    for (size_t i = begin; i < end && !expander->overflowed;) {
        if (ops[i].code != HP_OP_REPEAT) {
            expand_one(expander, ops, i++, 0);
            continue;
        }
        const size_t body_end = hp_repeat_end(ops, end, i);
        for (uint64_t round = 0; round < ops[i].size && !expander->overflowed; round++) {
            for (size_t k = i + 1; k < body_end; k++)
                expand_one(expander, ops, k, round);
            if ((round + 1) % QUIET_ROUNDS == 0)
                flush(expander);
        }
        i = body_end;
    }
    if (expander->overflowed)
        return false;
    free_all(expander, (uint32_t)end);
    flush(expander);
    return true;
}

bool hp_expand_trace(const struct hp_trace *trace, hp_step_sink *sink, void *context)
{
    struct hp_expander *expander = hp_expander_new(sink, context);
    const bool fits = hp_expand(expander, trace->ops, 0, trace->length);
    hp_expander_delete(expander);
    return fits;
}
