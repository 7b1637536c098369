/* Runs a trace with its history kept, and draws it. */
#ifndef HP_CLI_DRAW_H
#define HP_CLI_DRAW_H

#include "cli/launch.h"

#include <stdio.h>

/* `server` is the subject's, and keeps histories from now on. A run that passes `deadline`, by
 * `hp_now`, is drawn as far as it got; 0 is none. */
void hp_draw(FILE *out, struct hp_launch *server, const struct hp_subject *subject,
             const struct hp_trace *trace, double deadline);

#endif
