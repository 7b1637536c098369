/* heapproof show */
#include "base/die.h"
#include "cli/commands.h"
#include "repro/repro.h"
#include "trace/text.h"

#include <argp.h>
#include <stdlib.h>
#include <string.h>

enum {
    AS_C = 0x100,
    TARGET,
    PROPERTY,
};

struct request {
    const char *path;
    int form; /* an option's key, or 0 for text */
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
        request->form = key;
    else if (key == TARGET)
        request->target = argument;
    else if (key == PROPERTY)
        request->property = argument;
    else if (key == ARGP_KEY_ARG && state->arg_num == 0)
        request->path = argument;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a FILE");
    else if (key == ARGP_KEY_END && request->form != AS_C && (request->target || request->property))
        argp_error(state, "--target and --property go with --c");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* The rest of a comment line that a saved finding has, from malloc; or NULL. */
static char *noted(const char *text, const char *start)
{
    for (const char *line = strstr(text, start); line; line = strstr(line + 1, start)) {
        const char *rest = line + strlen(start);
        if (line == text || line[-1] == '\n')
            return hp_need(strndup(rest, strcspn(rest, "\r\n")));
    }
    return NULL;
}

/* Only a target on the command line is ever loaded: one that a file names may be anything. */
static void show_as_c(const struct request *request, const struct hp_trace *trace, const char *text)
{
    char *property = noted(text, "# property: ");
    char *target = noted(text, "# target: ");
    char *functions =
        request->target ? hp_repro_ask_functions(request->target) : noted(text, "# functions: ");
    const char *checked = request->property ? request->property : property;
    hp_repro_write(stdout, trace, checked && strcmp(checked, "all") == 0 ? NULL : checked,
                   request->target ? request->target : target, functions);
    free(property);
    free(target);
    free(functions);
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
    const struct hp_bytes contents = hp_file_read(request.path);
    char *text = hp_need(strdup(contents.data)); /* the parser writes into its own */
    struct hp_trace trace = {0};
    hp_trace_adopt(&trace, request.path, contents);
    if (request.form == AS_C)
        show_as_c(&request, &trace, text);
    else
        hp_text_print(stdout, &trace, "");
    hp_trace_clear(&trace);
    free(text);
    return HP_EXIT_CLEAN;
}
