/* Reads what a trace was run on, and picks the writer. */
#include "repro/repro.h"

#include "cli/launch.h"
#include "repro/origin.h"
#include "trace/text.h"

#include <stdlib.h>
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

/* Splits `text` in place as a shell would, but expands nothing. Returns the number of words. */
static int split(char *text, char **words)
{
    int count = 0;
    char *to = text;
    for (const char *from = text + strspn(text, " \t"); *from; from += strspn(from, " \t")) {
        char quote = '\0';
        words[count++] = to;
        for (; *from && (quote || !strchr(" \t", *from)); from++) {
            if (*from == quote)
                quote = '\0';
            else if (!quote && strchr("'\"", *from))
                quote = *from;
            else if (!quote && *from == '\\' && from[1])
                *to++ = *++from;
            else
                *to++ = *from;
        }
        if (quote)
            return 0;
        from += *from != '\0';
        *to++ = '\0';
    }
    return count;
}

/* The subject points into `*words`, which is from malloc. An adapter's program need not exist any
 * more, so its name is parsed as a library's, and then taken back. */
static struct hp_subject parse_subject(const char *arguments, char **words)
{
    static char name[] = "heapproof show: in the target";
    static char flag[] = "--lib";
    char **argv = hp_need(calloc(strlen(arguments) + 3, sizeof *argv));
    *words = hp_format("%s", arguments);
    const int count = split(*words, argv + 2);
    if (count == 0)
        hp_die("cannot read the target '%s': it is empty, or a quote is not closed", arguments);
    const bool is_library = argv[2][0] == '-';
    argv[1] = flag;
    argv[is_library] = name;
    struct hp_subject subject =
        hp_subject_parse(&(struct argp){0}, NULL, 0, 0, count + 2 - is_library, argv + is_library);
    free((void *)argv);
    if (!is_library) {
        free(subject.library);
        subject.library = NULL;
    }
    for (const char *const *target = hp_built_in_targets; *target; target++)
        subject.built_in |= !is_library && strcmp(*target, subject.word) == 0;
    return subject;
}

static void clear(struct hp_subject *subject, char *words)
{
    free(subject->program);
    free(subject->library);
    free(subject->renames);
    free(subject->arguments);
    free(words);
}

char *hp_repro_ask_functions(const char *target_arguments)
{
    char *words = NULL;
    struct hp_subject subject = parse_subject(target_arguments, &words);
    char *functions = NULL;
    if (subject.library) {
        struct hp_launch server = hp_server_start(&subject, false);
        functions = hp_format("%s", server.client.board->description.functions);
        hp_launch_end(&server);
    }
    clear(&subject, words);
    return functions;
}

void hp_repro_write(FILE *out, const struct hp_trace *trace, const char *property,
                    const char *target_arguments, const char *functions)
{
    char *words = NULL;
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
    clear(&origin.subject, words);
}
