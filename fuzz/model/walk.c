/* Judges a walk. Each extent is claimed in the ownership map for as long as the walk lasts, so a
 * cycle, a block on two lists and a free extent over a live block all show as one failed claim. */
#include "model/walk.h"

#include "base/bits.h"
#include "trace/trace.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_EXTENTS = 4 * HP_MAX_LIVE
};

void hp_walk_init(struct hp_walk *walk, struct hp_model *model)
{
    *walk = (struct hp_walk){.model = model};
    if (model->target->walk)
        walk->extents = hp_map(MAX_EXTENTS * sizeof *walk->extents);
}

void hp_walk_list(struct hp_walk *walk, size_t min_size, size_t max_size, enum hp_fit before_fetch)
{
    walk->min_size = min_size;
    walk->max_size = max_size;
    walk->before_fetch = before_fetch;
}

static void add(struct hp_walk *walk, const void *start, size_t size, bool is_free)
{
    struct hp_model *model = walk->model;
    struct hp_verdict *verdict = model->verdict;
    const char *role = is_free ? "the free extent" : "the overhead";
    if (walk->count == MAX_EXTENTS)
        hp_die("the walker passed the limit of %d extents", MAX_EXTENTS);
    verdict->beats++;
    if (!start || !hp_model_in_bounds(model, start, size)) {
        hp_verdict_exhibit(verdict, role, HP_NO_OP, (uintptr_t)start, size);
        HP_FAIL(verdict, HP_LISTS_INTACT, "the walk left the memory that the heap holds");
    }
    if (!hp_ownership_claim(model->ownership, (uintptr_t)start, size)) {
        hp_verdict_exhibit(verdict, role, HP_NO_OP, (uintptr_t)start, size);
        if (hp_model_exhibit_live(model, "overlaps live", (uintptr_t)start, size))
            HP_FAIL(verdict, HP_LISTS_INTACT, "the walk ran into a live block");
        HP_FAIL(verdict, HP_LISTS_INTACT,
                "the walk met the same bytes twice: a cycle, or memory that is free twice over");
    }
    walk->extents[walk->count++] =
        (struct hp_extent){(uintptr_t)start, size, is_free, false, (uint8_t)walk->before_fetch};
    walk->bytes += size;
}

void hp_walk_free(struct hp_walk *walk, const void *start, size_t size)
{
    if (size < walk->min_size || size > walk->max_size) {
        hp_verdict_exhibit(walk->model->verdict, "the free extent", HP_NO_OP, (uintptr_t)start,
                           size);
        HP_FAIL(walk->model->verdict, HP_LISTS_INTACT,
                "an extent of %zu bytes is on the list for %zu to %zu", size, walk->min_size,
                walk->max_size);
    }
    if (size)
        add(walk, start, size, true);
}

void hp_walk_overhead(struct hp_walk *walk, const void *start, size_t size)
{
    if (size)
        add(walk, start, size, false);
}

void hp_walk_agree(struct hp_walk *walk, const char *what, uint64_t recorded, uint64_t found)
{
    if (recorded != found)
        HP_FAIL(walk->model->verdict, HP_LISTS_INTACT,
                "%s: the heap records %#" PRIx64 ", and the walk found %#" PRIx64, what, recorded,
                found);
}

static bool is_followed(const struct hp_walk *walk, const struct hp_extent *extent)
{
    return hp_ownership_touches(walk->model->ownership, extent->start + extent->size, 1);
}

static void release(struct hp_walk *walk, bool is_free)
{
    for (size_t i = 0; i < walk->count; i++)
        if (walk->extents[i].is_free == is_free)
            hp_ownership_release(walk->model->ownership, walk->extents[i].start,
                                 walk->extents[i].size);
}

