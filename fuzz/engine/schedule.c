/* Shares the fuzzer's time between fresh heaps, long-lived ones and soaks. */
#include "engine/schedule.h"

#include "engine/process.h"
#include "trace/binary.h"

enum {
    FORK_EFFORT = 8192,
    CHECK_MEMORY_EVERY = 1 << 16, /* of effort */
    SOAK_SHARE = 6,               /* one part in this many, until one shows growth */
    SOAK_SHARE_IN_PROCESS = 16,
    SOAK_WORK = 1 << 11,
    LEAST_PATIENCE = 1 << 14,
    MOST_PATIENCE = 1 << 22,
    FIRST_BUDGET = 1 << 24,
    MOST_BUDGET = 1 << 27,
};

/* The effort after which a heap is given up. Each gets the same share of the time. */
static const uint64_t lifespans[HP_LIFESPANS] = {0, 1 << 16, 1 << 19, 1 << 22, 1 << 25};

static void choose_lifespan(struct hp_schedule *schedule, uint64_t effort)
{
    size_t best = 0;
    for (size_t i = 1; i < HP_LIFESPANS; i++)
        if (schedule->spent[i] + lifespans[i] < schedule->spent[best] + lifespans[best])
            best = i;
    schedule->lifespan = best;
    schedule->born = effort;
    schedule->spent[best] += FORK_EFFORT;
}

static void run_on_worker(struct hp_schedule *schedule, struct hp_engine *engine,
                          const struct hp_trace *trace)
{
    const struct hp_board *board = engine->board;
    if (engine->client.has_worker && board->length + trace->length > HP_MAX_OPS / 2)
        hp_engine_run(engine, &(struct hp_trace){0}, true);
    const uint64_t effort = board->effort;
    if (!engine->client.has_worker)
        choose_lifespan(schedule, effort);
    hp_engine_run(engine, trace, effort - schedule->born >= lifespans[schedule->lifespan]);
    schedule->spent[schedule->lifespan] += board->effort - effort;
    /* What an old heap has cached must not be taken for one input eating memory. */
    if (engine->client.has_worker &&
        board->effort / CHECK_MEMORY_EVERY != effort / CHECK_MEMORY_EVERY &&
        hp_process_vitals(board->runner).resident > board->settings.memory_limit / 4)
        hp_engine_run(engine, &(struct hp_trace){0}, true);
}

static bool soakable(const struct hp_op *op)
{
    const uint64_t factor = hp_op_kinds[op->code].arg == HP_ARG_FACTOR ? op->arg : 1;
    const uint64_t alignment = hp_op_kinds[op->code].arg == HP_ARG_ALIGNMENT ? op->arg : 0;
    const double reach = ((double)op->size + op->spread) * (double)factor + (double)alignment;
    /* An impossible size is welcome, since a failure may leak. A giant is mostly address space. */
    return op->code != HP_OP_RESTART && op->code != HP_OP_MISUSE && op->code != HP_OP_SOAK &&
           !(hp_op_has_size(op) && reach > (double)HP_SANE_SIZE && reach < (double)HP_BIT(57));
}

/* A short stretch leaks faster for its cost than the whole input, if it leaks at all. */
static void choose_soak(struct hp_schedule *schedule, const struct hp_trace *trace)
{
    struct hp_trace *soak = &schedule->soak;
    size_t begin = 0;
    size_t end = HP_MIN(trace->length, HP_INPUT_OPS);
    if (hp_one_in(&schedule->random, 2)) {
        begin = hp_below(&schedule->random, end);
        end = hp_min(end, begin + 2 + hp_below(&schedule->random, 6));
    }
    soak->length = 0;
    for (size_t i = begin; i < end; i++)
        if (soakable(&trace->ops[i]))
            hp_trace_push(soak, trace->ops[i]);
    uint64_t work = SOAK_WORK;
    while (work < HP_INPUT_WORK / 8 && hp_one_in(&schedule->random, 3))
        work *= 2;
    hp_trace_fit(soak, work);
    hp_trace_splice(soak, 0, 0, &(struct hp_op){.code = HP_OP_SOAK, .count = 1}, 1);
}

static void soak(struct hp_schedule *schedule, struct hp_engine *engine,
                 const struct hp_trace *trace)
{
    struct hp_board *board = engine->board;
    const uint64_t effort = board->effort;
    choose_soak(schedule, trace);
    board->soak.patience = LEAST_PATIENCE;
    while (board->soak.patience < HP_MIN(MOST_PATIENCE, effort / 8) &&
           hp_one_in(&schedule->random, 5))
        board->soak.patience *= 4;
    board->soak.budget = HP_MIN(FIRST_BUDGET + 4 * (effort - schedule->soaked), MOST_BUDGET);
    hp_engine_run(engine, &schedule->soak, true);
    schedule->soaked += board->effort - effort + (board->description.in_process ? 0 : FORK_EFFORT);
}

void hp_schedule_run(struct hp_schedule *schedule, struct hp_engine *engine,
                     const struct hp_trace *trace)
{
    const struct hp_board *board = engine->board;
    const bool in_process = board->description.in_process;
    /* A soak needs a new heap, where no earlier slack hides a leak. */
    if (!engine->client.has_worker && trace->length &&
        (board->description.properties & ~board->verdict.ignored & HP_BIT(HP_BOUNDED_GROWTH)) &&
        schedule->soaked < board->effort / (in_process ? SOAK_SHARE_IN_PROCESS : SOAK_SHARE))
        soak(schedule, engine, trace);
    if (in_process)
        hp_engine_run(engine, trace, true);
    else
        run_on_worker(schedule, engine, trace);
}
