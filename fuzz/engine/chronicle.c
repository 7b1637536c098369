/* The executor's part in a history: it counts the moments, and now and then notes what is free. */
#include "engine/executor.h"
#include "engine/process.h"

#include <unistd.h>

enum {
    WALK_SHARE = 64, /* walks are at least this part of the time so far apart */
    CHEAP_EXTENTS = 64,
    EXTENTS_PER_MOMENT = 4,
};

void hp_chronicle_before(struct hp_executor *executor, const struct hp_step *step)
{
    struct hp_history *history = executor->model.history;
    history->cut |= history->deadline > 0 && hp_now() > history->deadline;
    if (history->cut) {
        executor->board->running = false;
        _exit(HP_EXIT_CLEAN);
    }
    hp_history_tick(history, step->op);
}

void hp_chronicle_after(struct hp_executor *executor)
{
    struct hp_history *history = executor->model.history;
    if (!executor->target.walk || history->now < history->next_walk)
        return;
    hp_executor_walk(executor);
    while (history->walked) {
        const uint32_t spell = history->walked;
        history->walked = history->spells[spell].link;
        hp_history_end(history, spell);
    }
    const size_t count = executor->open ? executor->walk.count : 0;
    for (size_t i = 0; i < count && !history->cut; i++) {
        const struct hp_extent *extent = &executor->walk.extents[i];
        history->walked = hp_history_begin(history, extent->is_free ? HP_USE_FREE : HP_USE_OVERHEAD,
                                           extent->start, extent->size, history->walked);
    }
    const size_t dear = count - HP_MIN(count, CHEAP_EXTENTS);
    history->next_walk =
        history->now + (uint32_t)HP_MAX(history->now / WALK_SHARE, dear / EXTENTS_PER_MOMENT);
}
