/* heapproof show --svg */
#include "cli/draw.h"

#include "cli/commands.h"
#include "report/picture.h"
#include "trace/text.h"

#include <string.h>

enum {
    SVG = 0x100
};

void hp_draw(FILE *out, struct hp_launch *server, const struct hp_subject *subject,
             const struct hp_trace *trace, double deadline)
{
    struct hp_board *board = server->client.board;
    board->history.wanted = true;
    board->history.deadline = deadline;
    const enum hp_outcome outcome = hp_server_run(server, subject, trace);
    board->history.cut |= outcome == HP_OUTCOME_PASSED_OVER;
    hp_picture_write(out, subject->word, trace, &board->history,
                     outcome == HP_OUTCOME_FINDING ? &board->verdict.finding : NULL);
}

bool hp_cli_asks_for_svg(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--svg") == 0)
            return true;
    return false;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    (void)state;
    return key == SVG ? 0 : ARGP_ERR_UNKNOWN;
}

int hp_cli_show_svg(int argc, char **argv)
{
    static const struct argp_option table[] = {
        {"svg", SVG, NULL, 0, "print a picture of the heap", 0},
        {0},
    };
    const struct argp command = {
        .options = table,
        .parser = parse_option,
        .args_doc = "--svg TARGET FILE",
        .doc = "Run a trace, and draw the heap over time with any finding marked.",
    };
    struct hp_subject subject = hp_subject_parse(&command, NULL, 1, 1, argc, argv);
    if (subject.json)
        hp_die("--svg and --json cannot share standard output");
    struct hp_trace trace = {0};
    hp_trace_load(&trace, subject.operands[0]);
    struct hp_launch server = hp_server_start(&subject, false);
    hp_draw(stdout, &server, &subject, &trace, 0);
    hp_launch_end(&server);
    hp_trace_clear(&trace);
    return HP_EXIT_CLEAN;
}
