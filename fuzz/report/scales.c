/* Where an address and a moment fall in a picture. */
#include "report/scales.h"

#include "base/die.h"

#include <math.h>
#include <stdlib.h>

#define FAR (UINT64_C(1) << 20) /* unused bytes that may part two bands */
#define LEAST_BAND 112.0        /* holds an address */
#define LIVE_WEIGHT 5.0         /* beside memory that was never live */
#define SHARE_BY_SIZE 0.25
#define BAND_GAP 12.0
#define EVEN_HEIGHT 528.0
#define ROW_GROWTH 12.0 /* for each doubling of a step's calls */

uint64_t hp_spell_end(const struct hp_spell *spell)
{
    return spell->start + HP_MIN(spell->size, UINT64_MAX - spell->start);
}

static int by_value(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static size_t index_of(const struct hp_address_scale *scale, uint64_t edge)
{
    const uint64_t *found = bsearch(&edge, scale->edges, scale->count, sizeof edge, by_value);
    return (size_t)(found - scale->edges);
}

static void gather_edges(struct hp_address_scale *scale, const struct hp_spell *spells,
                         size_t count)
{
    uint64_t *edges = scale->edges = hp_need(calloc(2 * count, sizeof *edges));
    for (size_t i = 0; i < count; i++) {
        edges[2 * i] = spells[i].start;
        edges[2 * i + 1] = hp_spell_end(&spells[i]);
    }
    qsort(edges, 2 * count, sizeof *edges, by_value);
    scale->count = 1;
    for (size_t i = 1; i < 2 * count; i++)
        if (edges[i] != edges[scale->count - 1])
            edges[scale->count++] = edges[i];
}

/* How many spells cover the stretch after an edge. */
struct cover {
    long all;
    long live;
};

static struct cover *count_cover(const struct hp_address_scale *scale,
                                 const struct hp_spell *spells, size_t count)
{
    struct cover *cover = hp_need(calloc(scale->count, sizeof *cover));
    for (size_t i = 0; i < count; i++) {
        struct cover *first = &cover[index_of(scale, spells[i].start)];
        struct cover *after = &cover[index_of(scale, hp_spell_end(&spells[i]))];
        first->all++;
        after->all--;
        first->live += spells[i].use == HP_USE_LIVE;
        after->live -= spells[i].use == HP_USE_LIVE;
    }
    for (size_t i = 1; i < scale->count; i++) {
        cover[i].all += cover[i - 1].all;
        cover[i].live += cover[i - 1].live;
    }
    return cover;
}

/* Parts the band that has the widest unused stretch, and returns false if none is far. */
static bool part(struct hp_address_scale *scale, const struct cover *cover)
{
    uint64_t widest = FAR - 1;
    size_t band = 0;
    size_t edge = 0;
    for (size_t b = 0; b < scale->band_count; b++) {
        for (size_t i = scale->bands[b].first; i < scale->bands[b].last; i++) {
            if (!cover[i].all && scale->edges[i + 1] - scale->edges[i] > widest) {
                widest = scale->edges[i + 1] - scale->edges[i];
                band = b;
                edge = i;
            }
        }
    }
    if (widest < FAR)
        return false;
    for (size_t b = scale->band_count++; b > band; b--)
        scale->bands[b] = scale->bands[b - 1];
    scale->bands[band].last = edge;
    scale->bands[band + 1].first = edge + 1;
    return true;
}

/* Gives the band's edges places from 0 on, and returns the last. */
static double weigh(struct hp_address_scale *scale, struct hp_band band, const struct cover *cover)
{
    double *places = scale->places;
    double live_bytes = 1;
    for (size_t i = band.first; i < band.last; i++) {
        const double bytes = (double)(scale->edges[i + 1] - scale->edges[i]);
        const double bits = log2(1 + bytes);
        places[i + 1] = places[i] + bits * bits * (cover[i].live ? LIVE_WEIGHT : 1);
        live_bytes += cover[i].live ? bytes : 0;
    }
    /* Without a share by size, a crowd of small blocks would squeeze the large ones out. */
    const double per_byte = places[band.last] * SHARE_BY_SIZE / live_bytes;
    double added = 0;
    for (size_t i = band.first; i < band.last; i++) {
        added += cover[i].live ? per_byte * (double)(scale->edges[i + 1] - scale->edges[i]) : 0;
        places[i + 1] += added;
    }
    return fmax(places[band.last], 1);
}

struct hp_address_scale hp_address_scale_make(const struct hp_spell *spells, size_t count,
                                              double width)
{
    struct hp_address_scale scale = {0};
    if (count == 0)
        return scale;
    gather_edges(&scale, spells, count);
    struct cover *cover = count_cover(&scale, spells, count);
    scale.places = hp_need(calloc(scale.count, sizeof *scale.places));
    scale.bands[scale.band_count++] = (struct hp_band){0, scale.count - 1};
    while (scale.band_count < HP_MAX_BANDS && part(&scale, cover))
        continue;
    double weights[HP_MAX_BANDS];
    double shares = 0;
    for (size_t b = 0; b < scale.band_count; b++) {
        weights[b] = weigh(&scale, scale.bands[b], cover);
        shares += sqrt(weights[b]);
    }
    free(cover);
    const double spare = width + BAND_GAP - (double)scale.band_count * (LEAST_BAND + BAND_GAP);
    double left = 0;
    for (size_t b = 0; b < scale.band_count; b++) {
        const double room = LEAST_BAND + spare * sqrt(weights[b]) / shares;
        for (size_t i = scale.bands[b].first; i <= scale.bands[b].last; i++)
            scale.places[i] = left + scale.places[i] * room / weights[b];
        left += room + BAND_GAP;
    }
    return scale;
}

double hp_address_place(const struct hp_address_scale *scale, uint64_t edge)
{
    return scale->places[index_of(scale, edge)];
}

void hp_address_scale_clear(struct hp_address_scale *scale)
{
    free(scale->edges);
    free(scale->places);
}

struct hp_time_scale hp_time_scale_make(const struct hp_history *history)
{
    const size_t rows = history->milestone_count;
    const double end = history->now + 1.0;
    if (rows >= HP_EVERY_MILESTONE || history->grain > 1)
        return (struct hp_time_scale){
            false, 2, {1, end}, {0, EVEN_HEIGHT}, EVEN_HEIGHT + HP_ROW_HEIGHT};
    struct hp_time_scale scale = {.has_rows = true, .count = rows + 1};
    double doublings = 0;
    for (size_t i = 0; i <= rows; i++) {
        scale.moments[i] = i < rows ? history->milestones[i].moment : end;
        doublings += i ? log2(scale.moments[i] - scale.moments[i - 1]) : 0;
    }
    const double growth = fmin(ROW_GROWTH, EVEN_HEIGHT / (doublings + 1));
    for (size_t i = 1; i <= rows; i++)
        scale.places[i] = scale.places[i - 1] + HP_ROW_HEIGHT +
                          round(growth * log2(scale.moments[i] - scale.moments[i - 1]));
    scale.height = scale.places[rows] + HP_ROW_HEIGHT;
    return scale;
}

double hp_time_place(const struct hp_time_scale *scale, double moment)
{
    for (size_t i = 1; i < scale->count; i++) {
        if (moment > scale->moments[i])
            continue;
        const double part = fmax(moment - scale->moments[i - 1], 0) /
                            fmax(scale->moments[i] - scale->moments[i - 1], 1);
        return scale->places[i - 1] + part * (scale->places[i] - scale->places[i - 1]);
    }
    return scale->height;
}
