/* What a picture shows: a run's spells, tidied, with the scales that place them. */
#ifndef HP_REPORT_SCENE_H
#define HP_REPORT_SCENE_H

#include "model/verdict.h"
#include "report/scales.h"
#include "report/shading.h"
#include "trace/trace.h"

struct hp_scene {
    const char *target;
    const struct hp_trace *trace;
    const struct hp_history *history;
    const struct hp_finding *finding; /* NULL if nothing was found */

    struct hp_spell *spells; /* the finding's exhibits follow the last */
    size_t count;
    size_t exhibit_count;
    bool shows[HP_USES];
    struct hp_address_scale addresses;
    struct hp_time_scale time;
};

/* Fills in all after the first four members. */
void hp_scene_compose(struct hp_scene *scene, double width);
void hp_scene_clear(struct hp_scene *scene);

struct hp_box hp_scene_box(const struct hp_scene *scene, const struct hp_spell *spell);

#endif
