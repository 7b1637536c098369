/* heapproof minimize */
#include "cli/commands.h"
#include "cli/replayer.h"
#include "trace/text.h"

#include <stdlib.h>

struct options {
    const char *out;
    double seconds;
};

enum {
    OUT = 0x100,
    TIME,
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    if (key == OUT)
        options->out = argument;
    else if (key == TIME)
        options->seconds = hp_option_seconds(state, "--time", argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int hp_cli_minimize(int argc, char **argv)
{
    static const struct argp_option table[] = {
        {"out", OUT, "DIR", 0, "save the result in DIR/findings (" HP_DEFAULT_OUT ")", 0},
        {"time", TIME, "SECONDS", 0, "stop shrinking after this long (60)", 0},
        {0},
    };
    const struct argp command = {
        .options = table,
        .parser = parse_option,
        .args_doc = "TARGET FILE",
        .doc = "Shrink a trace while the same property stays broken. FILE is left as it is.",
    };
    struct options options = {HP_DEFAULT_OUT, 60};
    struct hp_subject subject = hp_subject_parse(&command, &options, 1, 1, argc, argv);
    struct hp_trace trace = {0};
    hp_trace_load(&trace, subject.operands[0]);
    struct hp_replayer replayer = hp_replayer_start(&subject);
    if (!hp_replayer_passes(&replayer, &trace)) {
        char *folder = hp_format("%s/findings", options.out);
        struct hp_case found = hp_case_from(&replayer.server);
        hp_folder_make(folder);
        hp_catch_interrupts();
        if (hp_case_pursue(&found, &subject, replayer.server.client.board, folder, options.seconds))
            hp_summary_add(&replayer.summary, &found, true);
        hp_case_clear(&found);
        free(folder);
    }
    hp_trace_clear(&trace);
    return hp_replayer_finish(&replayer);
}
