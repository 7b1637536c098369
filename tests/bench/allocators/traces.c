/* Records real programs with `heapproof record`, and turns their traces into calls for a worker. */
#include "traces.h"

#include "base/die.h"
#include "trace/expand.h"
#include "trace/text.h"
#include "worker.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PREFIX "replay:"

/* Runs the program's work under the recorder. If it is not installed, no file appears. */
static bool record(const char *home, const char *program, const char *path)
{
    char *environment[] = {hp_format("RECORD=%s", path), NULL};
    const char *arguments[] = {"./worker-programs", program, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, home);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = 0;
    if (posix_spawn(&child, *arguments, &actions, NULL, (char **)arguments, environment) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "recording %s failed", program);
    posix_spawn_file_actions_destroy(&actions);
    free(*environment);
    return access(path, R_OK) == 0;
}

static void write_call(FILE *out, uint32_t slot, uint64_t size)
{
    const struct call call = {slot, (uint32_t)HP_MIN(size, UINT32_MAX)};
    fwrite(&call, sizeof call, 1, out);
}

/* A resize becomes a free and an allocation, and alignments are dropped. */
static void write_calls(void *out, const struct hp_step *steps, size_t count)
{
    for (const struct hp_step *step = steps; step < steps + count; step++) {
        const struct hp_op_kind *kind = &hp_op_kinds[step->code];
        const uint64_t size = step->size * (kind->arg == HP_ARG_FACTOR ? step->arg : 1);
        if (kind->role == HP_ROLE_RESIZES || kind->role == HP_ROLE_ENDS)
            write_call(out, step->block, 0);
        if (kind->role == HP_ROLE_RESIZES || kind->role == HP_ROLE_MAKES)
            write_call(out, step->block, HP_MAX(size, 1));
    }
}

static int convert(const char *path)
{
    struct hp_trace trace = {0};
    hp_trace_load(&trace, path);
    FILE *out = tmpfile();
    if (out == NULL || !hp_expand_trace(&trace, write_calls, out) || ferror(out))
        err(2, "converting %s", path);
    const int calls = dup(fileno(out));
    if (calls < 0 || fclose(out) != 0)
        err(2, "converting %s", path);
    hp_trace_clear(&trace);
    return calls;
}

int open_workload_input(const char *home, const char *workload)
{
    if (strncmp(workload, PREFIX, strlen(PREFIX)) != 0)
        return open("/dev/null", O_RDONLY);
    char *path = hp_format("%s/recorded-%d.trace", home, getpid());
    const int calls = record(home, workload + strlen(PREFIX), path) ? convert(path) : -1;
    unlink(path);
    free(path);
    return calls;
}
