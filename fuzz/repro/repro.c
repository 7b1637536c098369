/* Reads what a trace was run on, and picks the writer. */
#include "repro/repro.h"

#include "cli/launch.h"
#include "repro/origin.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>
#include <wordexp.h>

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

char *hp_repro_op_text(const struct hp_trace *trace, size_t index)
{
    struct hp_bytes text = {0};
    FILE *out = hp_need(open_memstream(&text.data, &text.size));
    hp_text_print_op(out, trace, index);
    fclose(out);
    return text.data;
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

/* The subject points into `words`. An adapter's program need not exist any more, so its name is
 * parsed as a library's, and then taken back. */
static struct hp_subject parse_subject(const char *arguments, wordexp_t *words)
{
    words->we_offs = 2;
    if (wordexp(arguments, words, WRDE_DOOFFS | WRDE_NOCMD | WRDE_UNDEF) != 0 || !words->we_wordc)
        hp_die("cannot read the target '%s': quote it as for a shell", arguments);
    const bool is_library = words->we_wordv[2][0] == '-';
    char **argv = hp_need(calloc(words->we_wordc + 3, sizeof *argv));
    int argc = 0;
    static char name[] = "heapproof show: in the target";
    static char flag[] = "--lib";
    argv[argc++] = name;
    if (!is_library)
        argv[argc++] = flag;
    for (size_t i = 0; i < words->we_wordc; i++)
        argv[argc++] = words->we_wordv[2 + i];
    struct hp_subject subject = hp_subject_parse(&(struct argp){0}, NULL, 0, 0, argc, argv);
    free((void *)argv);
    if (!is_library) {
        free(subject.library);
        subject.library = NULL;
    }
    for (const char *const *target = hp_built_in_targets; *target; target++)
        subject.built_in |= !is_library && strcmp(*target, subject.word) == 0;
    return subject;
}

static void clear(struct hp_subject *subject, wordexp_t *words)
{
    free(subject->program);
    free(subject->library);
    free(subject->renames);
    free(subject->arguments);
    wordfree(words);
}

char *hp_repro_ask_functions(const char *target_arguments)
{
    wordexp_t words = {0};
    struct hp_subject subject = parse_subject(target_arguments, &words);
    char *functions = NULL;
    if (subject.library) {
        struct hp_launch server = hp_server_start(&subject, false);
        functions = hp_format("%s", server.client.board->description.functions);
        hp_launch_end(&server);
    }
    clear(&subject, &words);
    return functions;
}

void hp_repro_write(FILE *out, const struct hp_trace *trace, const char *property,
                    const char *target_arguments, const char *functions)
{
    wordexp_t words = {0};
    struct hp_origin origin = {
        .trace = trace,
        .property = property ? hp_property_named(property) : HP_PROPERTIES,
        .arguments = target_arguments,
        .functions = functions,
        .subject = {.settings = HP_DEFAULT_SETTINGS, .threads = true},
    };
    if (property && origin.property == HP_PROPERTIES)
        hp_die("unknown property '%s'; `heapproof list` names them", property);
    if (target_arguments)
        origin.subject = parse_subject(target_arguments, &words);
    if (target_arguments && !origin.subject.library)
        hp_repro_write_for_adapter(out, &origin);
    else
        hp_repro_write_standalone(out, &origin);
    clear(&origin.subject, &words);
}
