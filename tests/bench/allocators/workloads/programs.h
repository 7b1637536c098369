/* Workloads in the shape of common programs. */
#ifndef HEAPPROOF_BENCH_PROGRAMS_H
#define HEAPPROOF_BENCH_PROGRAMS_H

#include "patterns.h"

#include <string.h>

struct branch {
    struct branch *left;
    struct branch *right;
    size_t depth;
};

/* NOLINTBEGIN(misc-no-recursion) */
static struct branch *build_tree(size_t depth)
{
    struct branch *branch = (struct branch *)take(sizeof *branch);
    branch->depth = depth;
    branch->left = depth > 1 ? build_tree(depth - 1) : NULL;
    branch->right = depth > 1 ? build_tree(depth - 1) : NULL;
    return branch;
}

static void free_tree(struct branch *branch)
{
    if (branch->left != NULL) {
        free_tree(branch->left);
        free_tree(branch->right);
    }
    subject_free(branch, sizeof *branch);
}
/* NOLINTEND(misc-no-recursion) */

/* A parser: trees of many sizes, built from the root and freed from the leaves. */
static void tree(struct run *run)
{
    const size_t max_depth = 18;
    subject_start(sizeof(struct branch) << max_depth);
    for (size_t depth = 6; depth <= max_depth; depth += 2) {
        const size_t trees = (size_t)2 << (max_depth - depth);
        start_clock(run);
        for (size_t i = 0; i < trees; i++)
            free_tree(build_tree(depth));
        stop_clock(run, (trees << depth) - trees);
    }
}

/* A message queue whose producer and consumer work in bursts, so that its depth wanders. */
static void queue(struct run *run)
{
    const size_t capacity = 1 << 16;
    struct slot *ring = new_slots(run, capacity);
    subject_start(capacity / 2 * run->mean_size);
    size_t head = 0;
    size_t tail = 0;
    start_clock(run);
    while (head < 3 * MILLION) {
        const size_t depth = tail - head;
        const size_t wanted = pick_index(next_random(&run->random), 4096);
        for (size_t i = 0; i < wanted && depth + i < capacity; i++, tail++)
            fill_slot(&ring[tail % capacity], run->sizes[tail % (SIZE_CHOICES - 3)]);
        for (size_t n = pick_index(next_random(&run->random), 4096); n > 0 && head < tail; n--)
            empty_slot(&ring[head++ % capacity]);
    }
    stop_clock(run, head);
}

/* Strings that each grow by half until they reach the largest size, and then start again. */
static void grow(struct run *run)
{
    const size_t count = 5000;
    struct slot *strings = start_with_blocks(run, count);
    uint64_t state = run->random;
    start_clock(run);
    for (size_t step = 0; step < 2 * MILLION; step++) {
        struct slot *string = &strings[pick_index(next_random(&state), count)];
        const struct slot old = *string;
        const size_t longer = old.size + old.size / 2;
        fill_slot(string, longer <= run->max_size ? longer : 8);
        memcpy(string->block, old.block, 8);
        empty_slot(&old);
    }
    stop_clock(run, 2 * MILLION);
}

/* A server: a request's blocks die together in no order, but for a few that enter a cache. */
static void request(struct run *run)
{
    const size_t count = 500;
    const size_t kept = 10;
    const size_t cached = 50000;
    const size_t requests = 5000;
    const uint32_t *order = shuffled(run, count);
    struct slot *blocks = new_slots(run, count);
    struct slot *cache = start_with_blocks(run, cached);
    start_clock(run);
    for (size_t round = 0; round < requests; round++) {
        const uint16_t *sizes = &run->sizes[round * 61 % (SIZE_CHOICES - count)];
        for (size_t i = 0; i < count; i++)
            fill_slot(&blocks[order[i]], sizes[i]);
        for (size_t i = 0; i < kept; i++) {
            struct slot *entry = &cache[pick_index(next_random(&run->random), cached)];
            empty_slot(entry);
            *entry = blocks[i];
        }
        for (size_t i = kept; i < count; i++)
            empty_slot(&blocks[i]);
    }
    stop_clock(run, requests * count);
}

/* Replaces random blocks with ones whose sizes lie in one quarter of the range. */
static void replace_with_alike(struct run *run, struct slot *slots, size_t count, size_t steps)
{
    uint64_t state = run->random;
    const size_t least = 8 + pick_index(next_random(&state), run->max_size * 3 / 4 - 7);
    for (size_t step = 0; step < steps; step++) {
        const uint64_t random = next_random(&state);
        replace_slot(&slots[pick_index(random, count)], least + pick_size(run, random) / 4);
    }
    run->random = state;
}

/* A cache whose entries change in size from time to time. */
static void shift(struct run *run)
{
    const size_t count = 50000;
    const size_t eras = 10;
    struct slot *slots = start_with_blocks(run, count);
    start_clock(run);
    for (size_t era = 0; era < eras; era++)
        replace_with_alike(run, slots, count, 3 * count);
    stop_clock(run, eras * 3 * count);
}

/* Each thread swaps a batch of new blocks for the last batch that any thread left, and frees that. */
static void handoff(struct run *run)
{
    static struct slot *left;
    const size_t count = 500;
    const size_t rounds = 4000;
    struct slot *spare = start_with_blocks(run, count);
    struct slot *batch = new_slots(run, count);
    struct slot *none = NULL;
    __atomic_compare_exchange_n(&left, &none, spare, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    start_clock(run);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++)
            fill_slot(&batch[i], run->sizes[(round * 61 + i) % SIZE_CHOICES]);
        batch = __atomic_exchange_n(&left, batch, __ATOMIC_ACQ_REL);
        for (size_t i = 0; i < count; i++)
            empty_slot(&batch[i]);
    }
    stop_clock(run, rounds * count);
}

/* Like rand4, but one request in 32 is too large for a small-block allocator. */
static void spiky(struct run *run)
{
    for (size_t i = 0; i < SIZE_CHOICES; i += 32)
        run->sizes[i] = (uint16_t)(run->max_size + 1 + i);
    rand4(run);
}

#endif
