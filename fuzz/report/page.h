/* The report: one HTML page that needs no script and no network. */
#ifndef HP_REPORT_PAGE_H
#define HP_REPORT_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* What goes with a finding. Each is from malloc, or NULL if it is not to be had. */
struct hp_dossier {
    char *picture; /* markup */
    char *trace;
    char *program;
};

struct hp_results {
    json_t *runs;     /* an array of what `fuzz` and `replay` print with --json */
    json_t *proofs;   /* from proofs/prove, or NULL */
    json_t *coverage; /* from tests/coverage/run, or NULL */
    struct hp_dossier (*dossier)(void *context, const json_t *run, const json_t *finding);
    void *context;
};

void hp_page_write(FILE *out, const struct hp_results *results);

#endif
