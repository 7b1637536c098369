/* heapproof show */
#include "base/die.h"
#include "cli/commands.h"
#include "trace/text.h"

#include <argp.h>

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a FILE");
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return ARGP_ERR_UNKNOWN;
    *(char **)state->input = argument;
    return 0;
}

int hp_cli_show(int argc, char **argv)
{
    const struct argp command = {
        .parser = parse_option,
        .args_doc = "FILE",
        .doc = "Print a trace of either form as text.",
    };
    char *path = NULL;
    argp_parse(&command, argc, argv, 0, NULL, (void *)&path);
    struct hp_trace trace = {0};
    hp_trace_load(&trace, path);
    hp_text_print(stdout, &trace, "");
    hp_trace_clear(&trace);
    return HP_EXIT_CLEAN;
}
