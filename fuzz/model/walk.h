/* Judges what an adapter's walker and self-check say of the heap: lists_intact, nothing_lost, and
 * which requests the free extents could serve. */
#ifndef HP_MODEL_WALK_H
#define HP_MODEL_WALK_H

#include "model/model.h"

struct hp_extent {
    uintptr_t start;
    size_t size;
    bool is_free;
    bool followed; /* the byte after it was taken while all extents were */
    uint8_t before_fetch;
};

struct hp_walk {
    struct hp_model *model;
    struct hp_extent *extents; /* of the latest walk */
    size_t count;
    size_t bytes;
    size_t min_size; /* of the list being walked */
    size_t max_size;
    enum hp_fit before_fetch;
};

void hp_walk_init(struct hp_walk *walk, struct hp_model *model);

/* Runs the self-check and the walker, if there are any. Every block is live or free by then. */
void hp_walk_judge(struct hp_walk *walk, void *heap);

/* An extent of the latest walk that should have spared a fetch: one that its list's rule lets serve
 * the need, in memory that came no later than `fetch`. NULL if there is none. */
const struct hp_extent *hp_walk_fit_before_fetch(const struct hp_walk *walk, struct hp_need need,
                                                 uint64_t fetch);

/* The same for a failure, where the rule is the target's. It may merge the walk's extents. */
const struct hp_extent *hp_walk_fit_before_failure(struct hp_walk *walk, struct hp_need need);

#endif
