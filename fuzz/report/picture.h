/* Draws a heap over time as SVG: addresses across, steps down. */
#ifndef HP_REPORT_PICTURE_H
#define HP_REPORT_PICTURE_H

#include "model/history.h"
#include "model/verdict.h"
#include "trace/trace.h"

#include <stdio.h>

/* Writes one <svg> element, which may be a file or stand in a page. `finding` may be NULL. */
void hp_picture_write(FILE *out, const char *target, const struct hp_trace *trace,
                      const struct hp_history *history, const struct hp_finding *finding);

#endif
