/* The fork server. It holds the target loaded but never called, and forks a worker from that state
 * for each fresh heap. A crash, a hang or a leak then costs one worker. */
#ifndef HP_ENGINE_SERVER_H
#define HP_ENGINE_SERVER_H

#include "engine/watch.h"

#include <signal.h>

struct hp_executor;

/* The bytes on the channel. */
enum hp_word {
    HP_WORD_NEW = 'n',   /* run it in a new worker */
    HP_WORD_MORE = 'm',  /* run it in the worker that is waiting */
    HP_WORD_READY = 'r', /* from the server once, and from a worker that waits for more */
    HP_WORD_ENDED = 'e', /* the worker has, and its status is on the board */
};

/* The compiler's coverage counters in the allocator, which a worker hands back on the board. */
struct hp_counters {
    uint8_t *start;
    size_t size;
};

/* Finds those of the program or library that holds this function; none if it is not instrumented. */
struct hp_counters hp_counters_near(uintptr_t function);

_Noreturn void hp_serve(struct hp_executor *executor, struct hp_counters counters, int channel);

/* The other end. */
struct hp_client {
    struct hp_board *board;
    int channel;
    bool has_worker;
    /* Either may be 0. They cut this run and all later ones short, which then count as clean. */
    double deadline;
    const volatile sig_atomic_t *interrupted;
};

/* Runs the board's run in hand: in the waiting worker, or else a new one. */
enum hp_outcome hp_client_run(struct hp_client *client);

/* Runs a whole trace in a new worker, and again for as long as it is cut short over a giant call. */
enum hp_outcome hp_client_replay(struct hp_client *client, const struct hp_trace *trace);

/* Returns the next word, or 0 if the server is gone, or -1 if none came in time. */
int hp_client_hear(const struct hp_client *client, int timeout_ms);

void hp_channel_open(int ends[2]);
void hp_channel_say(int channel, enum hp_word word);

#endif
