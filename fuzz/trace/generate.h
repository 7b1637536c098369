/* Makes and mutates traces, knowing what allocators tend to get wrong but no allocator in particular. */
#ifndef HP_TRACE_GENERATE_H
#define HP_TRACE_GENERATE_H

#include "base/bits.h"
#include "trace/trace.h"

/* What a target can be asked. */
struct hp_repertoire {
    uint32_t codes; /* a bit for each operation that it has a use for */
    uint32_t variants;
    uint64_t max_alignment;
    uint64_t max_size;
};

enum {
    HP_BANDS = 128, /* of size, four to a doubling */
    HP_EDGES_PER_BAND = 4,
};

static inline unsigned hp_band(uint64_t size)
{
    const unsigned log = hp_log2(size | 4);
    return (4 * log + (unsigned)(size >> (log - 2)) % 4) % HP_BANDS;
}

/* What the allocator's answers gave away. Zero where nothing is known. */
struct hp_lessons {
    uint32_t edges[HP_BANDS][HP_EDGES_PER_BAND]; /* usable sizes, strides, lengths of runs */
    uint32_t run_blocks[HP_BANDS];               /* evenly spaced blocks before a jump: a slab */
    uint64_t largest_served;
    uint64_t least_failed; /* with nothing refused */
    bool heap_is_new;      /* the next input gets one of the few heaps that have nothing in stock */
};

/* Replaces the trace with a few batches of blocks, each from birth to death: the shortest kind of
 * trace that can show a leak. */
void hp_generate_lives(struct hp_trace *trace, const struct hp_repertoire *repertoire,
                       const struct hp_lessons *lessons, uint64_t seed);

/* Changes the trace, or with `afresh` and sometimes without it, replaces it. */
void hp_mutate(struct hp_trace *trace, const struct hp_repertoire *repertoire,
               const struct hp_lessons *lessons, uint64_t seed, bool afresh);

/* Puts a stretch of `other` into the trace. False if the result is not worth running. */
bool hp_cross(struct hp_trace *trace, const struct hp_trace *other, uint64_t seed);

#endif
