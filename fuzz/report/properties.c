/* The page's table of what is known of each property in each target. */
#include "model/property.h"
#include "report/sections.h"

#include <string.h>

struct knowledge {
    double goals;
    bool open; /* a unit that has some of those goals fails the gate */
    bool fuzzed;
    bool replayed;
    bool broken;
};

/* A unit is named after its target, perhaps with a dash and more. */
static size_t target_length(const json_t *unit)
{
    return strcspn(hp_member_text(unit, "name"), "-");
}

static void learn_from_unit(struct knowledge *known, const json_t *unit, const char *property)
{
    const json_t *entry;
    HP_EACH(entry, json_object_get(unit, "properties")) {
        if (strcmp(hp_member_text(entry, "name"), property) != 0)
            continue;
        known->goals += hp_member_number(entry, "goals");
        known->open |= json_array_size(json_object_get(unit, "problems")) ||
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

static void write_cell(FILE *out, const json_t *target, const char *property)
{
    struct knowledge known = {0};
    const json_t *source;
    HP_EACH(source, json_object_get(target, "units"))
        learn_from_unit(&known, source, property);
    HP_EACH(source, json_object_get(target, "runs"))
        learn_from_run(&known, source, property);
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

static void file_under(json_t *targets, const char *name, size_t length, const char *kind,
                       json_t *source)
{
    if (!json_object_getn(targets, name, length))
        json_object_setn_new(targets, name, length, json_pack("{s:[], s:[]}", "runs", "units"));
    json_array_append(json_object_get(json_object_getn(targets, name, length), kind), source);
}

void hp_section_properties(FILE *out, const struct hp_results *results)
{
    json_t *targets = json_object();
    json_t *item;
    const char *name;
    HP_EACH(item, results->runs) {
        name = hp_member_text(item, "target");
        file_under(targets, name, strlen(name), "runs", item);
    }
    HP_EACH(item, json_object_get(results->proofs, "units"))
        file_under(targets, hp_member_text(item, "name"), target_length(item), "units", item);

    fputs("<h2 id='properties'>Properties</h2>\n<p class='note'>", out);
    if (results->proofs)
        fputs("<em>Proved</em> is said of an allocator's core, for all inputs. ", out);
    fputs("<em>Fuzzed</em> means that the property held on the inputs that were tried. "
          "<em>Unchecked</em> ones were ignored, or need something that the target does not offer."
          "</p>\n" HP_TABLE("") "<th>property</th>",
          out);
    json_object_foreach(targets, name, item)
        hp_between(out, "<th><span class='name'>", name, "</span></th>");
    fputs(HP_TABLE_BODY, out);
    for (size_t property = 0; property < HP_PROPERTIES; property++) {
        fprintf(out, "<tr><th><code>%s</code></th>", hp_property_names[property]);
        json_object_foreach(targets, name, item)
            write_cell(out, item, hp_property_names[property]);
        fputs("</tr>\n", out);
    }
    fputs(HP_TABLE_END, out);
    json_decref(targets);
}
