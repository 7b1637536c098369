/* The page's findings, each with its evidence, picture, trace and C program. */
#include "report/sections.h"

#include <stdlib.h>

enum {
    MOST_LETTERS = 1 << 16,
    MOST_FINDINGS = 100,
};

static void write_listing(FILE *out, const char *title, const char *text)
{
    if (!text) {
        fprintf(
            out,
            "<p class='note'>%s is left out: its file is gone, or too much for this page.</p>\n",
            title);
        return;
    }
    fprintf(out, "<details><summary>%s</summary><pre>", title);
    const bool cut = *hp_markup_some(out, text, MOST_LETTERS);
    fprintf(out, "</pre>%s</details>\n", cut ? "<p class='note'>The rest is left out.</p>" : "");
}

static void write_finding(FILE *out, const struct hp_results *results, const json_t *run,
                          const json_t *finding)
{
    const struct hp_dossier dossier = results->dossier(results->context, run, finding);
    hp_between(out, "<article><h3>", hp_member_text(finding, "property"), " broken in ");
    hp_between(out, "", hp_member_text(run, "target"),
               json_is_false(json_object_get(finding, "confirmed")) ? ", unconfirmed</h3>\n"
                                                                    : "</h3>\n");
    hp_between(out, "<pre>", hp_member_text(finding, "explanation"), "</pre>\n");
    if (dossier.picture)
        fprintf(out, "<div class='picture'>%s</div>\n", dossier.picture);
    else
        fputs("<p class='note'>Not drawn here: <code>heapproof show --svg</code> takes the same "
              "arguments as the replay.</p>\n",
              out);
    write_listing(out, "The trace", dossier.trace);
    write_listing(out, "The C program", dossier.program);
    fputs("</article>\n", out);
    free(dossier.picture);
    free(dossier.trace);
    free(dossier.program);
}

void hp_section_findings(FILE *out, const struct hp_results *results)
{
    size_t count = 0;
    const json_t *run;
    const json_t *finding;
    HP_EACH(run, results->runs) {
        HP_EACH(finding, json_object_get(run, "findings")) {
            if (count++ == 0)
                fputs("<h2 id='findings'>Findings</h2>\n", out);
            if (count <= MOST_FINDINGS) {
                write_finding(out, results, run, finding);
                continue;
            }
            hp_between(out, "<p>", hp_member_text(finding, "property"), ": ");
            hp_between(out, "<code>", hp_member_text(finding, "file"), "</code></p>\n");
        }
    }
}
