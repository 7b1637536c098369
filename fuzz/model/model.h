/* The shadow model: the blocks that are live, and the checks on each as it comes and goes. */
#ifndef HP_MODEL_MODEL_H
#define HP_MODEL_MODEL_H

#include "model/contents.h"
#include "model/history.h"
#include "model/ownership.h"
#include "model/upstream.h"
#include "model/verdict.h"

#include <heapproof/adapter.h>

/* One call that asks for memory. */
struct hp_request {
    uint8_t entry;    /* the function that is called, as an operation's code */
    bool impossible;  /* no block can be that large */
    size_t size;      /* in all */
    size_t alignment; /* as passed, which may be invalid; 0 for none */
    size_t factor;    /* calloc and reallocarray are passed this and `unit` */
    size_t unit;
};

struct hp_block {
    unsigned char *start; /* NULL unless live */
    size_t size;          /* as asked */
    size_t usable;
    size_t footprint;
    size_t alignment; /* as asked */
    uint32_t op;      /* that made it */
    uint32_t key;     /* of its pattern */
    uint8_t depth;
    uint8_t entry;
    uint8_t thread;
    uint32_t spell; /* in the history */
};

/* Checks that cost more than a call are paid from credit that calls earn, so a run stays linear. A
 * replay has a bonus beside that, so it checks all that fuzzing did, and more. */
struct hp_credit {
    int64_t earned;
    int64_t bonus;
};

static inline bool hp_credit_spend(struct hp_credit *credit, size_t cost)
{
    int64_t *purse = cost <= (size_t)credit->earned ? &credit->earned : &credit->bonus;
    if (cost > (size_t)*purse)
        return false;
    *purse -= (int64_t)cost;
    return true;
}

struct hp_model {
    const struct hp_target *target;
    struct hp_verdict *verdict;
    struct hp_ownership *ownership;
    struct hp_history *history; /* NULL unless the run is drawn */
    struct hp_refusal refusal;
    struct hp_upstream upstream;
    unsigned char *shadow; /* NULL unless live blocks are poisoned */
    bool strict;
    bool hosted; /* all of the target's memory comes from the host */

    struct hp_block *blocks;
    uint32_t block_limit; /* none is live from here up */
    uint32_t live_count;
    uint32_t keys;
    size_t live_bytes;
    size_t giant_bytes; /* of those, in blocks that are mostly address space */
    size_t live_footprint;
    struct hp_credit fill;    /* in bytes */
    struct hp_credit samples; /* in large blocks */
};

enum {
    HP_SAMPLES_COST = 4 /* of the credit of which each large block earns 1 */
};

void hp_model_init(struct hp_model *model, const struct hp_target *target,
                   struct hp_verdict *verdict);

/* The alignment that the block from this request must have. */
size_t hp_model_alignment(const struct hp_model *model, const struct hp_request *request);

/* Checks a block that the allocator returned, and makes it live as number `id`. `old` is the block
 * that it is a resize of, already withdrawn, or NULL. */
void hp_model_admit(struct hp_model *model, void *heap, uint32_t id,
                    const struct hp_request *request, void *start, const struct hp_block *old);

/* Verifies a live block and hands it to the allocator: it is no longer poisoned or owned. */
void hp_model_withdraw(struct hp_model *model, void *heap, struct hp_block *block);

/* Takes a withdrawn block back, as it was, after its resize failed. */
void hp_model_restore(struct hp_model *model, struct hp_block *block, const struct hp_block *old);

/* Drops a live block unchecked. */
void hp_model_forget(struct hp_model *model, struct hp_block *block);

/* Shows, as evidence, a live block that has a byte in the range. False if there is none. */
bool hp_model_exhibit_live(struct hp_model *model, const char *role, uintptr_t start, size_t size);

/* Whether the range is memory that the allocator may hand out, as far as the model can tell. */
static inline bool hp_model_in_bounds(const struct hp_model *model, const void *start, size_t size)
{
    if (hp_upstream_spans(&model->upstream, start))
        return hp_upstream_fetch_of(&model->upstream, start, size) != 0;
    return !model->hosted && (uintptr_t)start + size >= (uintptr_t)start;
}

#endif
