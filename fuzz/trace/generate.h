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
    HP_PALETTE = 4,
    HP_NAMES_USED = 4,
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

struct hp_sizes {
    uint64_t size;
    uint32_t spread;
};

/* One input draws on a few sizes and a few kinds of call, so that its blocks meet each other. */
struct hp_generator {
    uint64_t random;
    const struct hp_repertoire *repertoire;
    const struct hp_lessons *lessons;
    uint64_t work;    /* that one motif should cost */
    uint64_t allowed; /* for the whole input */
    bool ageing;      /* a long churn, which only cheap blocks make possible */
    uint32_t codes;
    unsigned palette_size;
    struct hp_sizes palette[HP_PALETTE];
};

struct hp_sizes hp_draw_sizes(struct hp_generator *generator);
uint64_t hp_draw_near(struct hp_generator *generator, uint64_t size);
uint64_t hp_draw_alignment(struct hp_generator *generator, uint64_t size);
uint32_t hp_draw_count(struct hp_generator *generator, const struct hp_op *op);

/* Gives an operation that has a size arguments at the limits of `size_t` or of 32 bits. */
void hp_draw_extreme(struct hp_generator *generator, struct hp_op *op);

/* One block's worth of an operation of that role. */
struct hp_op hp_draw_op(struct hp_generator *generator, enum hp_role role, uint32_t name);

/* Append a few operations that belong together: of any kind, around a refusal, or a steady state. */
void hp_draw_churn(struct hp_generator *generator, struct hp_trace *trace);
void hp_draw_drought(struct hp_generator *generator, struct hp_trace *trace);
void hp_draw_motif(struct hp_generator *generator, struct hp_trace *trace);

/* Appends one batch of blocks from birth to death: the shortest trace that can show a leak. */
void hp_draw_life(struct hp_generator *generator, struct hp_trace *trace);

/* Replaces the trace with a few of those. */
void hp_generate_lives(struct hp_trace *trace, const struct hp_repertoire *repertoire,
                       const struct hp_lessons *lessons, uint64_t seed);

/* Changes the trace, or with `afresh` and sometimes without it, replaces it. */
void hp_mutate(struct hp_trace *trace, const struct hp_repertoire *repertoire,
               const struct hp_lessons *lessons, uint64_t seed, bool afresh);

/* Puts a stretch of `other` into the trace. False if the result is not worth running. */
bool hp_cross(struct hp_trace *trace, const struct hp_trace *other, uint64_t seed);

#endif
