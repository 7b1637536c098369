/* What a subject defines, and the steps that workloads share. All of it is C and also C++. */
#ifndef HEAPPROOF_BENCH_SUBJECT_H
#define HEAPPROOF_BENCH_SUBJECT_H

#include "../worker.h"

#include <err.h>

#define INLINE static inline __attribute__((always_inline))

/* A workload promises to follow no pointer that it stored more than `window` allocated bytes ago.
 * Only the floor, which reuses memory blindly, needs to know. */
static void subject_start(size_t window);
INLINE void *subject_alloc(size_t size);
INLINE void subject_free(void *block, size_t size);
/* The allocator's own call to give memory back. */
static void subject_purge(void);

struct slot {
    void *block;
    size_t size;
};

struct node {
    struct node *next;
};

/* Allocates a block and writes to it, as a program would. */
INLINE void *take(size_t size)
{
    void *block = subject_alloc(size);
    if (__builtin_expect(block == NULL, 0))
        errx(2, "out of memory");
    *(char *)block = 1;
    return block;
}

INLINE void fill_slot(struct slot *slot, size_t size)
{
    slot->block = take(size);
    slot->size = size;
}

INLINE void empty_slot(const struct slot *slot)
{
    subject_free(slot->block, slot->size);
}

INLINE void replace_slot(struct slot *slot, size_t size)
{
    empty_slot(slot);
    fill_slot(slot, size);
}

static inline struct slot *new_slots(struct run *run, size_t count)
{
    return (struct slot *)scratch(run, count, sizeof(struct slot));
}

/* Starts the subject with `count` live blocks of random sizes. */
static inline struct slot *start_with_blocks(struct run *run, size_t count)
{
    struct slot *slots = new_slots(run, count);
    subject_start(count * run->mean_size);
    for (size_t i = 0; i < count; i++)
        fill_slot(&slots[i], pick_size(run, next_random(&run->random)));
    return slots;
}

/* The numbers below `count`, in random order. */
static inline uint32_t *shuffled(struct run *run, size_t count)
{
    uint32_t *order = (uint32_t *)scratch(run, count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        const size_t other = pick_index(next_random(&run->random), i + 1);
        order[i] = order[other];
        order[other] = (uint32_t)i;
    }
    return order;
}

/* Replaces random blocks among the first `count`, each with one of a random size. */
static inline void replace_at_random(struct run *run, struct slot *slots, size_t count,
                                     size_t steps)
{
    uint64_t state = run->random;
    for (size_t step = 0; step < steps; step++) {
        const uint64_t random = next_random(&state);
        replace_slot(&slots[pick_index(random, count)], pick_size(run, random));
    }
    run->random = state;
}

/* Times that, once it has run long enough to settle. */
static inline void time_replacement(struct run *run, struct slot *slots, size_t count, size_t steps)
{
    replace_at_random(run, slots, count, steps / 2);
    start_clock(run);
    replace_at_random(run, slots, count, steps);
    stop_clock(run, steps);
}

#endif
