/* Runs files one by one, each in a fresh process, and reports those that fail. */
#ifndef HP_CLI_REPLAYER_H
#define HP_CLI_REPLAYER_H

#include "base/file.h"
#include "cli/summary.h"

struct hp_replayer {
    struct hp_subject *subject;
    struct hp_summary summary;
    struct hp_launch server;
    bool warned_of_threads;
};

struct hp_replayer hp_replayer_start(struct hp_subject *subject);

/* Returns whether the trace broke nothing that counts. */
bool hp_replayer_passes(struct hp_replayer *replayer, const struct hp_trace *trace);

/* The same for a file's contents, which it takes over. A failure is reported as it stands. */
bool hp_replayer_check(struct hp_replayer *replayer, const char *path, struct hp_bytes contents);

/* Prints the summary, and returns the exit status. */
int hp_replayer_finish(struct hp_replayer *replayer);

#endif
