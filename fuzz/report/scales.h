/* Where an address and a moment fall in a picture. */
#ifndef HP_REPORT_SCALES_H
#define HP_REPORT_SCALES_H

#include "model/history.h"

#include <stddef.h>

#define HP_ROW_HEIGHT 24.0 /* of a step that is one call; in pixels, as are all places */

enum {
    HP_MAX_BANDS = 5
};

/* Addresses that lie near each other. Far more than that lies between two bands. */
struct hp_band {
    size_t first; /* edges */
    size_t last;
};

/* Addresses keep their order. The room between two neighbouring edges grows with the logarithm of
 * their distance, so a block of 16 bytes is seen beside one of a gigabyte. */
struct hp_address_scale {
    uint64_t *edges;
    double *places;
    size_t count;
    struct hp_band bands[HP_MAX_BANDS];
    size_t band_count;
};

/* Where the spell ends, or the address space if that is sooner. */
uint64_t hp_spell_end(const struct hp_spell *spell);

struct hp_address_scale hp_address_scale_make(const struct hp_spell *spells, size_t count,
                                              double width);
/* `edge` is the start or the end of one of those spells. */
double hp_address_place(const struct hp_address_scale *scale, uint64_t edge);
void hp_address_scale_clear(struct hp_address_scale *scale);

/* Few steps get a row each, however many calls they make. Otherwise every call has the same room. */
struct hp_time_scale {
    bool has_rows;
    size_t count;
    double moments[HP_EVERY_MILESTONE];
    double places[HP_EVERY_MILESTONE];
    double height; /* with a last row for what is left at the end */
};

struct hp_time_scale hp_time_scale_make(const struct hp_history *history);
/* Moment m lasts from m to m + 1. */
double hp_time_place(const struct hp_time_scale *scale, double moment);

#endif
