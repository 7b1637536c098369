/* Makes, inspects and ends a heap, and is its out-of-memory handler. */
#include "engine/executor.h"

enum {
    STATE_ALIGNMENT = 64,
    BUFFER_ALIGNMENT = 16,
    CALLS_PER_EXTENT = 16, /* that pay for walking it */
    WALK_OVERHEAD = 32,    /* in extents */
    FIRST_NEEDFUL_WALKS = 8,
    FIRST_FILL = 64 << 10,
    FIRST_FILL_OF_A_PROCESS = 1 << 20,
};

static bool relieve(void *context, size_t size)
{
    (void)size;
    struct hp_executor *executor = context;
    while (executor->offers_taken != executor->offers_made) {
        const uint32_t place = executor->offers_taken++ % HP_MAX_OFFERS;
        struct hp_block *block = &executor->model.blocks[executor->offers[place].block];
        if (block->start && block->key == executor->offers[place].key) {
            hp_executor_free(executor, block, false);
            executor->call.fetches_at_relief = executor->model.upstream.fetches;
            executor->call.handler_gave_up = false;
            return true;
        }
    }
    executor->call.handler_gave_up = true;
    return false;
}

static void check_returned(struct hp_executor *executor, const char *when)
{
    const struct hp_upstream *upstream = &executor->model.upstream;
    const struct hp_grant *grant = hp_upstream_unreturned(upstream);
    if (!grant)
        return;
    hp_verdict_exhibit(upstream->verdict, "not returned", HP_NO_OP, (uintptr_t)grant->start,
                       grant->size);
    HP_FLAG(upstream->verdict, HP_NOTHING_LOST,
            "%s, %zu of the upstream's blocks and reservations had not been given back", when,
            upstream->open_grants);
}

static bool init(struct hp_executor *executor)
{
    const struct hp_target *target = &executor->target;
    struct hp_model *model = &executor->model;
    struct hp_upstream *upstream = &model->upstream;
    executor->heap = hp_upstream_lend(upstream, target->heap_size, STATE_ALIGNMENT);
    executor->host = (struct hp_host){
        .upstream = hp_upstream_allocator(upstream),
        .pages = hp_upstream_pages(upstream),
        .oom = {executor, relieve},
        .misuse = {executor, hp_executor_hear_misuse},
        .buffer = hp_upstream_lend(upstream, target->buffer_size, BUFFER_ALIGNMENT),
        .variant = executor->host.variant,
    };
    const uint64_t refused = model->refusal.refused;
    model->verdict->hook = HP_HOOK_INIT;
    const bool made = target->init(executor->heap, &executor->host);
    model->verdict->hook = HP_HOOK_NONE;
    if (made)
        return true;
    if (model->refusal.refused == refused)
        HP_FAIL(model->verdict, HP_NO_NEEDLESS_FAILURE,
                "the adapter's `init` returned false, though nothing was refused");
    check_returned(executor, "after init failed");
    hp_upstream_reset(upstream);
    return false;
}

bool hp_executor_open(struct hp_executor *executor)
{
    if (executor->open)
        return true;
    executor->record = (struct hp_record){0};
    executor->feedback = (struct hp_feedback){.features = executor->feedback.features,
                                              .lessons = executor->feedback.lessons};
    executor->model.keys = 0;
    executor->model.fill.earned = executor->target.init ? FIRST_FILL : FIRST_FILL_OF_A_PROCESS;
    executor->walk.count = 0;
    executor->routine_walks.earned = 0;
    executor->needful_walks.earned =
        (int64_t)FIRST_NEEDFUL_WALKS * WALK_OVERHEAD * CALLS_PER_EXTENT;
    executor->open = !executor->target.init || init(executor);
    return executor->open;
}

void hp_executor_walk(struct hp_executor *executor)
{
    if (!executor->open || !executor->walks)
        return;
    hp_walk_judge(&executor->walk, executor->heap);
    executor->feedback.features
        ->walked[hp_scale_of(executor->walk.count)][hp_scale_of(executor->model.live_count)] = 1;
}

bool hp_executor_walk_on_credit(struct hp_executor *executor, struct hp_credit *credit)
{
    /* A walker may pass over the live blocks too, and those that were live may be free by now. */
    const size_t extents = WALK_OVERHEAD + executor->walk.count + executor->model.block_limit;
    if (!executor->walks || !hp_credit_spend(credit, extents * CALLS_PER_EXTENT))
        return false;
    hp_executor_walk(executor);
    return true;
}

static void check_idle(struct hp_executor *executor)
{
    const struct hp_target *target = &executor->target;
    struct hp_model *model = &executor->model;
    if (target->returns_idle && target->trim) {
        model->verdict->tally.calls++;
        target->trim(executor->heap);
    }
    hp_executor_walk(executor);
    if (target->returns_idle && model->upstream.held > target->idle_bytes)
        HP_FLAG(model->verdict, HP_NOTHING_LOST,
                "with every block freed it still holds %zu bytes, and promises at most %zu",
                model->upstream.held, target->idle_bytes);
}

void hp_executor_abandon(struct hp_executor *executor)
{
    struct hp_model *model = &executor->model;
    for (uint32_t id = 0; model->live_count; id++)
        if (model->blocks[id].start)
            hp_model_forget(model, &model->blocks[id]);
    model->block_limit = 0;
    hp_upstream_reset(&model->upstream);
    executor->open = executor->walk_is_current = false;
}

void hp_executor_close(struct hp_executor *executor)
{
    const struct hp_target *target = &executor->target;
    struct hp_model *model = &executor->model;
    if (!executor->open)
        return;
    const bool idle = model->live_count == 0;
    if (!idle)
        hp_executor_walk(executor);
    for (uint32_t id = 0; model->live_count; id++) {
        model->verdict->beats++;
        if (!target->destroy)
            hp_executor_free(executor, &model->blocks[id], false);
        else if (model->blocks[id].start)
            hp_model_withdraw(model, executor->heap, &model->blocks[id]);
    }
    if (idle || !target->destroy)
        check_idle(executor);
    model->block_limit = 0;
    if (target->destroy) {
        model->verdict->hook = HP_HOOK_DESTROY;
        target->destroy(executor->heap);
        model->verdict->hook = HP_HOOK_NONE;
        check_returned(executor, "after destroy");
    }
    if (target->init)
        hp_executor_abandon(executor);
}
