/* The page's table of what is known of each property in each target. */
#include "model/property.h"
#include "report/sections.h"

#include <string.h>

struct knowledge {
    double goals;
    bool open; /* the gate does not vouch for those goals */
    bool fuzzed;
    bool replayed;
    bool broken;
};

static json_t *list_of(json_t *targets, const char *name, const char *kind)
{
    if (!json_object_get(targets, name))
        json_object_set_new(targets, name, json_pack("{s:[], s:[]}", "runs", "units"));
    return json_object_get(json_object_get(targets, name), kind);
}

/* By target's name: its runs, and the unit of that name. */
static json_t *targets_of(const struct hp_results *results)
{
    json_t *targets = json_object();
    json_t *item;
    HP_EACH(item, results->runs)
        json_array_append(list_of(targets, hp_member_text(item, "target"), "runs"), item);
    HP_EACH(item, json_object_get(results->proofs, "units"))
        json_array_append(list_of(targets, hp_member_text(item, "name"), "units"), item);
    return targets;
}

/* One that is no unit's own, such as a function in no unit, may concern any of them. */
static bool has_common_problem(const json_t *proofs)
{
    size_t own = 0;
    const json_t *unit;
    HP_EACH(unit, json_object_get(proofs, "units"))
        own += hp_member_length(unit, "problems");
    return hp_member_length(proofs, "problems") > own;
}

static void learn_from_unit(struct knowledge *known, const json_t *unit, const char *property)
{
    const json_t *entry;
    HP_EACH(entry, json_object_get(unit, "properties")) {
        if (strcmp(hp_member_text(entry, "name"), property) != 0)
            continue;
        known->goals += hp_member_number(entry, "goals");
        known->open |= hp_member_length(unit, "problems") || !hp_member_is_true(unit, "whole") ||
                       hp_member_number(entry, "proved") < hp_member_number(entry, "goals");
    }
}

static void learn_from_run(struct knowledge *known, const json_t *run, const char *property)
{
    const json_t *entry;
    HP_EACH(entry, json_object_get(run, "properties"))
        if (json_is_string(entry) && strcmp(json_string_value(entry), property) == 0 &&
            hp_member_number(run, "operations") > 0)
            *(hp_run_fuzzed(run) ? &known->fuzzed : &known->replayed) = true;
    HP_EACH(entry, json_object_get(run, "findings"))
        known->broken |= strcmp(hp_member_text(entry, "property"), property) == 0;
}

static struct knowledge learn(const json_t *proofs, const json_t *target, const char *property)
{
    struct knowledge known = {.open = has_common_problem(proofs)};
    const json_t *source;
    HP_EACH(source, json_object_get(target, "units"))
        learn_from_unit(&known, source, property);
    HP_EACH(source, json_object_get(target, "runs"))
        learn_from_run(&known, source, property);
    return known;
}

static void write_cell(FILE *out, struct knowledge known)
{
    fputs("<td>", out);
    if (known.goals > 0)
        fprintf(out, "<span class='%s' title='%.0f goals'>%s</span> ",
                known.open ? "wrong" : "good", known.goals, known.open ? "not proved" : "proved");
    if (known.broken)
        fputs("<span class='wrong'>broken</span>", out);
    else if (known.fuzzed || known.replayed)
        fprintf(out, "<span class='tried'>%s</span>", known.fuzzed ? "fuzzed" : "replayed");
    else if (known.goals == 0)
        fputs("<span class='unchecked'>unchecked</span>", out);
    fputs("</td>", out);
}

void hp_section_properties(FILE *out, const struct hp_results *results)
{
    json_t *targets = targets_of(results);
    json_t *target;
    const char *name;
    fputs("<h2 id='properties'>Properties</h2>\n<p class='note'>", out);
    if (results->proofs)
        fputs("<em>Proved</em> is said of an allocator's core, for all inputs. ", out);
    fputs("<em>Fuzzed</em> means that the property held on the inputs that were tried. "
          "<em>Unchecked</em> ones were ignored, or need something that the target does not offer."
          "</p>\n" HP_TABLE("") "<th>property</th>",
          out);
    json_object_foreach(targets, name, target)
        hp_between(out, "<th><span class='name'>", name, "</span></th>");
    fputs(HP_TABLE_BODY, out);
    for (size_t property = 0; property < HP_PROPERTIES; property++) {
        fprintf(out, "<tr><th><code>%s</code></th>", hp_property_names[property]);
        json_object_foreach(targets, name, target)
            write_cell(out, learn(results->proofs, target, hp_property_names[property]));
        fputs("</tr>\n", out);
    }
    fputs(HP_TABLE_END, out);
    json_decref(targets);
}
