/* The parts of the page, and what they share. A part with nothing to say writes nothing. A member
 * that is missing from the results reads as 0, "" or an empty array. */
#ifndef HP_REPORT_SECTIONS_H
#define HP_REPORT_SECTIONS_H

#include "report/markup.h"
#include "report/page.h"

#include <stdbool.h>

void hp_section_findings(FILE *out, const struct hp_results *results);
void hp_section_properties(FILE *out, const struct hp_results *results);
void hp_section_proofs(FILE *out, const struct hp_results *results);
void hp_section_coverage(FILE *out, const struct hp_results *results);
void hp_section_progress(FILE *out, const struct hp_results *results);

#define HP_EACH(item, array) \
    for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index)); item##_index++)

static inline double hp_member_number(const json_t *object, const char *key)
{
    const double number = json_number_value(json_object_get(object, key));
    return number > 0 && number < 1e19 ? number : 0;
}

static inline struct hp_figure hp_member_figure(const json_t *object, const char *key)
{
    return hp_figure_exact((uint64_t)hp_member_number(object, key));
}

static inline const char *hp_member_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline bool hp_run_fuzzed(const json_t *run)
{
    return json_object_get(run, "seed") != NULL;
}

/* The text, escaped, between two pieces of markup. */
static inline void hp_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    hp_markup_text(out, text);
    fputs(after, out);
}

static inline void hp_row_start(FILE *out, const char *name)
{
    hp_between(out, "<tr><th><span class='name'>", name, "</span></th>");
}

#define HP_TABLE(class) "<div class='wide'><table class='" class "'><thead><tr>"
#define HP_TABLE_BODY "</tr></thead><tbody>\n"
#define HP_TABLE_END "</tbody></table></div>\n"

#endif
