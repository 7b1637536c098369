/* Reads and checks files of results, so that damage is never shown as success. */
#include "report/results.h"

#include "base/die.h"
#include "base/file.h"
#include "model/property.h"

#include <stdlib.h>

double hp_member_total(const json_t *array, const char *key)
{
    double total = 0;
    const json_t *item;
    HP_EACH(item, array)
        total += hp_member_number(item, key);
    return total;
}

static void demand(const char *path, bool holds, const char *cause)
{
    if (!holds)
        hp_die("%s is damaged: %s", path, cause);
}

/* `format` is that of `json_unpack`, and the arguments are its keys. */
static void demand_members(const char *path, json_t *object, const char *format, ...)
{
    json_error_t error;
    va_list keys;
    va_start(keys, format);
    if (json_vunpack_ex(object, &error, JSON_VALIDATE_ONLY, format, keys) != 0)
        demand(path, false, error.text);
    va_end(keys);
}

static void check_run(const char *path, json_t *run)
{
    demand_members(path, run, "{s:s, s:s, s:I, s:I, s:[], s:[]}", "target", "arguments", "inputs",
                   "operations", "properties", "findings");
    json_t *finding;
    HP_EACH(finding, json_object_get(run, "findings")) {
        demand_members(path, finding, "{s:s, s:s, s:s}", "property", "file", "explanation");
        demand(path, hp_property_named(hp_member_text(finding, "property")) != HP_PROPERTIES,
               "a finding names an unknown property");
    }
}

/* Returns whether all its goals are proved. */
static bool check_tally(const char *path, json_t *tally)
{
    demand_members(path, tally, "{s:I, s:I}", "goals", "proved");
    return json_equal(json_object_get(tally, "goals"), json_object_get(tally, "proved"));
}

/* The same, for a tally that adds up those of its `parts`. */
static bool check_sum(const char *path, json_t *tally, const char *parts)
{
    demand_members(path, tally, "{s:[], s:[]}", parts, "problems");
    const json_t *list = json_object_get(tally, parts);
    demand(path,
           hp_member_total(list, "goals") == hp_member_number(tally, "goals") &&
               hp_member_total(list, "proved") == hp_member_number(tally, "proved"),
           "the goals do not add up");
    return check_tally(path, tally) && hp_member_number(tally, "goals") > 0 &&
           hp_member_length(tally, "problems") == 0;
}

static void check_proofs(const char *path, json_t *proofs)
{
    bool passes = check_sum(path, proofs, "units");
    json_t *unit;
    json_t *property;
    HP_EACH(unit, json_object_get(proofs, "units")) {
        demand_members(path, unit, "{s:s, s:b, s:[]}", "name", "whole", "properties");
        passes &= check_sum(path, unit, "functions");
        HP_EACH(property, json_object_get(unit, "properties"))
            passes &= check_tally(path, property);
    }
    demand(path, json_object_get(proofs, "passed") == json_boolean(passes),
           "\"passed\" disagrees with the goals and problems");
}

static void check_coverage(const char *path, json_t *coverage)
{
    demand_members(path, coverage, "{s:{s:I, s:I}, s:{s:I, s:I}, s:[]}", "lines", "count",
                   "covered", "branches", "count", "covered", "missed");
    const json_t *lines = json_object_get(coverage, "lines");
    const json_t *branches = json_object_get(coverage, "branches");
    const double missed = hp_member_number(lines, "count") - hp_member_number(lines, "covered") +
                          hp_member_number(branches, "count") -
                          hp_member_number(branches, "covered");
    demand(path, missed == (double)hp_member_length(coverage, "missed"),
           "the counts disagree with the list of what was missed");
    bool passes = hp_member_number(lines, "count") > 0;
    const json_t *miss;
    HP_EACH(miss, json_object_get(coverage, "missed"))
        passes &= hp_member_is_true(miss, "excused");
    demand(path, json_object_get(coverage, "passed") == json_boolean(passes),
           "\"passed\" disagrees with what was missed");
}

static void keep(json_t **place, json_t *object, const char *path, const char *kind)
{
    if (*place)
        hp_die("%s is a second file of %s results", path, kind);
    *place = object;
}

void hp_results_read(struct hp_results *results, const char *path)
{
    const struct hp_bytes text = hp_file_read(path);
    json_error_t error;
    json_t *object = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    free(text.data);
    if (!object)
        hp_die("%s:%d: not JSON: %s", path, error.line, error.text);
    if (json_object_get(object, "target")) {
        check_run(path, object);
        json_array_append_new(results->runs, object);
    } else if (json_object_get(object, "units")) {
        check_proofs(path, object);
        keep(&results->proofs, object, path, "proof");
    } else if (json_object_get(object, "branches")) {
        check_coverage(path, object);
        keep(&results->coverage, object, path, "coverage");
    } else {
        hp_die("%s holds no results of fuzzing, a replay, the proofs or coverage", path);
    }
}
