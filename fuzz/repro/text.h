/* Puts users' text into a C program, where it stays text. A trace's own text needs none of this. */
#ifndef HP_REPRO_TEXT_H
#define HP_REPRO_TEXT_H

#include "repro/repro.h"

/* Opens the program's first comment, with what it shows. */
void hp_repro_print_title(FILE *out, const struct hp_origin *origin);

void hp_repro_print_comment(FILE *out, const char *text);
void hp_repro_print_string(FILE *out, const char *text); /* with its quotes */

#endif
