/* Turns a history into a scene. */
#include "report/scene.h"

#include "base/bits.h"

#include <stdlib.h>

static int by_place_then_time(const void *a, const void *b)
{
    const struct hp_spell *left = a;
    const struct hp_spell *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->from > right->from) - (left->from < right->from);
}

/* An extent that one walk after another meets is one spell. */
static size_t join(struct hp_spell *spells, size_t count)
{
    size_t kept = 0;
    qsort(spells, count, sizeof *spells, by_place_then_time);
    for (size_t i = 0; i < count; i++) {
        struct hp_spell *last = &spells[kept - (kept > 0)];
        if (kept && last->use == spells[i].use && last->start == spells[i].start &&
            last->size == spells[i].size && last->until == spells[i].from)
            last->until = spells[i].until;
        else
            spells[kept++] = spells[i];
    }
    return kept;
}

static void gather(struct hp_scene *scene, bool live)
{
    const struct hp_history *history = scene->history;
    const size_t count = HP_MIN(history->count, HP_MAX_SPELLS);
    for (size_t i = 1; i < count; i++) {
        struct hp_spell spell = history->spells[i];
        if (spell.use == HP_USE_NONE || spell.use >= HP_USES || (spell.use == HP_USE_LIVE) != live)
            continue;
        /* A short spell that was kept stands for those that were not. */
        const uint64_t least = hp_min((uint64_t)spell.from + history->grain, history->now);
        spell.until = (uint32_t)hp_max(spell.until, least);
        scene->shows[spell.use] = true;
        scene->spells[scene->count++] = spell;
    }
}

/* It is marked from when it was made, or else from the last moment. */
static struct hp_spell spell_of(const struct hp_scene *scene, const struct hp_exhibit *exhibit)
{
    struct hp_spell marked = {exhibit->start, exhibit->size, 0, HP_STILL, exhibit->op, HP_USE_LIVE};
    for (size_t i = 0; i < scene->count; i++) {
        const struct hp_spell *spell = &scene->spells[i];
        if (spell->use == HP_USE_LIVE && spell->start == marked.start &&
            spell->link == marked.link && spell->until >= scene->history->now)
            marked.from = HP_MAX(marked.from, spell->from);
    }
    /* The second of two blocks that overlap is never admitted, whatever it has in common with the
     * first. */
    if (!marked.from || (scene->finding->property == HP_NO_OVERLAP && !scene->exhibit_count))
        marked.from = scene->history->now;
    return marked;
}

void hp_scene_compose(struct hp_scene *scene, double width)
{
    const struct hp_finding *finding = scene->finding;
    const size_t exhibits =
        finding ? HP_MIN(finding->exhibit_count, HP_COUNT(finding->exhibits)) : 0;
    scene->spells = hp_need(
        calloc(HP_MIN(scene->history->count, HP_MAX_SPELLS) + exhibits + 1, sizeof *scene->spells));
    gather(scene, false);
    scene->count = join(scene->spells, scene->count);
    gather(scene, true);
    for (; scene->exhibit_count < exhibits; scene->exhibit_count++)
        scene->spells[scene->count + scene->exhibit_count] =
            spell_of(scene, &finding->exhibits[scene->exhibit_count]);
    scene->addresses = hp_address_scale_make(scene->spells, scene->count + exhibits, width);
    scene->time = hp_time_scale_make(scene->history);
}

void hp_scene_clear(struct hp_scene *scene)
{
    free(scene->spells);
    hp_address_scale_clear(&scene->addresses);
}

/* Things happen in the middle of their moment, level with the step's text. */
struct hp_box hp_scene_box(const struct hp_scene *scene, const struct hp_spell *spell)
{
    return (struct hp_box){hp_address_place(&scene->addresses, spell->start),
                           hp_time_place(&scene->time, spell->from + 0.5),
                           hp_address_place(&scene->addresses, hp_spell_end(spell)),
                           hp_time_place(&scene->time, spell->until + 0.5)};
}
