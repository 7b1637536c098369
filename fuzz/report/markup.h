/* Text and numbers as they go into a page or a picture. */
#ifndef HP_REPORT_MARKUP_H
#define HP_REPORT_MARKUP_H

#include <stdint.h>
#include <stdio.h>

/* Writes any bytes so that they stay text in HTML and in XML, in an element or a quoted attribute.
 * What is no printable UTF-8 becomes U+FFFD. It stops after `limit` characters, and returns the
 * rest. */
const char *hp_markup_some(FILE *out, const char *text, size_t limit);

/* All of it. NULL is as good as "". */
void hp_markup_text(FILE *out, const char *text);

/* Held by value, so that a call can stand among printf's arguments. */
struct hp_figure {
    char text[32];
};

struct hp_figure hp_figure_exact(uint64_t count); /* 1,234,567 */
struct hp_figure hp_figure_short(double count);   /* 1.23 M */
struct hp_figure hp_figure_bytes(uint64_t bytes); /* 1.18 MiB */

/* The least of 1, 2, 5, 10, 20, ... or their tenths that is not below `least`, which is positive. */
double hp_round_step(double least);

#endif
