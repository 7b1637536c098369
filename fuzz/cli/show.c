/* heapproof show */
#include "cli/show.h"

#include "cli/commands.h"
#include "cli/launch.h"
#include "repro/repro.h"
#include "trace/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    AS_C = 0x100,
    TARGET,
    PROPERTY,
};

struct request {
    const char *path;
    bool as_c;
    const char *target;
    const char *property;
};

static const struct argp_option options[] = {
    {"c", AS_C, NULL, 0, "print a C program that fails in the same way", 0},
    {"target", TARGET, "WORDS", 0,
     "with --c: a target and its options in one argument, such as '--lib libfoo.so --strict' (the "
     "finding's, or else the standard names)",
     0},
    {"property", PROPERTY, "NAME", 0,
     "with --c: what a library's program checks, or 'all' (the finding's, or else all)", 0},
    {0},
};

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == AS_C)
        request->as_c = true;
    else if (key == TARGET)
        request->target = argument;
    else if (key == PROPERTY)
        request->property = argument;
    else if (key == ARGP_KEY_ARG && state->arg_num == 0)
        request->path = argument;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a FILE");
    else if (key == ARGP_KEY_END && !request->as_c && (request->target || request->property))
        argp_error(state, "--target and --property go with --c");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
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

/* argp's own options would print help and exit 0, or sleep for an hour. */
/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t refuse_option(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key == '?')
        hp_die("%s is no option of a target", state->argv[state->next - 1]);
    return ARGP_ERR_UNKNOWN;
}

/* The subject points into its words, which last as long as the process. An adapter's program need
 * not exist any more, so its name is parsed as a library's, and then taken back. */
struct hp_subject hp_show_subject(const char *arguments)
{
    static const struct argp_option hidden[] = {
        {.name = "help", .key = '?'},
        {.name = "usage", .flags = OPTION_ALIAS},
        {.name = "HANG", .flags = OPTION_ALIAS},
        {0},
    };
    static char name[] = "heapproof: in the target";
    static char flag[] = "--lib";
    char **argv = hp_need(calloc(strlen(arguments) + 3, sizeof *argv));
    const int count = split(hp_format("%s", arguments), argv + 2);
    if (count == 0)
        hp_die("cannot read the target '%s': it is empty, or a quote is not closed", arguments);
    bool is_adapter = argv[2][0] != '-';
    for (const char *const *target = hp_built_in_targets; *target; target++)
        is_adapter &= strcmp(*target, argv[2]) != 0;
    argv[1] = flag;
    argv[!is_adapter] = name;
    const struct argp command = {.options = hidden, .parser = refuse_option};
    struct hp_subject subject =
        hp_subject_parse(&command, NULL, 0, 0, count + 1 + is_adapter, argv + !is_adapter);
    free((void *)argv);
    if (is_adapter) {
        free(subject.library);
        subject.library = NULL;
    }
    return subject;
}

void hp_show_program(FILE *out, const struct hp_trace *trace, const char *property,
                     const char *arguments, const char *functions)
{
    const enum hp_property named = property ? hp_property_named(property) : HP_PROPERTIES;
    if (property && named == HP_PROPERTIES && strcmp(property, "all") != 0)
        hp_die("unknown property '%s'; `heapproof list` names them", property);
    struct hp_subject subject = {.settings = HP_DEFAULT_SETTINGS, .threads = true};
    if (arguments)
        subject = hp_show_subject(arguments);
    char *library = subject.library ? hp_shell_quote(subject.library) : NULL;
    const struct hp_origin origin = {
        .trace = trace,
        .property = named,
        .ignored = subject.ignored,
        .settings = subject.settings,
        .arguments = arguments,
        .built_in = subject.built_in ? subject.word : NULL,
        .library = library,
        .functions = functions,
        .prefix = subject.prefix,
        .renames = subject.renames,
        .threads = subject.threads,
    };
    if (arguments && !library)
        hp_repro_write_for_adapter(out, &origin);
    else
        hp_repro_write_standalone(out, &origin);
    free(library);
}

/* What a library defines, found by loading it; from malloc. NULL for any other target. */
static char *ask_functions(const char *arguments)
{
    struct hp_subject subject = hp_show_subject(arguments);
    if (!subject.library)
        return NULL;
    struct hp_launch server = hp_server_start(&subject, false);
    char *functions = hp_format("%s", server.client.board->description.functions);
    hp_launch_end(&server);
    return functions;
}

/* The rest of a comment line that a saved finding has, from malloc; or NULL. An editor may have
 * added spaces at the end, or a byte order mark at the start. */
static char *noted(const char *text, const char *start)
{
    text += strspn(text, "\xef\xbb\xbf");
    for (const char *line = strstr(text, start); line; line = strstr(line + 1, start)) {
        if (line != text && !strchr("\r\n", line[-1]))
            continue;
        const char *rest = line + strlen(start);
        size_t length = strcspn(rest, "\r\n");
        while (length > 0 && strchr(" \t", rest[length - 1]))
            length--;
        return hp_need(strndup(rest, length));
    }
    return NULL;
}

/* Only a target on the command line is ever loaded: one that a file names may be anything. */
static void show_as_c(const struct request *request)
{
    const struct hp_bytes contents = hp_file_read(request->path);
    char *property = noted(contents.data, "# property: ");
    char *target = noted(contents.data, "# target: ");
    char *functions =
        request->target ? ask_functions(request->target) : noted(contents.data, "# functions: ");
    struct hp_trace trace = {0};
    hp_trace_adopt(&trace, request->path, contents);
    hp_show_program(stdout, &trace, request->property ? request->property : property,
                    request->target ? request->target : target, functions);
    hp_trace_clear(&trace);
    free(property);
    free(target);
    free(functions);
}

static void show_as_text(const char *path)
{
    struct hp_trace trace = {0};
    hp_trace_load(&trace, path);
    hp_text_print(stdout, &trace, "");
    hp_trace_clear(&trace);
}

int hp_cli_show(int argc, char **argv)
{
    if (hp_cli_asks_for_svg(argc, argv))
        return hp_cli_show_svg(argc, argv);
    const struct argp command = {
        .options = options,
        .parser = parse_option,
        .args_doc = "FILE",
        .doc = "Print a trace of either form as text, or as a C program.\v"
               "To draw the heap instead: heapproof show --svg TARGET FILE",
    };
    struct request request = {0};
    argp_parse(&command, argc, argv, 0, NULL, &request);
    if (request.as_c)
        show_as_c(&request);
    else
        show_as_text(request.path);
    return HP_EXIT_CLEAN;
}
