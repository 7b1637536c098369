/* Starts a target's program with a board, as a server or as a fuzzer. */
#ifndef HP_CLI_LAUNCH_H
#define HP_CLI_LAUNCH_H

#include "cli/subject.h"
#include "engine/server.h"

#include <sys/types.h>

struct hp_launch {
    struct hp_client client; /* with the board */
    int board_descriptor;
    int log; /* what the program prints */
    pid_t process;
};

/* Makes the board and the log. The program may then be started on them, more than once. */
struct hp_launch hp_launch_prepare(const struct hp_subject *subject);

/* `arguments` start with a place for the program's name. `symbolize` makes reports slow but readable. */
void hp_launch_start(struct hp_launch *launch, const struct hp_subject *subject, char **arguments,
                     bool symbolize);
void hp_launch_end(struct hp_launch *launch);

/* The end of what the program printed, from malloc. */
char *hp_launch_log(const struct hp_launch *launch);
void hp_launch_clear_log(const struct hp_launch *launch);

/* Dies with what the program said, or else how it ended. */
_Noreturn void hp_launch_die(const struct hp_launch *launch, const struct hp_subject *subject,
                             int status);

/* A server that is ready, or death with the cause. It may change the subject's program to the one
 * that an instrumented library needs. */
struct hp_launch hp_server_start(struct hp_subject *subject, bool symbolize);

/* Runs the trace in a fresh process. It is clean, a finding, or passed over. */
enum hp_outcome hp_server_run(struct hp_launch *server, const struct hp_subject *subject,
                              const struct hp_trace *trace);

#endif
