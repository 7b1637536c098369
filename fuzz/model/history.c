/* Keeps a run's history in bounded room. In a long run, ever fewer short spells are kept. */
#include "model/history.h"

#include "base/bits.h"

enum {
    FIRST_LIMIT = 1 << 19,
    LEAST_GRAINS = 256,
    MILESTONE_SHARE = 64, /* later ones are this part of the time so far apart */
};

struct hp_history *hp_history_start(struct hp_history *history)
{
    if (!history->wanted)
        return NULL;
    history->cut = false;
    history->now = history->spare = history->walked = history->next_walk = 0;
    history->milestone_count = 0;
    history->grain = history->count = 1;
    history->limit = FIRST_LIMIT;
    return history;
}

void hp_history_tick(struct hp_history *history, uint32_t op)
{
    const uint32_t now = ++history->now;
    const uint32_t count = history->milestone_count;
    history->cut |= now == HP_STILL - 1;
    if (count) {
        const struct hp_milestone last = history->milestones[count - 1];
        if (last.op == op || count == HP_MAX_MILESTONES ||
            (count >= HP_EVERY_MILESTONE && now - last.moment < now / MILESTONE_SHARE))
            return;
    }
    history->milestones[history->milestone_count++] = (struct hp_milestone){now, op};
}

static void drop_unless_sampled(struct hp_history *history, uint32_t number)
{
    struct hp_spell *spell = &history->spells[number];
    /* Samples at fixed moments could all fall between the spells of a loop. */
    const uint64_t least = hp_scale(hp_mix(hp_mix(spell->from) + spell->start), history->grain);
    if (spell->use == HP_USE_NONE || spell->until == HP_STILL || least < spell->until - spell->from)
        return;
    *spell = (struct hp_spell){.link = history->spare};
    history->spare = number;
}

static bool make_room(struct hp_history *history)
{
    while (!history->spare && history->count == history->limit) {
        if (history->now / history->grain >= 2 * LEAST_GRAINS) {
            history->grain *= 2;
            for (uint32_t number = history->count - 1; number > 0; number--)
                drop_unless_sampled(history, number);
        } else if (history->limit < HP_MAX_SPELLS) {
            history->limit *= 2;
        } else {
            return false;
        }
    }
    return true;
}

uint32_t hp_history_begin(struct hp_history *history, enum hp_use use, uint64_t start,
                          uint64_t size, uint32_t link)
{
    if (!make_room(history)) {
        history->cut = true;
        return 0;
    }
    const uint32_t number = history->spare ? history->spare : history->count++;
    if (history->spare)
        history->spare = history->spells[number].link;
    history->spells[number] = (struct hp_spell){start, size, history->now, HP_STILL, link, use};
    return number;
}

void hp_history_end(struct hp_history *history, uint32_t spell)
{
    if (!spell)
        return;
    history->spells[spell].until = history->now;
    drop_unless_sampled(history, spell);
}
