/* Fills in the page's template, and gives the verdict. */
#include "base/die.h"
#include "report/sections.h"

#include <string.h>

static const unsigned char template[] = {
#include "page.html.inc"
    0};

static size_t count_findings(const struct hp_results *results)
{
    size_t count = 0;
    const json_t *run;
    HP_EACH(run, results->runs)
        count += hp_member_length(run, "findings");
    return count;
}

static bool failed(const json_t *check)
{
    return check && !hp_member_is_true(check, "passed");
}

/* The gate passes a few functions, or a run without smoke tests, on their own terms. */
static bool is_partial(const json_t *proofs)
{
    const json_t *unit;
    HP_EACH(unit, json_object_get(proofs, "units"))
        if (!hp_member_is_true(unit, "whole"))
            return true;
    return false;
}

struct verdict {
    const char *words;
    const char *class;
};

/* If there is no finding. */
static struct verdict judge(const struct hp_results *results)
{
    if (failed(results->proofs) || is_partial(results->proofs))
        return (struct verdict){"Not all proved", "wrong"};
    if (failed(results->coverage))
        return (struct verdict){"Coverage falls short", "wrong"};
    if (hp_member_total(results->runs, "operations") > 0)
        return (struct verdict){"Nothing found", "good"};
    return (struct verdict){"Nothing fuzzed", results->proofs ? "good" : "tried"};
}

static void write_title(FILE *out, const struct hp_results *results)
{
    const size_t findings = count_findings(results);
    if (findings)
        fprintf(out, "%zu finding%s", findings, findings > 1 ? "s" : "");
    else
        fputs(judge(results).words, out);
}

static void write_verdict(FILE *out, const struct hp_results *results)
{
    fprintf(out, "<header class='%s'><h1>",
            count_findings(results) ? "wrong" : judge(results).class);
    write_title(out, results);
    fputs("</h1><p>", out);
    bool interrupted = false;
    const json_t *run;
    HP_EACH(run, results->runs)
        interrupted |= hp_member_is_true(run, "interrupted");
    fprintf(out, "heapproof checked %s operations",
            hp_figure_short(hp_member_total(results->runs, "operations")).text);
    if (json_array_size(results->runs) == 1)
        hp_between(out, " of ", hp_member_text(json_array_get(results->runs, 0), "target"), "");
    fputs(interrupted ? " before it was interrupted." : ".", out);
    if (results->proofs)
        fprintf(out, " %s of %s goals are proved%s.",
                hp_member_figure(results->proofs, "proved").text,
                hp_member_figure(results->proofs, "goals").text,
                failed(results->proofs) ? ", and the gate fails" : "");
    if (is_partial(results->proofs))
        fputs(" Only a part of the gate was run.", out);
    if (failed(results->coverage))
        fputs(" The corpora miss code that they should reach.", out);
    fputs("</p></header>", out);
}

static void write_runs(FILE *out, const struct hp_results *results)
{
    if (!json_array_size(results->runs))
        return;
    fputs(HP_TABLE("figures") "<th>target</th><th>run</th><th>findings</th><th>inputs</th>"
                              "<th>operations</th><th>seconds</th><th>seed</th>" HP_TABLE_BODY,
          out);
    const json_t *run;
    HP_EACH(run, results->runs) {
        const size_t findings = hp_member_length(run, "findings");
        hp_row_start(out, hp_member_text(run, "target"));
        fprintf(out, "<td>%s</td><td><span class='%s'>%zu</span></td>",
                hp_run_fuzzed(run) ? "fuzz" : "replay", findings ? "wrong" : "good", findings);
        fprintf(out, "<td>%s</td><td>%s</td><td>%.1f</td><td>",
                hp_member_figure(run, "inputs").text, hp_member_figure(run, "operations").text,
                hp_member_number(run, "seconds"));
        if (hp_run_fuzzed(run))
            fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(json_object_get(run, "seed")));
        fputs("</td></tr>\n", out);
    }
    fputs(HP_TABLE_END, out);
}

static const struct {
    const char *marker;
    void (*write)(FILE *out, const struct hp_results *results);
} sections[] = {
    {"{{title}}", write_title},
    {"{{verdict}}", write_verdict},
    {"{{runs}}", write_runs},
    {"{{findings}}", hp_section_findings},
    {"{{properties}}", hp_section_properties},
    {"{{proofs}}", hp_section_proofs},
    {"{{coverage}}", hp_section_coverage},
    {"{{progress}}", hp_section_progress},
};

void hp_page_write(FILE *out, const struct hp_results *results)
{
    const char *rest = (const char *)template;
    for (size_t i = 0; i < HP_COUNT(sections); i++) {
        const char *marker = strstr(rest, sections[i].marker);
        if (!marker)
            hp_die("the page's template lacks %s", sections[i].marker);
        fwrite(rest, 1, (size_t)(marker - rest), out);
        sections[i].write(out, results);
        rest = marker + strlen(sections[i].marker);
    }
    fputs(rest, out);
}
