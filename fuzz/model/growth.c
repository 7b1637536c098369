/* Tells steady growth from caching. Marks fall at 4, 5, 6, 7, 8, 10, 12, 14, 16, ... rounds, so the
 * mark four back is at half the rounds. A leak doubles from each such window to the next. */
#include "model/growth.h"

#include "base/bits.h"
#include "base/die.h"

enum {
    WINDOWS = 3,
    STEP = HP_MARKS_PER_DOUBLING,
};

/* Bytes. A new heap takes about this much before it starts to reuse any. */
#define WARM_UP (512.0 * 1024)

uint64_t hp_growth_next(const struct hp_growth *growth)
{
    return (STEP + growth->count % STEP) << growth->count / STEP;
}

/* Bytes a round, between two marks counted back from the latest. */
static double rate(const struct hp_growth *growth, enum hp_gauge gauge, size_t back, size_t span)
{
    const struct hp_mark *to = &growth->marks[growth->count - 1 - back];
    const struct hp_mark *from = to - span;
    return ((double)to->bytes[gauge] - (double)from->bytes[gauge]) /
           (double)(to->rounds - from->rounds);
}

/* Memory comes in chunks, so rates are only roughly equal. The last mark must rise as well, or a
 * cache that has just filled would pass. */
static bool is_linear(const struct hp_growth *growth, enum hp_gauge gauge)
{
    const double latest = rate(growth, gauge, 0, STEP);
    bool linear = latest > 0 && rate(growth, gauge, 0, 1) >= 0.5 * latest;
    for (size_t window = 1; window < WINDOWS; window++) {
        const double earlier = rate(growth, gauge, window * STEP, STEP);
        linear &= earlier > 0 && latest >= 0.7 * earlier;
    }
    return linear;
}

enum hp_trend hp_growth_mark(struct hp_growth *growth, struct hp_mark mark)
{
    growth->marks[growth->count++] = mark;
    if (growth->count <= STEP)
        return HP_TREND_UNKNOWN;
    bool promising = false;
    bool proven = false; /* a decisive gauge has moved, so new addresses would only add noise */
    growth->steady_rate = 0;
    for (enum hp_gauge gauge = HP_GAUGE_MAPPED; gauge < HP_GAUGES; gauge++) {
        const double grown = (double)mark.bytes[gauge] - (double)growth->marks[0].bytes[gauge];
        const double missing = (double)growth->floor - grown;
        const double latest = rate(growth, gauge, 0, STEP);
        if (gauge < growth->decisive_gauges && missing <= 0 &&
            growth->count > (size_t)WINDOWS * STEP && mark.rounds >= growth->least_rounds[gauge] &&
            is_linear(growth, gauge)) {
            growth->gauge = gauge;
            return HP_TREND_LEAKING;
        }
        if ((gauge >= growth->decisive_gauges && missing <= 0) ||
            (gauge == HP_GAUGE_NOVEL && proven))
            continue; /* it has led as far as it can */
        proven |= gauge < growth->decisive_gauges && grown >= WARM_UP && latest > 0;
        if (grown >= WARM_UP && growth->count > (size_t)2 * STEP &&
            latest >= 0.5 * rate(growth, gauge, STEP, STEP))
            growth->steady_rate =
                HP_MAX(growth->steady_rate, HP_MIN(latest, rate(growth, gauge, STEP, STEP)));
        promising |=
            latest > 0 && grown < WARM_UP &&
            WARM_UP - grown <= latest * ((double)growth->persistence - (double)mark.rounds);
        promising |= latest > 0 && growth->least_rounds[gauge] <= growth->budget &&
                     missing <= latest * ((double)growth->budget - (double)mark.rounds);
    }
    const bool spent = growth->count == HP_MAX_MARKS || mark.rounds > 2 * growth->budget;
    return !spent && (promising || mark.rounds < growth->patience) ? HP_TREND_UNKNOWN
                                                                   : HP_TREND_HARMLESS;
}
