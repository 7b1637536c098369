/* heapproof record */
#include "base/die.h"
#include "cli/commands.h"
#include "cli/layout.h"
#include "cli/subject.h"
#include "record/draft.h"
#include "record/program.h"
#include "record/recording.h"
#include "trace/trace.h"

#include <argp.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#define NO_ROOM "could not map the log: %s; a lower --max-operations makes it smaller"

struct options {
    const char *output;
    uint64_t max_operations;
    char **command;
};

static const struct argp_option known_options[] = {
    {"output", 'o', "FILE", 0, "write the trace to FILE", 0},
    {"max-operations", 'n', "N", 0, "stop recording after N operations (default 10000000)", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case 'n':
        options->max_operations =
            hp_option_count(state, "--max-operations", argument, 1, HP_MAX_OPS);
        return 0;
    case ARGP_KEY_ARG:
        options->command = &state->argv[state->next - 1];
        state->next = state->argc;
        return 0;
    case ARGP_KEY_END:
        if (!options->output || !options->output[0] || !options->command)
            argp_error(state, options->command ? "-o FILE is missing" : "PROGRAM is missing");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* In the trace, and on standard error. */
static void tell(FILE *out, char *note)
{
    fprintf(out, "# %s\n", note);
    fprintf(stderr, "heapproof: %s\n", note);
    free(note);
}

static void tell_of_gaps(const struct hp_recording *recording, const struct hp_writer *writer)
{
    static const char *const reasons[] = {
        [HP_WRITER_OPERATION_LIMIT] = "the limit that --max-operations sets",
        [HP_WRITER_LIVE_LIMIT] = "as a trace can have no more live blocks",
        [HP_WRITER_LOG_FULL] = "as the log is full",
        [HP_WRITER_OUT_OF_MEMORY] = "as the recorder ran out of memory (see ulimit -v)",
        [HP_WRITER_LOG_DAMAGED] = "as a stray write by the program damaged the log",
    };
    if (recording->map_error != 0)
        tell(writer->out,
             hp_format("a process is left out, as it " NO_ROOM, strerror(recording->map_error)));
    if (writer->state != HP_WRITER_OPEN)
        tell(writer->out, hp_format("recording stopped at %" PRIu64 " operations, %s",
                                    writer->operations, reasons[writer->state]));
    else if (writer->operations == 0)
        tell(writer->out,
             hp_format("the trace is empty: the program allocated nothing, or has its own malloc"));
}

/* Dies by the program's signal if it had one, but with no core dump of the recorder. */
static int end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    const int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

int hp_cli_record(int argc, char **argv)
{
    static const struct argp parser = {
        .options = known_options,
        .parser = parse_option,
        .args_doc = "-o FILE -- PROGRAM [ARGUMENT...]",
        .doc = "Run PROGRAM, and write the allocation calls of its threads and child processes as "
               "a text trace: sizes and order, and nothing else. It exits as PROGRAM does.",
    };
    struct options options = {.max_operations = 10000000};
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &options);
    const char *program = options.command[0];
    const char *obstacle = hp_preload_obstacle(program);
    if (obstacle)
        hp_die("cannot record %s: it %s", program, obstacle);

    char *library = hp_layout_find("fuzz/record", HP_INSTALLED_PROGRAMS, "libheapproof-record.so");
    if (!library)
        hp_die("libheapproof-record.so was not built or installed; it needs glibc 2.35 or later");
    struct hp_draft draft = hp_draft_open(options.output);
    fputs("# Recorded by heapproof record.\n", draft.out);
    struct hp_writer writer = {.out = draft.out, .max_operations = options.max_operations};
    const struct hp_recording recording = hp_record(options.command, library, &writer);
    free(library);
    if (recording.spawn_error != 0)
        hp_die("cannot run %s: %s", program, strerror(recording.spawn_error));
    if (!recording.was_loaded && recording.map_error != 0)
        hp_die("%s ran, but " NO_ROOM, program, strerror(recording.map_error));
    if (!recording.was_loaded)
        hp_die("%s ran, but did not load the recorder's library: its interpreter may be static or "
               "setuid, or it may have failed to start",
               program);
    tell_of_gaps(&recording, &writer);
    fprintf(draft.out, "# operations: %" PRIu64 "\n", writer.operations);
    hp_draft_finish(&draft);
    if (writer.state == HP_WRITER_OUT_OF_MEMORY || writer.state == HP_WRITER_LOG_DAMAGED)
        return HP_EXIT_TROUBLE;
    return end_like(recording.wait_status);
}
