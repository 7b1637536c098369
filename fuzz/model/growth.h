/* Tells steady growth from caching that levels off, over rounds that each free all they allocate. */
#ifndef HP_MODEL_GROWTH_H
#define HP_MODEL_GROWTH_H

#include <stddef.h>
#include <stdint.h>

enum {
    HP_MARKS_PER_DOUBLING = 4,
    HP_MAX_MARKS = 32 * HP_MARKS_PER_DOUBLING,
};

enum hp_gauge {
    HP_GAUGE_MAPPED,
    HP_GAUGE_RESIDENT,
    HP_GAUGE_NOVEL, /* blocks at addresses not seen before: no proof, but the earliest sign */
    HP_GAUGES
};

enum hp_trend {
    HP_TREND_UNKNOWN,  /* go on */
    HP_TREND_HARMLESS, /* level, or too slow to reach the floor within the budget */
    HP_TREND_LEAKING,
};

/* Memory in use after a number of rounds. */
struct hp_mark {
    uint64_t rounds;
    uint64_t bytes[HP_GAUGES];
};

struct hp_growth {
    uint64_t floor;       /* growth below this many bytes is never reported */
    uint64_t patience;    /* rounds before anything is called level */
    uint64_t persistence; /* rounds that may be spent to see whether slow growth is a lead */
    uint64_t budget;      /* rounds that may be spent on reaching the floor */
    uint64_t least_rounds[HP_GAUGES]; /* before a report: a cache may count calls, not bytes */
    unsigned decisive_gauges;         /* the others only keep the rounds going */

    size_t count;
    struct hp_mark marks[HP_MAX_MARKS];
    enum hp_gauge gauge; /* that shows the leak */
    double steady_rate;  /* bytes a round, if the last two windows both grew; else 0 */
};

/* After how many rounds in all the next mark is due. */
uint64_t hp_growth_next(const struct hp_growth *growth);

enum hp_trend hp_growth_mark(struct hp_growth *growth, struct hp_mark mark);

#endif
