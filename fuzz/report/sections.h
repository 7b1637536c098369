/* The parts of the page, and what they share. A part with nothing to say writes nothing. */
#ifndef HP_REPORT_SECTIONS_H
#define HP_REPORT_SECTIONS_H

#include "report/markup.h"
#include "report/page.h"

void hp_section_findings(FILE *out, const struct hp_results *results);
void hp_section_properties(FILE *out, const struct hp_results *results);
void hp_section_proofs(FILE *out, const struct hp_results *results);
void hp_section_coverage(FILE *out, const struct hp_results *results);
void hp_section_progress(FILE *out, const struct hp_results *results);

static inline struct hp_figure hp_member_figure(const json_t *object, const char *key)
{
    return hp_figure_exact((uint64_t)hp_member_number(object, key));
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
