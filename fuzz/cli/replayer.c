/* Runs files one by one, each in a fresh process, and reports those that fail. */
#include "cli/replayer.h"

#include "engine/process.h"
#include "trace/text.h"

struct hp_replayer hp_replayer_start(struct hp_subject *subject)
{
    const struct hp_summary summary = hp_summary_start(subject);
    return (struct hp_replayer){subject, summary, hp_server_start(subject, true), false};
}

bool hp_replayer_passes(struct hp_replayer *replayer, const struct hp_trace *trace)
{
    struct hp_board *board = replayer->server.client.board;
    const bool threaded = board->description.repertoire.codes & HP_BIT(HP_OP_THREAD);
    for (size_t i = 0; !threaded && !replayer->warned_of_threads && i < trace->length; i++) {
        replayer->warned_of_threads = trace->ops[i].code == HP_OP_THREAD;
        if (replayer->warned_of_threads)
            fputs("heapproof: `thread` steps run on one thread, since the target is not declared "
                  "thread-safe (--threads)\n",
                  stderr);
    }
    board->verdict.tally.inputs++;
    return hp_server_run(&replayer->server, replayer->subject, trace) != HP_OUTCOME_FINDING;
}

bool hp_replayer_check(struct hp_replayer *replayer, const char *path, struct hp_bytes contents)
{
    struct hp_case found = {.confirmed = true, .file = hp_format("%s", path)};
    hp_trace_adopt(&found.trace, path, contents);
    const bool passes = hp_replayer_passes(replayer, &found.trace);
    if (!passes) {
        found.finding = replayer->server.client.board->verdict.finding;
        found.log = hp_launch_log(&replayer->server);
        found.seconds = hp_now() - replayer->summary.started;
        hp_summary_add(&replayer->summary, &found, false);
    }
    hp_case_clear(&found);
    return passes;
}

int hp_replayer_finish(struct hp_replayer *replayer)
{
    const struct hp_board *board = replayer->server.client.board;
    hp_summary_count(&replayer->summary, &board->description, &board->verdict.tally,
                     board->giants.skipped);
    hp_launch_end(&replayer->server);
    return hp_summary_print(&replayer->summary);
}
