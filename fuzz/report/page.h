/* The report: one HTML page that needs no script and no network. */
#ifndef HP_REPORT_PAGE_H
#define HP_REPORT_PAGE_H

#include "report/results.h"

#include <stdio.h>

void hp_page_write(FILE *out, const struct hp_results *results);

#endif
