/* The results that a report is made of, as JSON. */
#ifndef HP_REPORT_RESULTS_H
#define HP_REPORT_RESULTS_H

#include <jansson.h>
#include <stdbool.h>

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

/* Adds a file of any of those kinds. It dies with the cause unless the file has every member that
 * a verdict rests on, and they agree. */
void hp_results_read(struct hp_results *results, const char *path);

#define HP_EACH(item, array) \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

/* A member that is missing reads as 0, false, "" or an empty array. */
static inline double hp_member_number(const json_t *object, const char *key)
{
    const double number = json_number_value(json_object_get(object, key));
    return number > 0 && number < 1e19 ? number : 0;
}

static inline bool hp_member_is_true(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline const char *hp_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline size_t hp_member_length(const json_t *object, const char *key)
{
    return json_array_size(json_object_get(object, key));
}

/* The sum of one member over an array of objects. */
double hp_member_total(const json_t *array, const char *key);

static inline bool hp_run_fuzzed(const json_t *run)
{
    return json_object_get(run, "seed") != NULL;
}

#endif
