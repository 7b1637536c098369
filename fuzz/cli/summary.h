/* What a command did and found, as a closing line or as one JSON object. */
#ifndef HP_CLI_SUMMARY_H
#define HP_CLI_SUMMARY_H

#include "cli/case.h"

#include <jansson.h>

struct hp_summary {
    const struct hp_subject *subject;
    double started;
    json_t *object; /* a command may add members of its own */
    json_t *findings;
};

struct hp_summary hp_summary_start(const struct hp_subject *subject);

/* Where findings are explained: standard output, unless the JSON goes there. */
FILE *hp_summary_stream(const struct hp_summary *summary);

/* Explains the case, and adds it to the findings. */
void hp_summary_add(struct hp_summary *summary, const struct hp_case *found, bool was_saved);

/* Completes the object. */
void hp_summary_count(struct hp_summary *summary, const struct hp_description *description,
                      const struct hp_tally *tally, uint64_t skipped);

/* Prints it, and returns the exit status. */
int hp_summary_print(const struct hp_summary *summary);

/* JSON holds only UTF-8, and a path need not be that. Other bytes become '?'. */
json_t *hp_json_text(const char *text);
json_t *hp_json_properties(uint32_t properties);
void hp_json_print(const json_t *object);

#endif
