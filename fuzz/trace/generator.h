/* What the parts of the generator share: numbers.c, operations.c, motifs.c, lives.c and mutate.c. */
#ifndef HP_TRACE_GENERATOR_H
#define HP_TRACE_GENERATOR_H

#include "trace/generate.h"

enum {
    HP_PALETTE = 4,
    HP_NAMES_USED = 4,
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
    bool ageing;      /* a long input, which only cheap blocks make possible */
    bool even;        /* sizes of every order are as likely, since each tier leaks in its own way */
    uint32_t codes;
    unsigned palette_size;
    struct hp_sizes palette[HP_PALETTE];
};

static inline uint64_t below(struct hp_generator *generator, uint64_t limit)
{
    return hp_below(&generator->random, limit);
}

static inline bool one_in(struct hp_generator *generator, uint64_t odds)
{
    return below(generator, odds) == 0;
}

static inline bool has(const struct hp_generator *generator, enum hp_code code)
{
    return generator->repertoire->codes & HP_BIT(code);
}

static inline uint32_t any_name(struct hp_generator *generator)
{
    return (uint32_t)below(generator, HP_NAMES_USED);
}

static inline uint64_t hp_op_bytes(const struct hp_op *op)
{
    return op->size * (hp_op_kinds[op->code].arg == HP_ARG_FACTOR ? op->arg : 1);
}

struct hp_sizes hp_draw_sizes(struct hp_generator *generator);
uint64_t hp_draw_near(struct hp_generator *generator, uint64_t size);
uint64_t hp_draw_alignment(struct hp_generator *generator, uint64_t size);
uint32_t hp_draw_count(struct hp_generator *generator, const struct hp_op *op);

/* Gives an operation that has a size arguments at the limits of `size_t` or of 32 bits. */
void hp_draw_extreme(struct hp_generator *generator, struct hp_op *op);

/* One block's worth of an operation of that role. */
struct hp_op hp_draw_op(struct hp_generator *generator, enum hp_role role, uint32_t name);

/* Appends one operation that names no block. */
void hp_push_plain(struct hp_trace *trace, enum hp_code code, uint64_t size, uint64_t arg);

/* Appends one call of any role. */
void hp_push_single(struct hp_generator *generator, struct hp_trace *trace, uint32_t name);

/* Frees all, all but a few, a comb, or some part of about `count` blocks. */
void hp_push_thinning(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
                      uint32_t count);

/* Goes on to another thread, one time in `odds`, where there are threads. */
void hp_push_switch(struct hp_generator *generator, struct hp_trace *trace, uint64_t odds);

/* Resizes the newest `count` blocks by a step of some kind, and returns their new size. */
uint64_t hp_push_step(struct hp_generator *generator, struct hp_trace *trace, uint32_t name,
                      uint32_t count, uint64_t size);

/* Append a few operations that belong together: of any kind, or around a refusal. */
void hp_draw_motif(struct hp_generator *generator, struct hp_trace *trace);
void hp_draw_drought(struct hp_generator *generator, struct hp_trace *trace);

/* Append a steady state, a great many calls, blocks or bytes, or one batch from birth to death. */
void hp_draw_churn(struct hp_generator *generator, struct hp_trace *trace);
void hp_draw_age(struct hp_generator *generator, struct hp_trace *trace);
void hp_draw_life(struct hp_generator *generator, struct hp_trace *trace);

#endif
