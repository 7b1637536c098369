/* Puts users' text into a C program, where it stays text. */
#include "repro/text.h"

#include <string.h>

static bool is_printable(char letter)
{
    return letter >= ' ' && letter <= '~';
}

void hp_repro_print_comment(FILE *out, const char *text)
{
    for (; *text; text++) {
        fputc(is_printable(*text) ? *text : '_', out);
        /* These would end or open a comment, or start a trigraph. */
        if (!strncmp(text, "*/", 2) || !strncmp(text, "/*", 2) || !strncmp(text, "??", 2))
            fputc('\\', out);
    }
}

void hp_repro_print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++) {
        if (is_printable(*text) && !strchr("\"\\?", *text))
            fputc(*text, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*text);
    }
    fputc('"', out);
}

void hp_repro_print_title(FILE *out, const struct hp_origin *origin)
{
    if (origin->property == HP_PROPERTIES)
        fputs("/* Runs a heapproof trace on ", out);
    else
        fprintf(out, "/* Shows the property %s broken, as heapproof found with: ",
                hp_property_names[origin->property]);
    hp_repro_print_comment(out, origin->arguments ? origin->arguments : "any malloc");
    fputs("\n *\n", out);
}
