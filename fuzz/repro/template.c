/* Prints the lines of a template that a set of features selects. */
#include "repro/template.h"

#include "base/die.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const struct hp_template *template, const char *condition)
{
    char *words = hp_format("%s", condition);
    bool earlier = false;
    bool term = true;
    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, " ");
        const bool negated = *word == '!';
        if (strcmp(word, "||") == 0) {
            earlier |= term;
            term = true;
        } else if (strcmp(word, "&&") != 0) {
            term &= template->has(template->context, word + negated) != negated;
        }
    }
    free(words);
    return earlier || term;
}

static const char *after(const char *line, const char *start)
{
    return strncmp(line, start, strlen(start)) == 0 ? line + strlen(start) : NULL;
}

void hp_template_print(FILE *out, const struct hp_template *template)
{
    uint32_t hidden = 0; /* a bit for each open `#if`, the innermost lowest */
    for (const char *const *line = template->lines; *line; line++) {
        const char *condition = after(*line, "#if ");
        const char *name = after(*line, "#insert ");
        if (condition)
            hidden = hidden << 1 | !holds(template, condition);
        else if (after(*line, "#else"))
            hidden ^= 1;
        else if (after(*line, "#endif"))
            hidden >>= 1;
        else if (!hidden && name)
            template->insert(template->context, out, name);
        else if (!hidden)
            fprintf(out, "%s\n", *line);
    }
}
