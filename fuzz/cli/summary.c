/* What a command did and found, as a closing line or as one JSON object. */
#include "cli/summary.h"

#include "base/file.h"
#include "engine/process.h"

#include <stdlib.h>

json_t *hp_json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *ascii = hp_format("%s", text);
    for (char *next = ascii; *next; next++)
        if ((unsigned char)*next > '~')
            *next = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *hp_json_properties(uint32_t properties)
{
    json_t *names = json_array();
    for (unsigned property = 0; property < HP_PROPERTIES; property++)
        if (properties & HP_BIT(property))
            json_array_append_new(names, json_string(hp_property_names[property]));
    return names;
}

void hp_json_print(const json_t *object)
{
    json_dumpf(object, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
}

struct hp_summary hp_summary_start(const struct hp_subject *subject)
{
    return (struct hp_summary){subject, hp_now(),
                               json_pack("{s:o, s:o}", "target", hp_json_text(subject->word),
                                         "arguments", hp_json_text(subject->arguments)),
                               json_array()};
}

FILE *hp_summary_stream(const struct hp_summary *summary)
{
    return summary->subject->json ? stderr : stdout;
}

void hp_summary_add(struct hp_summary *summary, const struct hp_case *found, bool was_saved)
{
    struct hp_bytes words = {0};
    FILE *explanation = hp_need(open_memstream(&words.data, &words.size));
    hp_case_print(explanation, found, summary->subject, was_saved);
    fclose(explanation);
    fputs(words.data, hp_summary_stream(summary));
    fflush(hp_summary_stream(summary));
    words.data[words.size - 1] = '\0'; /* the blank line that parts it from the next */
    json_array_append_new(
        summary->findings,
        json_pack("{s:s, s:o, s:o, s:b, s:I, s:f, s:o}", "property",
                  hp_property_names[found->finding.property], "file", hp_json_text(found->file),
                  "message", hp_json_text(found->finding.message), "confirmed", found->confirmed,
                  "steps", (json_int_t)found->trace.length, "seconds", found->seconds,
                  "explanation", hp_json_text(words.data)));
    free(words.data);
}

void hp_summary_count(struct hp_summary *summary, const struct hp_description *description,
                      const struct hp_tally *tally, uint64_t skipped)
{
    json_object_update_new(
        summary->object,
        json_pack("{s:I, s:I, s:f, s:f, s:I, s:I, s:o, s:O}", "inputs", (json_int_t)tally->inputs,
                  "operations", (json_int_t)tally->calls, "seconds", hp_now() - summary->started,
                  "mean_block_size", (double)tally->block_bytes / (double)HP_MAX(tally->blocks, 1),
                  "bytes_verified", (json_int_t)tally->verified_bytes, "giant_calls_skipped",
                  (json_int_t)skipped, "properties",
                  hp_json_properties(description->properties & ~summary->subject->ignored),
                  "findings", summary->findings));
}

static double number(const struct hp_summary *summary, const char *key)
{
    return json_number_value(json_object_get(summary->object, key));
}

int hp_summary_print(const struct hp_summary *summary)
{
    const size_t findings = json_array_size(summary->findings);
    const double inputs = number(summary, "inputs");
    FILE *out = hp_summary_stream(summary);
    if (number(summary, "giant_calls_skipped") > 0)
        fprintf(out,
                "%.0f calls for 64 MiB or more were skipped, since the allocator touches all of "
                "such a block\n",
                number(summary, "giant_calls_skipped"));
    if (findings)
        fprintf(out, "%s: %zu finding%s", summary->subject->word, findings,
                findings > 1 ? "s" : "");
    else
        fprintf(out, "%s: nothing found", summary->subject->word);
    fprintf(out, " in %.0f input%s, %.0f operations, %.1f s\n", inputs, inputs == 1 ? "" : "s",
            number(summary, "operations"), number(summary, "seconds"));
    if (summary->subject->json)
        hp_json_print(summary->object);
    return findings ? HP_EXIT_FINDING : HP_EXIT_CLEAN;
}
