/* The fork server and its workers. */
#include "engine/server.h"

#include "engine/executor.h"
#include "engine/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static char hear(int channel)
{
    char word = 0;
    while (read(channel, &word, 1) < 0 && errno == EINTR)
        continue;
    if (!word)
        _exit(HP_EXIT_CLEAN);
    return word;
}

static _Noreturn void work(struct hp_executor *executor, struct hp_counters counters, int channel)
{
    struct hp_board *board = executor->board;
    board->runner = getpid();
    for (;;) {
        hp_executor_run(executor);
        for (size_t i = 0; i < counters.size; i++) {
            board->coverage[i] = counters.start[i];
            counters.start[i] = 0;
        }
        if (board->last)
            _exit(HP_EXIT_CLEAN);
        hp_channel_say(channel, HP_WORD_READY);
        hear(channel);
    }
}

void hp_serve(struct hp_executor *executor, struct hp_counters counters, int channel)
{
    hp_die_into(executor->board->trouble);
    executor->board->server = getpid();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGCHLD, SIG_DFL);
    hp_channel_say(channel, HP_WORD_READY);
    for (;;) {
        /* Anything else was meant for a worker that died first. */
        if (hear(channel) != HP_WORD_NEW)
            continue;
        const pid_t worker = hp_process_fork();
        if (worker == 0)
            work(executor, counters, channel);
        while (waitpid(worker, &executor->board->status, 0) < 0 && errno == EINTR)
            continue;
        hp_channel_say(channel, HP_WORD_ENDED);
    }
}
