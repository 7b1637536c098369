/* Shares the fuzzer's time between fresh heaps, long-lived ones and soaks. */
#include "engine/schedule.h"

#include "engine/process.h"

enum {
    FORK_EFFORT = 8192,
    INPUT_EFFORT = 256,
    SETTLED_AFTER = 32,   /* inputs, by when a heap seldom grows without cause */
    SOAK_SHARE = 3,       /* one part of probing to this many of other work */
    FIRST_SOAK = 1 << 20, /* most faults show sooner than any leak can */
    PROBE = 1 << 19,      /* what a soak spends beyond this is following a lead */
    SOAK_SHARE_IN_PROCESS = 16,
    SOAKS_IN_A_ROW = 8, /* to make up for the time that a long-lived heap has taken */
    LEAST_PATIENCE = 1 << 12,
    MOST_PATIENCE = 1 << 22,
    LONG_SOAK = 1 << 22,
    FIRST_BUDGET = 1 << 24,
    MOST_BUDGET = 1 << 27,
};

/* The effort after which a heap is given up. Each gets the same share of the time. */
static const uint64_t lifespans[HP_LIFESPANS] = {0, 1 << 16, 1 << 19, 1 << 22, 1 << 25};

static void choose_lifespan(struct hp_schedule *schedule, uint64_t effort)
{
    size_t best = 0;
    for (size_t i = 1; i < HP_LIFESPANS; i++)
        if (schedule->spent[i] + lifespans[i] / 4 < schedule->spent[best] + lifespans[best] / 4)
            best = i;
    schedule->lifespan = best;
    schedule->born = effort;
    schedule->inputs = schedule->most_mapped = 0;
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
    schedule->spent[schedule->lifespan] += board->effort - effort + INPUT_EFFORT;
    if (!engine->client.has_worker)
        return;
    const struct hp_vitals vitals = hp_process_vitals(board->runner);
    if (++schedule->inputs > SETTLED_AFTER && vitals.mapped > schedule->most_mapped)
        hp_hunt_suspect(&schedule->hunt, trace);
    schedule->most_mapped = HP_MAX(schedule->most_mapped, vitals.mapped);
    /* What an old heap has cached must not be taken for one input eating memory. */
    if (vitals.resident > board->settings.memory_limit / 4)
        hp_engine_run(engine, &(struct hp_trace){0}, true);
}

static void soak(struct hp_schedule *schedule, struct hp_engine *engine,
                 const struct hp_trace *trace)
{
    struct hp_board *board = engine->board;
    const uint64_t before = board->effort;
    board->soak = (struct hp_soak_limits){
        .patience = LEAST_PATIENCE,
        .budget = HP_MIN(FIRST_BUDGET + 2 * (before - schedule->soaked), MOST_BUDGET),
    };
    while (board->soak.patience < HP_MIN(MOST_PATIENCE, before / 8) &&
           hp_one_in(&schedule->random, 5))
        board->soak.patience *= 4;
    hp_engine_run(
        engine,
        hp_hunt_choose(&schedule->hunt, trace, &board->description.repertoire, &board->lessons),
        true);
    const uint64_t effort = board->effort - before;
    hp_hunt_learn(&schedule->hunt, board->soak.leak, effort > LONG_SOAK && board->soak.leak == 0);
    schedule->soaked += effort;
    schedule->probed += HP_MIN(effort, PROBE) + (board->description.in_process ? 0 : FORK_EFFORT);
}

/* A soak needs a new heap, where no earlier slack hides a leak. */
static bool soak_is_due(const struct hp_schedule *schedule, const struct hp_engine *engine)
{
    const struct hp_board *board = engine->board;
    const uint64_t share = board->description.in_process ? SOAK_SHARE_IN_PROCESS : SOAK_SHARE;
    return !engine->client.has_worker && board->effort >= FIRST_SOAK &&
           (board->description.properties & ~board->verdict.ignored & HP_BIT(HP_BOUNDED_GROWTH)) &&
           schedule->soaked <= board->effort / 3 * 2 &&
           schedule->probed < (board->effort - schedule->soaked) / share;
}

void hp_schedule_run(struct hp_schedule *schedule, struct hp_engine *engine,
                     const struct hp_trace *trace)
{
    const struct hp_board *board = engine->board;
    schedule->hunt.with_refusals = board->settings.strict || !board->description.standard;
    for (int i = 0; i < SOAKS_IN_A_ROW && trace->length && soak_is_due(schedule, engine); i++)
        soak(schedule, engine, trace);
    if (board->description.in_process)
        hp_engine_run(engine, trace, true);
    else
        run_on_worker(schedule, engine, trace);
}
