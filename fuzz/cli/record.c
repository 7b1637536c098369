/* heapproof record */
#include "base/die.h"
#include "cli/commands.h"
#include "cli/layout.h"
#include "record/program.h"
#include "record/recording.h"
#include "trace/trace.h"

#include <argp.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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
    char *end = NULL;
    switch (key) {
    case 'o':
        options->output = argument;
        return 0;
    case 'n':
        options->max_operations = strtoull(argument, &end, 10);
        if (*end != '\0' || options->max_operations == 0 || options->max_operations > HP_MAX_OPS)
            hp_die("--max-operations takes a number from 1 to %d, not '%s'", HP_MAX_OPS, argument);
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

struct trace_file {
    FILE *out;
    const char *path;
    bool is_nameless;
};

/* The file has no name until it is whole, so no failure leaves half a trace or costs an old one. A
 * pipe, a device, a link, or a file where the system cannot do that, is written in place. */
static struct trace_file open_trace(const char *path)
{
    struct stat status;
    int file = -1;
    if (lstat(path, &status) == 0 ? S_ISREG(status.st_mode) : errno == ENOENT) {
        char *folder = hp_format("%.*s.", (int)(basename(path) - path), path);
        file = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
        free(folder);
    }
    FILE *out = file >= 0 ? fdopen(file, "w") : fopen(path, "we");
    if (!out)
        hp_die("cannot write %s: %s", path, strerror(errno));
    fputs("# Recorded by heapproof record.\n", out);
    return (struct trace_file){out, path, file >= 0};
}

static bool give_name(int file, const char *path)
{
    char *source = hp_format("/proc/self/fd/%d", file);
    char *draft = hp_format("%.*s.heapproof-%d", (int)(basename(path) - path), path, getpid());
    const bool is_named = linkat(AT_FDCWD, source, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0 &&
                          rename(draft, path) == 0;
    const int cause = errno;
    unlink(draft);
    free(draft);
    free(source);
    errno = cause;
    return is_named;
}

static void close_trace(const struct trace_file *file, uint64_t operations)
{
    errno = EIO; /* for an earlier failure, unless this last write fails too and says why */
    fprintf(file->out, "# operations: %" PRIu64 "\n", operations);
    if (fflush(file->out) != 0 || ferror(file->out) ||
        (file->is_nameless && !give_name(fileno(file->out), file->path)) || fclose(file->out) != 0)
        hp_die("cannot write %s: %s", file->path, strerror(errno));
}

static void tell_of_gaps(const struct hp_writer *writer, const char *program)
{
    static const char *const reasons[] = {
        [HP_WRITER_OPERATION_LIMIT] = "the limit that --max-operations sets",
        [HP_WRITER_LIVE_LIMIT] = "as a trace can have no more live blocks",
        [HP_WRITER_LOG_FULL] = "as the log is full",
    };
    if (writer->state != HP_WRITER_OPEN) {
        char *note = hp_format("recording stopped at %" PRIu64 " operations, %s\n",
                               writer->operations, reasons[writer->state]);
        fprintf(writer->out, "# %s", note);
        fprintf(stderr, "heapproof: %s", note);
        free(note);
    } else if (writer->operations == 0) {
        fprintf(stderr,
                "heapproof: the trace is empty: %s allocated nothing, or has its own malloc\n",
                program);
    }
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
    const struct trace_file file = open_trace(options.output);
    struct hp_writer writer = {
        .out = file.out, .max_operations = options.max_operations, .max_live = HP_MAX_LIVE};
    const struct hp_recording recording = hp_record(options.command, library, &writer);
    free(library);
    if (recording.spawn_error != 0)
        hp_die("cannot run %s: %s", program, strerror(recording.spawn_error));
    if (recording.processes == 0)
        hp_die("%s ran, but did not load the recorder's library: its interpreter may be static or "
               "setuid, or it may have failed to start",
               program);
    tell_of_gaps(&writer, program);
    close_trace(&file, writer.operations);
    hp_writer_destroy(&writer);
    return end_like(recording.wait_status);
}