/* What followed an extent, and went with the free ones, was free. */
static void release_checking_merges(struct hp_walk *walk)
{
    for (size_t i = 0; i < walk->count; i++)
        walk->extents[i].followed =
            walk->extents[i].is_free && is_followed(walk, &walk->extents[i]);
    release(walk, true);
    for (size_t i = 0; i < walk->count; i++) {
        const struct hp_extent *extent = &walk->extents[i];
        if (extent->followed && !is_followed(walk, extent)) {
            hp_verdict_exhibit(walk->model->verdict, "the lower extent", HP_NO_OP, extent->start,
                               extent->size);
            HP_FLAG(walk->model->verdict, HP_LISTS_INTACT, "two free extents touch, unmerged");
        }
    }
}

static void check_total(const struct hp_walk *walk)
{
    const struct hp_model *model = walk->model;
    const size_t held = model->upstream.held + model->target->buffer_size;
    const size_t known = walk->bytes + model->live_footprint;
    if (held != known)
        HP_FLAG(model->verdict, HP_NOTHING_LOST,
                "the heap holds %zu bytes, but %zu are live and %zu free or overhead: %zu %s", held,
                model->live_footprint, walk->bytes, held > known ? held - known : known - held,
                held > known ? "are lost" : "too many");
}

void hp_walk_judge(struct hp_walk *walk, void *heap)
{
    const struct hp_target *target = walk->model->target;
    if (target->walk) {
        walk->count = walk->bytes = 0;
        hp_walk_list(walk, 0, SIZE_MAX, HP_FIT_NONE);
        walk->model->verdict->blame = HP_LISTS_INTACT;
        walk->model->verdict->hook = HP_HOOK_WALK;
        target->walk(heap, walk);
        walk->model->verdict->hook = HP_HOOK_NONE;
        walk->model->verdict->blame = HP_NO_CRASH;
        if (target->merges_at_once)
            release_checking_merges(walk);
        else
            release(walk, true);
        release(walk, false);
        if (target->footprint && walk->model->hosted)
            check_total(walk);
    }
    walk->model->verdict->hook = HP_HOOK_CHECK;
    const char *complaint = target->check ? target->check(heap) : NULL;
    walk->model->verdict->hook = HP_HOOK_NONE;
    if (complaint)
        HP_FAIL(walk->model->verdict, HP_LISTS_INTACT, "the self-check says: %s", complaint);
}

static bool fits(const struct hp_extent *extent, enum hp_fit rule, struct hp_need need)
{
    const size_t skipped = need.alignment ? -extent->start % need.alignment : 0;
    if (!extent->is_free || rule == HP_FIT_NONE || need.size == 0 || extent->size < need.size)
        return false;
    return extent->size - need.size >= skipped &&
           (rule != HP_FIT_SAME_SIZE || extent->size == need.size);
}

const struct hp_extent *hp_walk_fit_before_fetch(const struct hp_walk *walk, struct hp_need need,
                                                 uint64_t fetch)
{
    for (size_t i = 0; i < walk->count; i++) {
        const struct hp_extent *extent = &walk->extents[i];
        if (fits(extent, extent->before_fetch, need) &&
            hp_upstream_fetch_of(&walk->model->upstream, (const void *)extent->start,
                                 extent->size) <= fetch)
            return extent;
    }
    return NULL;
}

static int by_address(const void *a, const void *b)
{
    const uintptr_t left = ((const struct hp_extent *)a)->start;
    const uintptr_t right = ((const struct hp_extent *)b)->start;
    return (left > right) - (left < right);
}

const struct hp_extent *hp_walk_fit_before_failure(struct hp_walk *walk, struct hp_need need)
{
    const enum hp_fit rule = walk->model->target->before_failure;
    if (rule == HP_FIT_MERGED)
        qsort(walk->extents, walk->count, sizeof *walk->extents, by_address);
    struct hp_extent *run = NULL;
    for (size_t i = 0; i < walk->count; i++) {
        struct hp_extent *extent = &walk->extents[i];
        if (rule == HP_FIT_MERGED && run && run->is_free && extent->is_free &&
            run->start + run->size == extent->start)
            run->size += extent->size;
        else
            run = extent;
        if (fits(run, rule, need))
            return run;
    }
    return NULL;
}
