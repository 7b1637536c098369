/* Writes a trace as a C program that fails as the trace does. */
#ifndef HP_REPRO_REPRO_H
#define HP_REPRO_REPRO_H

#include "trace/trace.h"

#include <stdio.h>

/* Takes a trace that was parsed or tidied, and runs nothing. Any of the strings may be NULL:
 *   property          the one to check; else all
 *   target_arguments  the target and its options, quoted for a shell; else the standard names
 *   functions         those that a library defines, as in its description; else all */
void hp_repro_write(FILE *out, const struct hp_trace *trace, const char *property,
                    const char *target_arguments, const char *functions);

/* What a library defines, found by loading it; from malloc. NULL for any other target. */
char *hp_repro_ask_functions(const char *target_arguments);

#endif
