/* Runs steps, each on its thread, and ends every run the same way. */
#include "engine/executor.h"

#include <unistd.h>

enum {
    SWITCH_EFFORT = 64,
    THREAD_EFFORT = 256,
    FIRST_SAMPLES = 16 * HP_SAMPLES_COST,
    FILL_BONUS = 64 << 20,
    WALK_BONUS = 1 << 22,
    BYTES_PER_BLOCK = 256, /* of bookkeeping, the model's and the allocator's */
};

static void offer(struct hp_executor *executor, uint32_t id)
{
    if (executor->offers_made - executor->offers_taken == HP_MAX_OFFERS)
        executor->offers_taken++;
    const uint32_t place = executor->offers_made++ % HP_MAX_OFFERS;
    executor->offers[place].block = id;
    executor->offers[place].key = executor->model.blocks[id].key;
}

static void trim(struct hp_executor *executor)
{
    if (!executor->target.trim || !hp_executor_open(executor))
        return;
    executor->board->verdict.tally.calls++;
    executor->target.trim(executor->heap);
}

static inline void run_step(struct hp_executor *executor, const struct hp_step *step)
{
    struct hp_block *block = &executor->model.blocks[step->block];
    executor->board->verdict.op = step->op;
    executor->board->verdict.code = step->code;
    if (step->code == HP_OP_FREE || step->code == HP_OP_FREE_SIZED) {
        hp_executor_free(executor, block, step->code == HP_OP_FREE_SIZED);
    } else if (step->code < HP_OP_FREE_SIZED && step->code != HP_OP_REFUSE) {
        hp_executor_request(executor, step);
    } else if (step->code == HP_OP_REFUSE) {
        executor->model.refusal.count = step->size;
        executor->model.refusal.after = step->arg;
    } else if (step->code == HP_OP_FREE_NULL) {
        hp_executor_free_null(executor);
    } else if (step->code == HP_OP_TRIM) {
        trim(executor);
    } else if (step->code == HP_OP_OFFER) {
        offer(executor, step->block);
    } else if (step->code == HP_OP_MISUSE) {
        hp_executor_misuse(executor, step);
    } else if (step->code == HP_OP_FREE_ALL && step->op == executor->board->length &&
               !executor->soaking) {
        hp_executor_walk(executor);
    }
}

struct stint {
    struct hp_executor *executor;
    const struct hp_step *steps;
    size_t count;
};

static void run_stint(void *context)
{
    const struct stint *stint = context;
    struct hp_executor *executor = stint->executor;
    struct hp_credit *routine = &executor->routine_walks;
    for (size_t i = 0; i < stint->count; i++) {
        run_step(executor, &stint->steps[i]);
        /* A replay walks after every step for as long as it can, to find the first broken one. */
        executor->walk_is_current = false;
        if (routine->bonus > 0) {
            struct hp_credit bonus = {0, routine->bonus};
            executor->walk_is_current = hp_executor_walk_on_credit(executor, &bonus);
            routine->bonus = executor->walk_is_current ? bonus.bonus : 0;
        }
    }
    executor->board->effort += stint->count;
    executor->board->verdict.beats++;
    executor->needful_walks.earned += (int64_t)stint->count;
    routine->earned += (int64_t)stint->count;
    hp_executor_walk_on_credit(executor, routine);
}

static void run_chronicled_stint(void *context)
{
    const struct stint *stint = context;
    for (size_t i = 0; i < stint->count; i++) {
        hp_chronicle_before(stint->executor, &stint->steps[i]);
        run_stint(&(struct stint){stint->executor, &stint->steps[i], 1});
        hp_chronicle_after(stint->executor);
    }
}

static void exit_thread(struct hp_executor *executor, size_t thread)
{
    executor->board->effort += executor->threads[thread].alive ? THREAD_EFFORT : 0;
    hp_thread_exit(&executor->threads[thread]);
    if (executor->thread == thread)
        executor->thread = 0;
}

void hp_executor_settle(struct hp_executor *executor)
{
    executor->model.refusal.count = 0;
    executor->offers_taken = executor->offers_made;
    for (size_t thread = 1; thread < HP_THREADS; thread++)
        exit_thread(executor, thread);
}

static void restart(struct hp_executor *executor, uint64_t variant)
{
    hp_executor_settle(executor);
    hp_executor_close(executor);
    executor->host.variant = (unsigned)(variant % HP_MAX(executor->target.variants, 1));
}

static bool steers(const struct hp_step *step)
{
    return step->code >= HP_OP_THREAD && step->code <= HP_OP_RESTART;
}

