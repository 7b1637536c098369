/* Reads a target from the words that a finding or a file of results keeps of it. */
#ifndef HP_CLI_SHOW_H
#define HP_CLI_SHOW_H

#include "cli/subject.h"

#include <stdio.h>

/* `arguments` are the target and its options, quoted for a shell. Nothing is loaded or run, and
 * only a library or a built-in target can be started from the result. */
struct hp_subject hp_show_subject(const char *arguments);

/* Writes the trace as a C program. Any of the strings may be NULL:
 *   property   the one to check; else all
 *   arguments  as above; else the standard names
 *   functions  those that a library defines, as in its description; else all */
void hp_show_program(FILE *out, const struct hp_trace *trace, const char *property,
                     const char *arguments, const char *functions);

#endif
