/* Runs operations round after round, freeing all in between, to see whether memory levels off:
 * bounded_growth. */
#include "engine/clock.h"
#include "engine/executor.h"
#include "engine/process.h"
#include "model/growth.h"
#include "model/poison.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum {
    FULL_PATIENCE = 1 << 23,
    FULL_BUDGET = 1 << 28,
    QUARANTINED_BLOCKS = 4096, /* as many as a cache may hold, whatever their size */
    MAPPED_ROUNDS = 16384,     /* address space is cheap, so allocators take long to reuse it */
    NANOSECONDS_PER_CALL = 10000000,
    FAULT_BATCH = 4096,
    FAULT_EFFORT = 16,
    LEAST_ROUNDS = 8,
    PERSISTENCE = 1 << 18,
    CLEAN_ROUNDS = 16,
    FAILING_ROUNDS = 64,
};

struct soak {
    struct hp_executor *executor;
    size_t begin;
    size_t end;
    uint64_t effort_before;
    uint64_t fault_batches;
    uint64_t rounds;
    uint64_t cost;           /* of a round, in effort */
    uint64_t clean_rounds;   /* from the first, in which no sane request failed */
    uint64_t failing_rounds; /* up to the latest, in each of which one did */
};

/* A heap of fixed size cannot grow: it runs out. */
static void run_round(struct soak *soak)
{
    struct hp_executor *executor = soak->executor;
    const uint64_t calls = executor->board->verdict.tally.calls;
    const uint64_t unexcused = executor->record.unexcused;
    hp_executor_expand(executor, soak->begin, soak->end);
    hp_executor_settle(executor);
    hp_clock_advance(NANOSECONDS_PER_CALL * (executor->board->verdict.tally.calls - calls));
    const bool failed = executor->record.unexcused > unexcused;
    soak->clean_rounds += !failed && soak->clean_rounds == soak->rounds;
    soak->failing_rounds = failed ? soak->failing_rounds + 1 : 0;
    soak->rounds++;
    if (soak->clean_rounds >= CLEAN_ROUNDS && soak->failing_rounds == FAILING_ROUNDS)
        HP_FAIL(executor->model.verdict, HP_BOUNDED_GROWTH,
                "memory ran out for good after %" PRIu64 " rounds that each freed all they took",
                soak->clean_rounds);
}

static struct hp_growth first_round(struct soak *soak)
{
    struct hp_executor *executor = soak->executor;
    const struct hp_board *board = executor->board;
    const uint64_t bytes = board->verdict.tally.block_bytes;
    run_round(soak);
    const uint64_t large_blocks =
        (board->verdict.tally.block_bytes - bytes) / (executor->record.largest_served + 1);
    const uint64_t rounds = QUARANTINED_BLOCKS / (large_blocks + 1);
    return (struct hp_growth){
        .floor = board->settings.growth_floor,
        /* What a host has handed out is memory, not just address space. */
        .least_rounds = {[HP_GAUGE_MAPPED] = executor->model.hosted ? rounds : MAPPED_ROUNDS,
                         [HP_GAUGE_RESIDENT] = rounds},
        /* ASan's shadow stays resident for every address that was ever used. */
        .decisive_gauges = hp_has_asan() ? HP_GAUGE_RESIDENT : HP_GAUGE_NOVEL,
    };
}

/* Turns the limits into rounds, at what a round has cost so far. A worker's page faults count too, in
 * batches large enough that the few which differ from run to run do not. */
static void reckon(struct soak *soak, struct hp_growth *growth, uint64_t page_faults)
{
    struct hp_board *board = soak->executor->board;
    const struct hp_soak_limits limits = board->soak;
    const uint64_t batches = soak->executor->target.init ? 0 : page_faults / FAULT_BATCH;
    board->effort += (batches - soak->fault_batches) * FAULT_BATCH * FAULT_EFFORT;
    soak->fault_batches = batches;
    const uint64_t cost = soak->cost = 1 + (board->effort - soak->effort_before) / soak->rounds;
    growth->patience =
        HP_MAX((limits.patience ? limits.patience : FULL_PATIENCE) / cost, LEAST_ROUNDS);
    growth->persistence = PERSISTENCE / cost;
    growth->budget = (limits.budget ? limits.budget : FULL_BUDGET) / cost;
}

void hp_executor_note_address(struct hp_executor *executor, const struct hp_block *block)
{
    /* Counted from the soak's first block, so that the same run sets the same bits anywhere. */
    if (!executor->first_address)
        executor->first_address = (uintptr_t)block->start;
    const uint64_t bit = hp_scale(hp_mix((uintptr_t)block->start - executor->first_address),
                                  64 * HP_COUNT(executor->seen_addresses));
    uint64_t *word = &executor->seen_addresses[bit / 64];
    executor->novel_bytes += *word & HP_BIT(bit % 64) ? 0 : block->usable;
    *word |= HP_BIT(bit % 64);
}

static void report(const struct soak *soak, const struct hp_growth *growth)
{
    const uint64_t grown = growth->marks[growth->count - 1].bytes[growth->gauge] -
                           growth->marks[0].bytes[growth->gauge];
    HP_FAIL(soak->executor->model.verdict, HP_BOUNDED_GROWTH,
            "%s memory grew steadily by %" PRIu64 " MiB in %" PRIu64
            " rounds that each freed all they took: %" PRIu64 " bytes a round",
            growth->gauge == HP_GAUGE_MAPPED ? "mapped" : "resident", grown >> 20, soak->rounds,
            grown / soak->rounds);
}

void hp_executor_soak(struct hp_executor *executor, size_t begin, size_t end)
{
    struct soak soak = {
        .executor = executor, .begin = begin, .end = end, .effort_before = executor->board->effort};
    executor->soaking = true;
    executor->first_address = executor->novel_bytes = 0;
    memset(executor->seen_addresses, 0, sizeof executor->seen_addresses);
    if (!executor->target.init) /* so this is a worker, which ends with the soak */
        hp_clock_take_over(hp_calls_home(&executor->target));
    /* A bonus would make the first rounds look larger. */
    executor->model.fill.bonus = executor->model.samples.bonus = 0;
    struct hp_growth growth = first_round(&soak);
    enum hp_trend trend = executor->target.keeps_freed ? HP_TREND_HARMLESS : HP_TREND_UNKNOWN;
    while (trend == HP_TREND_UNKNOWN) {
        while (soak.rounds < hp_growth_next(&growth) ||
               (soak.clean_rounds >= CLEAN_ROUNDS && soak.failing_rounds))
            run_round(&soak);
        const struct hp_vitals vitals = hp_process_vitals(getpid());
        reckon(&soak, &growth, vitals.page_faults);
        const size_t held = executor->model.upstream.held;
        trend = hp_growth_mark(&growth, (struct hp_mark){soak.rounds,
                                                         {vitals.mapped + held, vitals.resident,
                                                          executor->novel_bytes}});
        if (trend == HP_TREND_UNKNOWN &&
            vitals.resident > executor->board->settings.memory_limit / 2) {
            trend = HP_TREND_HARMLESS;
            growth.steady_rate = 0; /* too fast to be judged, so no lead either */
        }
    }
    if (trend == HP_TREND_LEAKING)
        report(&soak, &growth);
    executor->board->soak.leak = growth.steady_rate / (double)soak.cost;
    executor->soaking = false;
}
