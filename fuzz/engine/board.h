/* The board: memory shared by the command, the fuzzer and the processes that run the allocator.
 * The operations and the verdict lie here, so they outlive a process that crashes. */
#ifndef HP_ENGINE_BOARD_H
#define HP_ENGINE_BOARD_H

#include "model/history.h"
#include "model/verdict.h"
#include "trace/generate.h"

/* Names the descriptors of the board and of the server's channel. */
#define HP_BOARD_VARIABLE "HEAPPROOF_BOARD"

enum {
    HP_BOARD_VERSION = 1,
    HP_FEATURES = 4096,
    HP_MAX_COVERAGE = 1 << 20,
};

struct hp_settings {
    bool serves;   /* runs traces on request, and does not fuzz */
    bool thorough; /* spends more on checks, as a replay can */
    bool strict;
    bool no_feedback;
    bool carries_on; /* past findings, so each must cost only a worker */
    uint32_t timeout_ms;
    uint64_t memory_limit;
    uint64_t growth_floor;
};

#define HP_DEFAULT_SETTINGS \
    ((struct hp_settings){  \
        .timeout_ms = 1000, .memory_limit = UINT64_C(2048) << 20, .growth_floor = 384 << 20})

/* What the target says of itself. */
struct hp_description {
    char name[64];
    char functions[256]; /* that are called */
    uint32_t properties; /* a bit for each that is checked */
    size_t counters;     /* of the compiler's coverage; 0 if it is not instrumented */
    bool can_fuzz;
    bool standard;
    bool in_process; /* each input gets a new heap without a new process */
    struct hp_repertoire repertoire;
};

/* An allocator may touch all of a giant block, as a calloc that always clears does. That is no fault,
 * but the machine cannot afford it, so such a call is cut short and its like is not made again. */
enum hp_giant_kind {
    HP_GIANT_NONE,
    HP_GIANT_ALLOC,
    HP_GIANT_CALLOC,
    HP_GIANT_RESIZE,
    HP_GIANT_COPY, /* a resize that is giant before and after */
    HP_GIANT_FREE,
    HP_GIANT_KINDS
};

struct hp_giants {
    uint32_t kind; /* of the call being made */
    uint64_t size;
    uint64_t skipped_from[HP_GIANT_KINDS]; /* 0 while none are */
    uint64_t skipped;
};

/* In the unit of `effort`. Zeros stand for all the time that it takes. */
struct hp_soak_limits {
    uint64_t patience;
    uint64_t budget;
    double leak; /* what the latest soak ended on, in bytes for each unit */
};

struct hp_board {
    uint64_t layout; /* the version and size that the maker was built with */
    char trouble[HP_MESSAGE_SIZE];
    struct hp_settings settings;
    struct hp_description description;

    /* The run in hand is ops[begin, length), and ops[0, begin) is what this heap ran before. */
    size_t begin;
    size_t length;
    bool last;      /* the worker exits after this run */
    bool stop;      /* the fuzzer exits before its next input */
    bool running;   /* a death now is the allocator's doing */
    bool abandoned; /* the process ended over a finding that is passed over */
    int server;     /* the process that forks the workers */
    int runner;     /* the process that makes the calls */
    int status;     /* of the latest worker, from waitpid */
    struct hp_soak_limits soak;
    uint64_t effort; /* calls, weighted by what they cost */
    uint64_t due;    /* the most memory that this process's traces have given it cause to hold */
    struct hp_giants giants;
    struct hp_verdict verdict;

    struct hp_lessons lessons;
    uint8_t features[HP_FEATURES];
    uint8_t coverage[HP_MAX_COVERAGE];
    uint8_t reached[HP_MAX_COVERAGE]; /* not 0 for a counter that any fuzzed input raised */
    struct hp_history history;
    struct hp_op ops[HP_MAX_OPS];
};

/* `*descriptor` is left open, to be handed to a child. */
struct hp_board *hp_board_create(int *descriptor);
struct hp_board *hp_board_attach(int descriptor);
void hp_board_detach(struct hp_board *board);

/* Makes the trace the run in hand: the heap's first, or with `continues` its next. */
void hp_board_load(struct hp_board *board, const struct hp_trace *trace, bool continues);

#endif