static void steer(struct hp_executor *executor, const struct hp_step *step)
{
    executor->board->verdict.op = step->op;
    executor->board->verdict.code = step->code;
    if (step->code == HP_OP_RESTART)
        restart(executor, step->arg);
    else if (step->code == HP_OP_EXIT)
        exit_thread(executor, step->size);
    else if (executor->target.thread_safe)
        executor->thread = (uint8_t)step->size;
}

/* A heap may take twice what is live, and the process holds the trace as well. */
static void note_due(const struct hp_executor *executor)
{
    const struct hp_model *model = &executor->model;
    struct hp_board *board = executor->board;
    const uint64_t due = 2 * (model->live_bytes - model->giant_bytes) +
                         (uint64_t)BYTES_PER_BLOCK * model->live_count +
                         2 * board->length * sizeof *board->ops;
    board->due = HP_MAX(board->due, due);
}

static void run_steps(void *context, const struct hp_step *steps, size_t count)
{
    struct hp_executor *executor = context;
    void (*const run)(void *) = executor->model.history ? run_chronicled_stint : run_stint;
    if (executor->board->stop) {
        executor->board->running = false;
        _exit(HP_EXIT_CLEAN);
    }
    executor->board->verdict.beats++;
    note_due(executor);
    for (const struct hp_step *end = steps + count; steps < end;) {
        struct stint stint = {executor, steps, 0};
        while (steps < end && !steers(steps))
            steps++;
        stint.count = (size_t)(steps - stint.steps);
        if (stint.count && executor->thread) {
            executor->board->effort += SWITCH_EFFORT;
            hp_thread_run(&executor->threads[executor->thread], run, &stint);
        } else if (stint.count) {
            run(&stint);
        }
        if (steps < end && executor->model.history)
            hp_chronicle_before(executor, steps);
        if (steps < end)
            steer(executor, steps++);
    }
}

void hp_executor_init(struct hp_executor *executor, const struct hp_target *target,
                      struct hp_board *board)
{
    executor->target = *target;
    board->verdict.hook = HP_HOOK_SETUP;
    const char *trouble = target->setup ? target->setup(&executor->target) : NULL;
    if (trouble)
        hp_die("%s", trouble);
    board->verdict.hook = HP_HOOK_NONE;
    executor->board = board;
    executor->offered = hp_calls_offered(&executor->target);
    executor->walks = executor->target.walk || executor->target.check;
    executor->expander = hp_expander_new(run_steps, executor);
    executor->feedback.features = (struct hp_features *)board->features;
    executor->feedback.lessons = &board->lessons;
    hp_model_init(&executor->model, &executor->target, &board->verdict);
    executor->model.strict = board->settings.strict;
    hp_walk_init(&executor->walk, &executor->model);
    hp_executor_describe(executor);
}

void hp_executor_expand(struct hp_executor *executor, size_t begin, size_t end)
{
    if (!hp_expand(executor->expander, executor->board->ops, begin, end))
        hp_die("the trace passes the limit of %d live blocks", HP_MAX_LIVE);
}

static void run_once(struct hp_executor *executor, bool thorough)
{
    struct hp_board *board = executor->board;
    executor->in_doubt = executor->walk_is_current = false;
    executor->model.history = hp_history_start(&board->history);
    executor->model.samples = (struct hp_credit){FIRST_SAMPLES, thorough ? INT64_MAX : 0};
    executor->model.fill.bonus = thorough ? FILL_BONUS : 0;
    executor->routine_walks.bonus = thorough && executor->walks ? WALK_BONUS : 0;
    executor->needful_walks.bonus = thorough ? 4 * WALK_BONUS : 0;
    executor->feedback.features->any = 1;
    board->verdict.op = (uint32_t)board->begin;
    board->verdict.blame = HP_NO_CRASH;
    board->verdict.hook = HP_HOOK_NONE;
    board->running = true;

    size_t soak = board->begin;
    while (soak < board->length && board->ops[soak].code != HP_OP_SOAK)
        soak++;
    hp_executor_expand(executor, board->begin, soak);
    if (soak < board->length)
        hp_executor_soak(executor, soak + 1, board->length);
    board->verdict.op = (uint32_t)board->length;
    board->verdict.code = HP_OP_RESTART;
    restart(executor, 0);
    board->running = false;
}
void hp_executor_run(struct hp_executor *executor)
{
    const bool thorough = executor->board->settings.thorough;
    run_once(executor, thorough);
    if (executor->in_doubt && !thorough)
        run_once(executor, true);
}
