/* The page's counts of how much was done: goals proved, and code covered. */
#include "report/sections.h"

static void write_share(FILE *out, const json_t *object, const char *part, const char *whole)
{
    const double total = hp_member_number(object, whole);
    fprintf(out, "<td>%s of %s<meter value='%.4f'></meter></td>",
            hp_member_figure(object, part).text, hp_member_figure(object, whole).text,
            total > 0 ? hp_member_number(object, part) / total : 1);
}

static void write_unit(FILE *out, const json_t *unit)
{
    const json_t *functions = json_object_get(unit, "functions");
    const bool whole = hp_member_number(unit, "proved") == hp_member_number(unit, "goals");
    hp_between(out, whole ? "<details><summary><b>" : "<details open><summary><b>",
               hp_member_text(unit, "name"), "</b>: ");
    fprintf(out, "%s of %s goals proved, and %s smoke tests run</summary>\n",
            hp_member_figure(unit, "proved").text, hp_member_figure(unit, "goals").text,
            hp_member_figure(unit, "smoke_tests").text);
    fputs(HP_TABLE("figures") "<th>function</th><th>goals proved</th><th></th>" HP_TABLE_BODY, out);
    const json_t *function;
    HP_EACH(function, functions) {
        const bool open =
            hp_member_number(function, "proved") < hp_member_number(function, "goals");
        hp_row_start(out, hp_member_text(function, "name"));
        write_share(out, function, "proved", "goals");
        fprintf(out, "<td>%s</td></tr>\n", open ? "<span class='wrong'>open</span>" : "");
    }
    fputs(HP_TABLE_END "</details>\n", out);
}

void hp_section_proofs(FILE *out, const struct hp_results *results)
{
    if (!results->proofs)
        return;
    fputs("<h2 id='proofs'>Proofs</h2>\n", out);
    const json_t *item;
    HP_EACH(item, json_object_get(results->proofs, "problems"))
        hp_between(out, "<p class='wrong'><code>", json_string_value(item), "</code></p>\n");
    HP_EACH(item, json_object_get(results->proofs, "units"))
        write_unit(out, item);
}

static void write_counters(FILE *out, const json_t *runs)
{
    fputs("<p class='note'>The compiler gives each edge of instrumented code a counter. The total "
          "also counts the adapter, the sanitizers' failure paths and linked code that no "
          "trace calls, so it is never all reached.</p>\n",
          out);
    fputs(HP_TABLE("figures") "<th>target</th><th>counters reached by fuzzing</th>"
                              "<th>inputs kept</th>" HP_TABLE_BODY,
          out);
    const json_t *run;
    HP_EACH(run, runs) {
        const json_t *counters = json_object_get(run, "counters");
        if (!hp_run_fuzzed(run))
            continue;
        hp_row_start(out, hp_member_text(run, "target"));
        if (hp_member_number(counters, "total") > 0)
            write_share(out, counters, "reached", "total");
        else
            fputs("<td class='note'>not instrumented</td>", out);
        fprintf(out, "<td>%s</td></tr>\n", hp_member_figure(run, "kept").text);
    }
    fputs(HP_TABLE_END, out);
}

static void write_file(FILE *out, const char *name, const json_t *file)
{
    hp_row_start(out, name);
    write_share(out, json_object_get(file, "lines"), "covered", "count");
    write_share(out, json_object_get(file, "branches"), "covered", "count");
    fputs("</tr>\n", out);
}

static void write_missed(FILE *out, const json_t *missed, bool excused)
{
    size_t count = 0;
    const json_t *miss;
    HP_EACH(miss, missed) {
        if (hp_member_is_true(miss, "excused") != excused)
            continue;
        if (count++ == 0)
            fputs(excused ? "<details><summary>Missed, for a stated reason</summary><pre>"
                          : "<details open><summary>Missed</summary><pre class='wrong'>",
                  out);
        hp_markup_text(out, hp_member_text(miss, "file"));
        fprintf(out, ":%.0f: ", hp_member_number(miss, "line"));
        hp_between(out, "", hp_member_text(miss, "what"), ": ");
        hp_between(out, "", hp_member_text(miss, "text"), "\n");
    }
    if (count)
        fputs("</pre></details>\n", out);
}

static void write_sources(FILE *out, const json_t *coverage)
{
    fputs("<h3>What the committed corpora cover, by llvm-cov</h3>\n", out);
    fputs(HP_TABLE("figures") "<th>file</th><th>lines</th><th>branches</th>" HP_TABLE_BODY, out);
    write_file(out, "all", coverage);
    const json_t *file;
    HP_EACH(file, json_object_get(coverage, "files"))
        write_file(out, hp_member_text(file, "name"), file);
    fputs(HP_TABLE_END, out);
    write_missed(out, json_object_get(coverage, "missed"), false);
    write_missed(out, json_object_get(coverage, "missed"), true);
}

void hp_section_coverage(FILE *out, const struct hp_results *results)
{
    bool fuzzed = false;
    const json_t *run;
    HP_EACH(run, results->runs)
        fuzzed |= hp_run_fuzzed(run);
    if (fuzzed || results->coverage)
        fputs("<h2 id='coverage'>Coverage</h2>\n", out);
    if (fuzzed)
        write_counters(out, results->runs);
    if (results->coverage)
        write_sources(out, results->coverage);
}
