/* hp_replay: plays the command's part, to a server that is forked rather than started. */
#include <heapproof/replay.h>

#include "engine/engine.h"
#include "engine/explain.h"
#include "engine/process.h"
#include "trace/text.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void read_lines(struct hp_trace *trace, const char *const *lines)
{
    struct hp_bytes text = {0};
    FILE *out = hp_need(open_memstream(&text.data, &text.size));
    for (; *lines; lines++)
        fprintf(out, "%s\n", *lines);
    fclose(out);
    hp_trace_adopt(trace, "lines.trace", text);
}

static void configure(struct hp_board *board, const struct hp_replay *replay)
{
    struct hp_settings *settings = &board->settings;
    *settings = HP_DEFAULT_SETTINGS;
    settings->serves = settings->thorough = board->last = true;
    settings->strict = replay->strict;
    if (replay->timeout_ms)
        settings->timeout_ms = replay->timeout_ms;
    if (replay->memory_mib)
        settings->memory_limit = (uint64_t)replay->memory_mib << 20;
    if (replay->growth_floor_mib)
        settings->growth_floor = (uint64_t)replay->growth_floor_mib << 20;
    for (const char *const *name = replay->ignored; name && *name; name++) {
        if (hp_property_named(*name) == HP_PROPERTIES)
            hp_die("unknown property '%s'", *name);
        board->verdict.ignored |= (uint32_t)HP_BIT(hp_property_named(*name));
    }
}

static pid_t start_server(struct hp_client *client, int board_descriptor)
{
    int ends[2];
    hp_channel_open(ends);
    fflush(NULL);
    const pid_t server = hp_process_fork();
    if (server == 0) {
        char descriptors[32];
        close(ends[0]);
        snprintf(descriptors, sizeof descriptors, "%d %d", board_descriptor, ends[1]);
        setenv(HP_BOARD_VARIABLE, descriptors, 1);
        hp_engine_start(false);
    }
    close(ends[1]);
    close(board_descriptor);
    client->channel = ends[0];
    return server;
}

static enum hp_outcome run(struct hp_client *client, const struct hp_trace *trace)
{
    int word = -1;
    while (word < 0)
        word = hp_client_hear(client, -1);
    return word == HP_WORD_READY ? hp_client_replay(client, trace) : HP_OUTCOME_TROUBLE;
}

int hp_replay(const struct hp_replay *replay)
{
    struct hp_trace trace = {0};
    read_lines(&trace, replay->lines);
    int descriptor = -1;
    struct hp_board *board = hp_board_create(&descriptor);
    struct hp_client client = {.board = board};
    configure(board, replay);
    const pid_t server = start_server(&client, descriptor);
    const enum hp_outcome outcome = run(&client, &trace);
    kill(server, SIGKILL);
    waitpid(server, NULL, 0);
    close(client.channel);
    if (outcome == HP_OUTCOME_TROUBLE)
        hp_die("%s", board->trouble[0] ? board->trouble : "the target ended outside any call");
    if (outcome == HP_OUTCOME_FINDING)
        hp_explain(stderr, &board->verdict.finding, &trace, board->description.name, "  ");
    hp_board_detach(board);
    hp_trace_clear(&trace);
    return outcome == HP_OUTCOME_FINDING ? HP_EXIT_FINDING : HP_EXIT_CLEAN;
}
