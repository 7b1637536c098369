/* Leaves the HTML page of a fuzzing run. */
#ifndef HP_CLI_REPORT_H
#define HP_CLI_REPORT_H

#include "cli/subject.h"

#include <jansson.h>

/* `run` is the completed summary. Returns the page's path, from malloc, or NULL after a warning:
 * whatever goes wrong here, the caller lives to report its findings. */
char *hp_report_leave(json_t *run, const struct hp_subject *subject, const char *folder);

#endif
