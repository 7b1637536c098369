/* Puts a finding into words. */
#ifndef HP_ENGINE_EXPLAIN_H
#define HP_ENGINE_EXPLAIN_H

#include "model/verdict.h"
#include "trace/trace.h"

#include <stdio.h>

/* What broke, where, and the evidence, with `prefix` before each line but the first. */
void hp_explain(FILE *out, const struct hp_finding *finding, const struct hp_trace *trace,
                const char *target, const char *prefix);

/* The trace, or of a long one the steps up to the broken one. */
void hp_explain_trace(FILE *out, const struct hp_finding *finding, const struct hp_trace *trace);

#endif
