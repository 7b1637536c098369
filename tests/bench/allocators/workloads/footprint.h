/* Workloads about the size of a heap: what it holds, and whether size slows it. */
#ifndef HEAPPROOF_BENCH_FOOTPRINT_H
#define HEAPPROOF_BENCH_FOOTPRINT_H

#include "programs.h"

#include <stdlib.h>

/* The workload's argument is the size of the heap in MiB. */
static size_t blocks_in_heap(const struct run *run)
{
    const size_t mebibytes = strtoul(run->argument, NULL, 10);
    if (mebibytes < 4)
        errx(2, "give the heap's size after a colon, in MiB and at least 4");
    return (mebibytes << 20) / run->mean_size;
}

/* Builds a heap and frees it. */
static void fill(struct run *run)
{
    const size_t count = blocks_in_heap(run);
    struct slot *slots = new_slots(run, count);
    subject_start(count * run->mean_size);
    start_clock(run);
    for (size_t i = 0; i < count; i++)
        fill_slot(&slots[i], run->sizes[i % SIZE_CHOICES]);
    for (size_t i = 0; i < count; i++)
        empty_slot(&slots[i]);
    stop_clock(run, count);
}

/* Replaces blocks that lie all over a full heap. They are few, so that a larger heap costs an
 * allocator's searches more, and the processor's caches about the same. */
static void spread(struct run *run)
{
    const size_t count = blocks_in_heap(run);
    const size_t active = 2000;
    struct slot *slots = start_with_blocks(run, count);
    for (size_t i = 0; i < active; i++)
        slots[i] = slots[i * (count / active)];
    time_replacement(run, slots, active, 2 * MILLION);
}

/* Frees all but one block in 10,000, in random order. */
static void survivors(struct run *run)
{
    const uint32_t *order = shuffled(run, MILLION);
    const struct slot *slots = start_with_blocks(run, MILLION);
    report_resident(run, "before the free");
    for (size_t i = MILLION / 10000; i < MILLION; i++)
        empty_slot(&slots[order[i]]);
    report_resident(run, "at once");
    subject_purge();
    report_resident(run, "after a purge");
}

/* A billion calls with shifting sizes. A tenth of the blocks outlive many shifts. */
static void creep(struct run *run)
{
    const size_t count = 100000;
    const size_t lasting = count / 10;
    struct slot *slots = start_with_blocks(run, count);
    for (size_t calls = MILLION; calls <= 1000 * MILLION; calls += MILLION) {
        replace_with_alike(run, slots, lasting, 500);
        replace_with_alike(run, slots + lasting, count - lasting, MILLION / 2 - 500);
        if (calls == 100 * MILLION)
            report_resident(run, "after 10^8 calls");
        if (calls == 500 * MILLION)
            report_resident(run, "after 5 x 10^8 calls");
    }
    report_resident(run, "after 10^9 calls");
}

#endif
