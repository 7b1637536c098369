/* Draws any number of boxes in bounded room: a grid of cells, each shaded by how full it is. */
#ifndef HP_REPORT_SHADING_H
#define HP_REPORT_SHADING_H

#include "model/history.h"

#include <stdio.h>

struct hp_box {
    double left;
    double top;
    double right;
    double bottom;
};

struct hp_shading {
    size_t columns;
    size_t rows;
    double *cover[HP_USES];
};

extern const char *const hp_use_names[HP_USES];

struct hp_shading hp_shading_make(double width, double height);

/* Takes constant time. The box lies within the width and height. */
void hp_shading_add(struct hp_shading *shading, enum hp_use use, struct hp_box box);

/* Writes SVG paths, each with a use's name in its class, and releases the shading. */
void hp_shading_finish(struct hp_shading *shading, FILE *out);

#endif
