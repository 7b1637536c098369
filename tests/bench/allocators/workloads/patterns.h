/* Workloads that each isolate one order of allocating and freeing. */
#ifndef HEAPPROOF_BENCH_PATTERNS_H
#define HEAPPROOF_BENCH_PATTERNS_H

#include "subject.h"

#include <stdbool.h>

#define MILLION ((size_t)1000000)
#define NODE_SIZE ((size_t)32)

static void pair(struct run *run)
{
    subject_start(1000 * NODE_SIZE);
    start_clock(run);
    for (size_t i = 0; i < 8 * MILLION; i++) {
        void *block = take(NODE_SIZE);
        observe((uintptr_t)block);
        subject_free(block, NODE_SIZE);
    }
    stop_clock(run, 8 * MILLION);
}

static void lifo(struct run *run)
{
    const size_t depth = 1000;
    const size_t rounds = 4000;
    struct slot *stack = new_slots(run, depth);
    subject_start(depth * run->mean_size);
    start_clock(run);
    for (size_t round = 0; round < rounds; round++) {
        const uint16_t *sizes = &run->sizes[round * 61 % (SIZE_CHOICES - depth)];
        for (size_t i = 0; i < depth; i++)
            fill_slot(&stack[i], sizes[i]);
        for (size_t i = depth; i-- > 0;)
            empty_slot(&stack[i]);
    }
    stop_clock(run, rounds * depth);
}

static void fifo(struct run *run)
{
    const size_t depth = 1024;
    struct slot *ring = start_with_blocks(run, depth);
    start_clock(run);
    for (size_t i = 0; i < 4 * MILLION; i++)
        replace_slot(&ring[i % depth], run->sizes[i % (SIZE_CHOICES - 3)]);
    stop_clock(run, 4 * MILLION);
}

static void rand4(struct run *run)
{
    time_replacement(run, start_with_blocks(run, 10000), 10000, 2 * MILLION);
}

static void rand6(struct run *run)
{
    time_replacement(run, start_with_blocks(run, MILLION), MILLION, MILLION / 2);
}

INLINE struct node *build_list(size_t count, size_t size)
{
    struct node *head = NULL;
    for (size_t i = 0; i < count; i++) {
        struct node *node = (struct node *)take(size);
        node->next = head;
        head = node;
    }
    return head;
}

INLINE void free_list(struct node *head, size_t size)
{
    while (head != NULL) {
        struct node *next = head->next;
        subject_free(head, size);
        head = next;
    }
}

static void cycle_list(size_t count)
{
    struct node *head = build_list(count, NODE_SIZE);
    for (const struct node *node = head; node != NULL; node = node->next)
        observe((uintptr_t)node);
    free_list(head, NODE_SIZE);
}

static void time_lists(struct run *run, size_t count, size_t rounds)
{
    start_clock(run);
    for (size_t round = 0; round < rounds; round++)
        cycle_list(count);
    stop_clock(run, count * rounds);
}

static void burst(struct run *run)
{
    subject_start(10000 * NODE_SIZE);
    time_lists(run, 10000, 300);
}

static void fresh(struct run *run)
{
    subject_start(MILLION * NODE_SIZE);
    time_lists(run, MILLION, 1);
}

static void warm(struct run *run)
{
    subject_start(MILLION * NODE_SIZE);
    cycle_list(MILLION);
    time_lists(run, MILLION, 3);
}

static void scramble(struct run *run, size_t survivors)
{
    void **blocks = (void **)scratch(run, MILLION, sizeof *blocks);
    const uint32_t *order = shuffled(run, MILLION);
    subject_start(MILLION * NODE_SIZE);
    for (size_t i = 0; i < MILLION; i++)
        blocks[order[i]] = take(NODE_SIZE);

    start_clock(run);
    for (size_t i = survivors; i < MILLION; i++)
        subject_free(blocks[i], NODE_SIZE);
    stop_clock(run, 0);
    time_lists(run, MILLION, 1);
}

static void scram(struct run *run)
{
    scramble(run, 0);
}

static void scram1(struct run *run)
{
    scramble(run, MILLION / 100);
}

/* Frees a random half of the blocks and then replaces them, again and again. */
static void replace_halves(struct run *run, size_t count, size_t rounds)
{
    const uint32_t *order = shuffled(run, count);
    struct slot *slots = start_with_blocks(run, count);
    start_clock(run);
    for (size_t round = 0; round < rounds; round++) {
        const uint32_t *chosen = &order[pick_index(next_random(&run->random), count / 2)];
        for (size_t i = 0; i < count / 2; i++)
            empty_slot(&slots[chosen[i]]);
        for (size_t i = 0; i < count / 2; i++)
            fill_slot(&slots[chosen[i]], run->sizes[(round + i) % SIZE_CHOICES]);
    }
    stop_clock(run, rounds * count / 2);
}

static void half(struct run *run)
{
    replace_halves(run, 200000, 10);
}

static void half6(struct run *run)
{
    replace_halves(run, MILLION, 4);
}

static void sieve(struct run *run)
{
    for (size_t i = 0; i < SIZE_CHOICES; i++)
        run->sizes[i] = 48;
    run->mean_size = 48;
    half(run);
}

static void change_phase(struct run *run, bool with_survivor)
{
    const size_t bytes = 48 * MILLION;
    subject_start(bytes);
    start_clock(run);
    struct node *small = build_list(bytes / 24, 24);
    free_list(with_survivor ? small->next : small, 24);
    struct node *large = build_list(bytes / 120, 120);
    free_list(large, 120);
    stop_clock(run, bytes / 24 + bytes / 120);
    report_peak(run, bytes);
}

static void phase(struct run *run)
{
    change_phase(run, false);
}

static void phase1(struct run *run)
{
    change_phase(run, true);
}

#endif
