/* What the allocator's answers tell the fuzzer: features, which make it keep an input, and lessons,
 * which the mutator draws on. Neither depends on an absolute address. */
#ifndef HP_ENGINE_FEEDBACK_H
#define HP_ENGINE_FEEDBACK_H

#include "engine/board.h"
#include "model/model.h"

enum {
    HP_SCALES = 16
};

enum hp_answer {
    HP_ANSWER_SERVED,
    HP_ANSWER_FETCHED,
    HP_ANSWER_SERVED_THOUGH_REFUSED,
    HP_ANSWER_REFUSED,
    HP_ANSWER_FAILED,
    HP_ANSWERS
};

enum hp_placement {
    HP_PLACED_ELSEWHERE,
    HP_PLACED_AS_FREED,
    HP_PLACED_IN_A_RUN,
    HP_PLACEMENTS
};

/* Indexed by the scale of a size or count. Each is 1 once that has happened. */
struct hp_features {
    uint8_t any; /* libFuzzer gives up when its first inputs show nothing */
    uint8_t answered[HP_OP_FREE_SIZED][HP_ANSWERS][HP_SCALES];
    uint8_t placed[HP_PLACEMENTS][HP_SCALES][HP_SCALES]; /* size, then live blocks */
    uint8_t aligned[HP_SCALES][HP_SCALES];
    uint8_t resized[2][HP_SCALES][HP_SCALES]; /* moved, from, to */
    uint8_t freed_elsewhere[HP_SCALES];       /* on another thread */
    uint8_t walked[HP_SCALES][HP_SCALES];     /* free extents, then live blocks */
};
_Static_assert(sizeof(struct hp_features) <= HP_FEATURES, "the features fit their counters");

struct hp_feedback {
    struct hp_features *features;
    struct hp_lessons *lessons;
    uintptr_t last_freed;
    uintptr_t last_made;
    uintptr_t stride; /* between the last two blocks made */
    uint32_t run;     /* blocks made at that stride */
};

/* One scale for each factor of four up to the giants, then two for all beyond. */
static inline unsigned hp_scale_of(uint64_t value)
{
    return HP_MIN(hp_log2(value) / 2, HP_SCALES - 2U) + (value >> 47 != 0);
}

static inline void hp_feedback_learn(struct hp_feedback *feedback, uint64_t edge)
{
    if (edge < HP_GIANT)
        feedback->lessons->edges[hp_band(edge)][hp_scale(edge * HP_GOLDEN, HP_EDGES_PER_BAND)] =
            (uint32_t)edge;
}

static inline void hp_feedback_made(struct hp_feedback *feedback, const struct hp_block *block,
                                    uint32_t live_count)
{
    const uintptr_t start = (uintptr_t)block->start;
    const uintptr_t stride = start - feedback->last_made;
    const bool in_run = stride == feedback->stride && stride != 0;
    if (!in_run && feedback->run > 2) {
        const uint64_t distance = HP_MIN(feedback->stride, -feedback->stride);
        feedback->lessons->run_blocks[hp_band(block->size)] = feedback->run + 2;
        hp_feedback_learn(feedback, distance);
        hp_feedback_learn(feedback, distance * (feedback->run + 2));
    }
    feedback->run = in_run ? feedback->run + 1 : 0;
    feedback->stride = stride;
    feedback->last_made = start;
    if (block->usable != block->size)
        hp_feedback_learn(feedback, block->usable);
    const unsigned unfreed = in_run ? HP_PLACED_IN_A_RUN : HP_PLACED_ELSEWHERE;
    const unsigned placement = start == feedback->last_freed ? HP_PLACED_AS_FREED : unfreed;
    const unsigned scale = hp_scale_of(block->size);
    feedback->features->placed[placement][scale][hp_scale_of(live_count)] = 1;
    feedback->features->aligned[hp_scale_of(block->alignment)][scale] = 1;
}

#endif
