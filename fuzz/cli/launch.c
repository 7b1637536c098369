/* Starts a target's program with a board, as a server or as a fuzzer. */
#include "cli/launch.h"

#include "cli/layout.h"
#include "engine/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_TAIL = 1 << 16,
    START_SECONDS = 10,
    LOOK_MS = 20,
};

struct hp_launch hp_launch_prepare(const struct hp_subject *subject)
{
    struct hp_launch launch = {.client.channel = -1, .log = memfd_create("log", MFD_CLOEXEC)};
    if (launch.log < 0 || fcntl(launch.log, F_SETFL, O_APPEND) != 0)
        hp_die("cannot make a log in memory: %s", strerror(errno));
    launch.client.board = hp_board_create(&launch.board_descriptor);
    launch.client.board->settings = subject->settings;
    launch.client.board->verdict.ignored = subject->ignored;
    return launch;
}

/* Ours come first, so that the user's own settings win. */
static void extend_variable(const char *name, const char *ours)
{
    const char *theirs = getenv(name);
    setenv(name, theirs ? hp_format("%s:%s", ours, theirs) : ours, 1);
}

static void set_environment(const struct hp_launch *launch, const struct hp_subject *subject,
                            int channel, bool symbolize)
{
    setenv(HP_BOARD_VARIABLE, hp_format("%5d %5d", launch->board_descriptor, channel), 1);
    extend_variable("ASAN_OPTIONS", symbolize ? "symbolize=1" : "symbolize=0");
    extend_variable("UBSAN_OPTIONS", symbolize ? "symbolize=1" : "symbolize=0");
    if (!subject->library)
        return;
    /* Allocators use the fast kind of thread-local storage, of which dlopen keeps little spare. */
    extend_variable("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=65536");
    setenv("HEAPPROOF_LIB", subject->library, 1);
    setenv("HEAPPROOF_PREFIX", subject->prefix ? subject->prefix : "", 1);
    setenv("HEAPPROOF_RENAMES", subject->renames ? subject->renames : "", 1);
    setenv("HEAPPROOF_THREADS", subject->threads ? "1" : "", 1);
    setenv("HEAPPROOF_READS", subject->reads_live_blocks ? "1" : "", 1);
}

void hp_launch_start(struct hp_launch *launch, const struct hp_subject *subject, char **arguments,
                     bool symbolize)
{
    int ends[2];
    hp_channel_open(ends);
    launch->process = hp_process_fork();
    if (launch->process != 0) {
        close(ends[1]);
        if (launch->client.channel >= 0)
            close(launch->client.channel);
        launch->client.channel = ends[0];
        return;
    }
    hp_die_into(launch->client.board->trouble);
    setpgid(0, 0); /* Ctrl-C reaches the command alone, which then stops this in good order */
    personality(ADDR_NO_RANDOMIZE); /* where that is allowed, a replay sees the same addresses */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (!freopen("/dev/null", "r", stdin))
        hp_die("cannot read /dev/null: %s", strerror(errno));
    dup2(launch->log, STDOUT_FILENO);
    dup2(launch->log, STDERR_FILENO);
    fcntl(launch->board_descriptor, F_SETFD, 0);
    fcntl(ends[1], F_SETFD, 0);
    set_environment(launch, subject, ends[1], symbolize);
    arguments[0] = subject->program;
    execv(subject->program, arguments);
    hp_die("cannot run it: %s", strerror(errno));
}

void hp_launch_end(struct hp_launch *launch)
{
    if (launch->process > 0) {
        kill(launch->process, SIGKILL);
        waitpid(launch->process, NULL, 0);
    }
    close(launch->client.channel);
    close(launch->board_descriptor);
    close(launch->log);
    hp_board_detach(launch->client.board);
}

char *hp_launch_log(const struct hp_launch *launch)
{
    char *text = hp_need(calloc(LOG_TAIL + 1, 1));
    const off_t size = lseek(launch->log, 0, SEEK_END);
    if (pread(launch->log, text, LOG_TAIL, HP_MAX(size, LOG_TAIL) - LOG_TAIL) < 0)
        text[0] = '\0';
    return text;
}

void hp_launch_clear_log(const struct hp_launch *launch)
{
    if (ftruncate(launch->log, 0) != 0)
        hp_die("cannot empty the log: %s", strerror(errno));
}

void hp_launch_die(const struct hp_launch *launch, const struct hp_subject *subject, int status)
{
    const struct hp_board *board = launch->client.board;
    if (board->trouble[0])
        hp_die("%s: %s", subject->word, board->trouble);
    const char *log = hp_launch_log(launch);
    const char *end = WIFSIGNALED(status) ? hp_format("died of signal %d", WTERMSIG(status))
                                          : hp_format("exited with status %d", WEXITSTATUS(status));
    const char *meaning = "without answering: is it a heapproof target? (--lib takes a library)";
    if (board->description.name[0])
        meaning = "while no allocator call was running";
    else if (subject->library)
        meaning = "while the library was being loaded";
    else if (board->verdict.hook == HP_HOOK_SETUP)
        meaning = "during the adapter's `setup`";
    else if (WIFSIGNALED(status))
        meaning = "as it started: if it defines malloc itself, build a library and use --lib";
    hp_die("%s: the process %s %s%s%s", subject->word, end, meaning, *log ? "\n" : "",
           log + HP_MAX(strlen(log), 2000) - 2000);
}

static bool await_ready(struct hp_launch *server, int *status)
{
    const double deadline = hp_now() + (double)START_SECONDS;
    int word = -1;
    while (word < 0 && hp_now() < deadline &&
           hp_process_vitals(server->process).resident <
               server->client.board->settings.memory_limit)
        word = hp_client_hear(&server->client, LOOK_MS);
    if (word == HP_WORD_READY)
        return true;
    if (word < 0)
        snprintf(server->client.board->trouble, HP_MESSAGE_SIZE, "it hung or ate memory %s",
                 server->client.board->verdict.hook == HP_HOOK_SETUP
                     ? "while it was being set up"
                     : "before its first call; is it a heapproof target?");
    if (word != 0)
        kill(server->process, SIGKILL);
    waitpid(server->process, status, 0);
    server->process = 0;
    return false;
}

struct hp_launch hp_server_start(struct hp_subject *subject, bool symbolize)
{
    for (bool first = true;; first = false) {
        struct hp_launch server = hp_launch_prepare(subject);
        struct hp_board *board = server.client.board;
        board->settings.serves = board->settings.thorough = board->last = true;
        /* The flag ends a libFuzzer program that is not one of ours. */
        hp_launch_start(&server, subject, (char *[]){NULL, (char[]){"-runs=0"}, NULL}, symbolize);
        int status = 0;
        if (await_ready(&server, &status)) {
            free(subject->functions);
            subject->functions = hp_format("%s", board->description.functions);
            return server;
        }
        const bool needs_asan = subject->library && strstr(board->trouble, "symbol: __asan_");
        char *program = first && needs_asan ? hp_layout_program("lib-asan") : NULL;
        if (!program)
            hp_launch_die(&server, subject, status);
        subject->program = program;
        hp_launch_end(&server);
    }
}

enum hp_outcome hp_server_run(struct hp_launch *server, const struct hp_subject *subject,
                              const struct hp_trace *trace)
{
    const struct hp_board *board = server->client.board;
    hp_launch_clear_log(server);
    const enum hp_outcome outcome = hp_client_replay(&server->client, trace);
    if (outcome == HP_OUTCOME_TROUBLE)
        hp_launch_die(server, subject, board->status ? board->status : SIGKILL);
    return outcome;
}
