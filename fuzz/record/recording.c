/* Makes the log, starts the program, and follows the log as it grows. */
#include "record/recording.h"

#include "base/die.h"
#include "trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHORTEST_NAP_NS = 1000 * 1000,
    LONGEST_NAP_NS = 32 * 1000 * 1000,
    MAX_BATCHES_LENT = 64,
};

struct follower {
    struct hp_log *log;
    struct hp_writer *writer;
    uint64_t capacity;  /* as the log was made */
    uint64_t taken;     /* events */
    uint64_t unsettled; /* no batch before this one can be lent a place */
};

/* The program inherits no descriptor, so it cannot close one or be upset by one. */
static char *path_through_recorder(int descriptor)
{
    return hp_format("/proc/%d/fd/%d", getpid(), descriptor);
}

/* A realloc takes two events, and a free of a block from before a fork takes one for nothing. */
static uint64_t capacity_for(uint64_t max_operations)
{
    _Static_assert(2 * HP_MAX_OPS / HP_LOG_BATCH + 128 <= HP_LOG_MAX_BATCHES, "each has a place");
    return (2 * max_operations / HP_LOG_BATCH + 128) * HP_LOG_BATCH;
}

static struct hp_log *make_log(uint64_t capacity)
{
    const size_t size = sizeof(struct hp_log) + capacity * sizeof(struct hp_event);
    const int file = memfd_create("heapproof-record", MFD_CLOEXEC);
    struct hp_log *log = MAP_FAILED;
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        log = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (log == MAP_FAILED)
        hp_die("cannot map a log of %zu MiB: %s; a lower --max-operations makes it smaller",
               size >> 20, strerror(errno));
    log->magic = HP_LOG_MAGIC;
    log->capacity = capacity;
    char *path = path_through_recorder(file);
    setenv(HP_LOG_VARIABLE, path, 1);
    free(path);
    return log;
}

/* In front of the user's own preloads, so that an allocator among them is the one recorded. */
static void preload(const char *library)
{
    const int file = open(library, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        hp_die("cannot read %s: %s", library, strerror(errno));
    /* The loader splits its list at spaces and colons. */
    char *path = strpbrk(library, " :$") ? path_through_recorder(file) : hp_format("%s", library);
    const char *others = getenv("LD_PRELOAD");
    char *list = hp_format("%s%s%s", path, others ? ":" : "", others ? others : "");
    setenv("LD_PRELOAD", list, 1);
    free(list);
    free(path);
}

static uint64_t claimed_events(const struct follower *follower)
{
    const uint64_t claimed = atomic_load_explicit(&follower->log->claimed, memory_order_relaxed);
    return HP_MIN(claimed, follower->capacity);
}

/* Lends a place that has been read to the next batch without one, or gives its memory back. */
static void recycle(struct follower *follower, uint32_t place)
{
    struct hp_log *log = follower->log;
    const size_t size = HP_LOG_BATCH * sizeof(struct hp_event);
    const uint64_t current = claimed_events(follower) / HP_LOG_BATCH;
    const uint64_t end = HP_MIN(current + MAX_BATCHES_LENT, follower->capacity / HP_LOG_BATCH);
    memset(hp_log_batch_at(log, place), 0, size);
    for (follower->unsettled = HP_MAX(follower->unsettled, current); follower->unsettled < end;)
        if (atomic_compare_exchange_strong(&log->places[follower->unsettled++], &(uint32_t){0},
                                           place))
            return;
    madvise(hp_log_batch_at(log, place), size, MADV_REMOVE);
}

/* Takes events up to the end of a batch, and returns whether there were any. */
static bool take_some(struct follower *follower)
{
    struct hp_log *log = follower->log;
    const uint64_t first = follower->taken;
    const uint64_t batch_end = (first / HP_LOG_BATCH + 1) * HP_LOG_BATCH;
    const uint64_t claimed = claimed_events(follower);
    const uint32_t place = first < claimed ? log->places[first / HP_LOG_BATCH] : 0;
    if (place == 0)
        return false;
    if (place > follower->capacity / HP_LOG_BATCH)
        follower->writer->state = HP_WRITER_LOG_DAMAGED;
    else
        follower->taken = hp_writer_take(follower->writer, hp_log_batch_at(log, place), first,
                                         HP_MIN(claimed, batch_end));
    if (follower->writer->state != HP_WRITER_OPEN)
        log->is_closed = true;
    else if (follower->taken == batch_end && !log->is_closed)
        recycle(follower, place);
    return follower->taken != first;
}

/* An event that is unwritten now was claimed by a thread that died. Its call never returned, so no
 * later event depends on it. */
static void take_the_rest(struct follower *follower)
{
    struct hp_log *log = follower->log;
    enum hp_writer_state *state = &follower->writer->state;
    log->is_closed = true;
    while (follower->taken < claimed_events(follower) && *state == HP_WRITER_OPEN)
        if (!take_some(follower) && *state == HP_WRITER_OPEN)
            follower->taken++;
    if (log->magic != HP_LOG_MAGIC || log->capacity != follower->capacity ||
        log->claimed < follower->taken)
        *state = HP_WRITER_LOG_DAMAGED;
    else if (*state == HP_WRITER_OPEN && log->claimed > follower->capacity)
        *state = HP_WRITER_LOG_FULL;
}

static int follow(struct follower *follower, pid_t program, const sigset_t *awaited)
{
    long nap = SHORTEST_NAP_NS;
    int status = 0;
    while (waitpid(program, &status, WNOHANG) == 0) {
        nap = take_some(follower) ? SHORTEST_NAP_NS : HP_MIN(2 * nap, LONGEST_NAP_NS);
        /* Staying a little behind keeps the recorder off the cache lines that are being written. */
        const bool is_behind =
            nap == SHORTEST_NAP_NS && claimed_events(follower) > follower->taken + HP_LOG_BATCH;
        siginfo_t signal;
        const int number =
            sigtimedwait(awaited, &signal, &(struct timespec){0, is_behind ? 0 : nap});
        /* What a key sends, the program has had as well. A hangup reaches a session's leader alone. */
        if (number > 0 && number != SIGCHLD && (signal.si_code != SI_KERNEL || number == SIGHUP))
            kill(program, number);
    }
    take_the_rest(follower);
    return status;
}

struct hp_recording hp_record(char **command, const char *library, struct hp_writer *writer)
{
    static const int numbers[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGXFSZ, SIGPIPE};
    sigset_t awaited;
    sigset_t original;
    sigemptyset(&awaited);
    for (size_t i = 0; i < HP_COUNT(numbers); i++)
        sigaddset(&awaited, numbers[i]);
    sigprocmask(SIG_BLOCK, &awaited, &original);
    /* These stay blocked, so that a write past `ulimit -f` or to a closed pipe only fails. */
    sigdelset(&awaited, SIGXFSZ);
    sigdelset(&awaited, SIGPIPE);

    const uint64_t capacity = capacity_for(writer->max_operations);
    struct follower follower = {.log = make_log(capacity), .writer = writer, .capacity = capacity};
    preload(library);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &original);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t program = 0;
    struct hp_recording recording = {
        .spawn_error = posix_spawnp(&program, command[0], NULL, &attributes, command, environ)};
    posix_spawnattr_destroy(&attributes);
    if (recording.spawn_error == 0)
        recording.wait_status = follow(&follower, program, &awaited);
    recording.was_loaded = follower.log->processes != 0 || writer->state != HP_WRITER_OPEN;
    recording.map_error = follower.log->map_error;
    return recording;
}
