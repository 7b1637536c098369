/* Starts a target's process, runs traces for it, and ends it over a finding. */
#include "engine/engine.h"

#include "engine/explain.h"
#include "engine/process.h"
#include "engine/sanitizer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct hp_engine the_engine;

static _Noreturn void leave_verdict(const struct hp_finding *finding)
{
    the_engine.board->abandoned = !finding->found;
    _exit(HP_EXIT_FINDING);
}

/* Without the command, the abort is what makes a fuzzing engine save the input. */
static _Noreturn void tell_verdict(const struct hp_finding *finding)
{
    struct hp_board *board = the_engine.board;
    struct hp_trace trace = {.ops = board->ops, .length = board->length};
    board->running = false;
    hp_trace_mark(&trace);
    fputs("heapproof: ", stderr);
    hp_explain(stderr, finding, &trace, board->description.name, "  ");
    fputc('\n', stderr);
    hp_explain_trace(stderr, finding, &trace);
    abort();
}

static void start_server(struct hp_engine *engine)
{
    int ends[2];
    hp_channel_open(ends);
    if (hp_process_fork() == 0) {
        close(ends[0]);
        hp_verdict_on_stop(leave_verdict);
        hp_serve(&engine->executor, engine->counters, ends[1]);
    }
    close(ends[1]);
    engine->client = (struct hp_client){.board = engine->board, .channel = ends[0]};
    while (hp_client_hear(&engine->client, -1) < 0)
        continue;
}

struct hp_engine *hp_engine_start(bool can_fuzz)
{
    struct hp_engine *engine = &the_engine;
    char *descriptors = getenv(HP_BOARD_VARIABLE);
    int channel = -1;
    engine->commanded = descriptors != NULL;
    if (descriptors) {
        engine->board = hp_board_attach((int)strtol(descriptors, &descriptors, 10));
        channel = (int)strtol(descriptors, NULL, 10);
        hp_die_into(engine->board->trouble);
    } else {
        int descriptor = -1;
        engine->board = hp_board_create(&descriptor);
        close(descriptor);
    }
    struct hp_board *board = engine->board;
    hp_executor_init(&engine->executor, &hp_target, board);
    engine->counters = hp_counters_near(hp_calls_home(&engine->executor.target));
    board->description.counters = engine->counters.size;
    board->description.can_fuzz = can_fuzz;
    hp_sanitizer_report_to(&engine->executor);
    hp_verdict_on_stop(engine->commanded ? leave_verdict : tell_verdict);
    if (board->settings.serves)
        hp_serve(&engine->executor, engine->counters, channel);
    if (board->description.in_process)
        board->runner = getpid();
    else
        start_server(engine);
    return engine;
}

void hp_engine_run(struct hp_engine *engine, const struct hp_trace *trace, bool last)
{
    struct hp_board *board = engine->board;
    hp_board_load(board, trace, engine->client.has_worker);
    if (board->description.in_process) {
        hp_executor_run(&engine->executor);
        return;
    }
    board->last = last;
    const enum hp_outcome outcome = hp_client_run(&engine->client);
    if (outcome == HP_OUTCOME_FINDING)
        hp_verdict_stop(&board->verdict);
    if (outcome == HP_OUTCOME_TROUBLE) {
        char cause[HP_MESSAGE_SIZE];
        memcpy(cause, board->trouble, sizeof cause);
        hp_die("%s", cause[0] ? cause : "a worker was killed from outside");
    }
}
