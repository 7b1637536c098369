/* The executor: the one place where a trace is run on an allocator under the model's eyes.
 * Fuzzing, replay and shrinking all go through it. It never calls malloc. */
#ifndef HP_ENGINE_EXECUTOR_H
#define HP_ENGINE_EXECUTOR_H

#include "engine/board.h"
#include "engine/calls.h"
#include "engine/feedback.h"
#include "engine/threads.h"
#include "model/walk.h"

#include <setjmp.h>

enum {
    HP_MAX_OFFERS = 1024,
    HP_SANE_SIZE = 1 << 24, /* a request that only a lack of memory can excuse failing */
    HP_SANE_ALIGNMENT = 1 << 25,
};

/* What happened during one request. */
struct hp_call {
    uint64_t fetches_before;
    uint64_t refused_before;
    uint64_t fetches_at_relief; /* when the handler last freed something */
    bool handler_gave_up;
};

/* What the heap has shown that it can do, which decides whether a failure is excusable. */
struct hp_record {
    uint64_t requests;
    uint64_t asked_bytes;
    uint64_t failures;
    uint64_t unexcused; /* sane requests that failed with nothing refused */
    size_t largest_served;
    size_t refused_size; /* of a request that was refused, until one like it is made again */
    size_t refused_live; /* bytes live then */
    bool limited[2];     /* it has run out by itself: for plain requests, and aligned ones */
};

struct hp_executor {
    struct hp_target target;
    uint32_t offered;
    struct hp_board *board;
    struct hp_expander *expander;
    struct hp_model model;
    struct hp_feedback feedback;

    /* The heap, which is made when the first call needs it. */
    bool open;
    void *heap;
    struct hp_host host;
    struct hp_record record;
    struct hp_call call;

    /* Blocks that the out-of-memory handler may free, oldest first. */
    uint32_t offers_taken;
    uint32_t offers_made;
    struct {
        uint32_t block;
        uint32_t key;
    } offers[HP_MAX_OFFERS];

    struct hp_walk walk;
    bool walks;
    bool walk_is_current; /* no step has ended since the latest walk */
    bool in_doubt;        /* about a fetch, which only a walk before it can judge */

    struct hp_credit routine_walks;
    struct hp_credit needful_walks; /* after a fetch or a failure */

    uint8_t thread; /* 0 is the one that the executor was called on */
    struct hp_thread threads[HP_THREADS];

    bool soaking;
    uintptr_t first_address;
    uint64_t novel_bytes;
    uint64_t seen_addresses[2048]; /* a bit for each, by hash */

    jmp_buf *misuse_escape; /* set while a report is expected */
    struct hp_misuse reported;
};

/* Dies if the adapter cannot be used. Fills in the board's description. */
void hp_executor_init(struct hp_executor *executor, const struct hp_target *target,
                      struct hp_board *board);

/* Runs the board's run in hand. It returns only if nothing that counts was found. */
void hp_executor_run(struct hp_executor *executor);

/* The rest is shared by the executor's own files. */

/* executor.c */
void hp_executor_expand(struct hp_executor *executor, size_t begin, size_t end);
void hp_executor_settle(struct hp_executor *executor); /* ends threads and refusal */

/* chronicle.c: around each step, when a history is kept */
void hp_chronicle_before(struct hp_executor *executor, const struct hp_step *step);
void hp_chronicle_after(struct hp_executor *executor);

/* describe.c */
void hp_executor_describe(struct hp_executor *executor);

/* lifetime.c */
bool hp_executor_open(struct hp_executor *executor);
void hp_executor_close(struct hp_executor *executor);
void hp_executor_abandon(struct hp_executor *executor);
void hp_executor_walk(struct hp_executor *executor);
bool hp_executor_walk_on_credit(struct hp_executor *executor, struct hp_credit *credit);

/* requests.c */
void hp_executor_request(struct hp_executor *executor, const struct hp_step *step);
void hp_executor_free(struct hp_executor *executor, struct hp_block *block, bool sized);
void hp_executor_free_null(struct hp_executor *executor);

/* failure.c: `error` is errno after the call */
void hp_judge_failure(struct hp_executor *executor, const struct hp_request *request,
                      struct hp_reply reply, int error);
void hp_judge_fetch(struct hp_executor *executor, const struct hp_request *request,
                    const struct hp_block *block);

/* misuse.c */
void hp_executor_misuse(struct hp_executor *executor, const struct hp_step *step);
void hp_executor_hear_misuse(void *context, const struct hp_misuse *misuse);

/* soak.c */
void hp_executor_note_address(struct hp_executor *executor, const struct hp_block *block);
void hp_executor_soak(struct hp_executor *executor, size_t begin, size_t end);

#endif
