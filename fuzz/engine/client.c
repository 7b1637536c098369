/* Has the fork server run traces, and watches the worker meanwhile. */
#include "engine/server.h"

#include "engine/process.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LONG_RUN = 8 /* looks, after which a worker should have whichever core is free */
};

void hp_channel_open(int ends[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        hp_die("cannot make a channel to the target: %s", strerror(errno));
}

void hp_channel_say(int channel, enum hp_word word)
{
    /* If the other end is gone, the next read says so. */
    send(channel, &(char){(char)word}, 1, MSG_NOSIGNAL);
}

int hp_client_hear(const struct hp_client *client, int timeout_ms)
{
    if (poll(&(struct pollfd){.fd = client->channel, .events = POLLIN}, 1, timeout_ms) <= 0)
        return -1;
    char word = 0;
    return read(client->channel, &word, 1) == 1 ? word : 0;
}

/* The two ends take turns, as do a worker's threads, and a turn passes several times faster on one
 * core than between two. Between runs the system is free to move this end, and the other follows. */
static void share_this_core(pid_t other)
{
    const int core = sched_getcpu();
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET((size_t)HP_MAX(core, 0), &cores);
    sched_setaffinity(0, sizeof cores, &cores);
    sched_setaffinity(other, sizeof cores, &cores);
}

enum hp_outcome hp_client_run(struct hp_client *client)
{
    const struct hp_board *board = client->board;
    const bool threaded = board->description.repertoire.codes & HP_BIT(HP_OP_THREAD);
    struct hp_watch watch = {0};
    unsigned looks = 0;
    cpu_set_t cores;
    const bool may_pin = sched_getaffinity(0, sizeof cores, &cores) == 0;
    if (may_pin)
        share_this_core(client->has_worker ? board->runner : board->server);
    hp_channel_say(client->channel, client->has_worker ? HP_WORD_MORE : HP_WORD_NEW);
    int word = hp_client_hear(client, HP_WATCH_MS);
    /* A worker that was killed as it finished still has its end to report. */
    while (word < 0 || (word == HP_WORD_READY && watch.alarm != HP_ALARM_NONE)) {
        if ((client->interrupted && *client->interrupted) ||
            (client->deadline > 0 && hp_now() > client->deadline))
            client->board->stop = true;
        if (++looks == LONG_RUN && may_pin && !threaded)
            sched_setaffinity(board->runner, sizeof cores, &cores);
        hp_watch_look(&watch, client->board, HP_WATCH_MS);
        word = hp_client_hear(client, HP_WATCH_MS);
    }
    if (may_pin)
        sched_setaffinity(0, sizeof cores, &cores);
    client->has_worker = word == HP_WORD_READY;
    if (word == HP_WORD_ENDED)
        return hp_watch_conclude(&watch, client->board, client->board->status);
    return client->has_worker ? HP_OUTCOME_CLEAN : HP_OUTCOME_TROUBLE;
}

enum hp_outcome hp_client_replay(struct hp_client *client, const struct hp_trace *trace)
{
    enum hp_outcome outcome = HP_OUTCOME_TOO_GIANT;
    while (outcome == HP_OUTCOME_TOO_GIANT) {
        hp_board_load(client->board, trace, false);
        outcome = hp_client_run(client);
    }
    return outcome;
}
