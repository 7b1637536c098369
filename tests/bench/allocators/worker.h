/* What a workload needs of the worker, the process that runs one workload on one allocator. */
#ifndef HEAPPROOF_BENCH_WORKER_H
#define HEAPPROOF_BENCH_WORKER_H

#include <stddef.h>
#include <stdint.h>

#define SIZE_CHOICES 4096

/* One thread's run of a workload. */
struct run {
    const char *argument; /* what follows the colon in the workload's name */
    size_t max_size;
    size_t mean_size;
    uint16_t sizes[SIZE_CHOICES]; /* random, from 8 to `max_size` */
    uint64_t random;
    unsigned threads;
    size_t baseline; /* resident bytes that are not the allocator's */
    double started;
    double nanoseconds;
    size_t pairs; /* of an allocation and a free, in `nanoseconds` */
};

/* One step of a recorded program: fills a slot with a block, or if `size` is 0, frees it. */
struct call {
    uint32_t slot;
    uint32_t size;
};

struct workload {
    const char *name;
    void (*run)(struct run *run);
};

#ifdef __cplusplus
extern "C" {
#endif

/* Each subject defines this list, with its allocator inlined. A null name ends it. */
extern const struct workload workloads[];

/* Zeroed, resident memory for the workload's own books, from no allocator under test. */
void *scratch(struct run *run, size_t count, size_t size);

/* The calls in the file that is standard input. */
const struct call *read_calls(struct run *run, size_t *count);

void start_clock(struct run *run);
void stop_clock(struct run *run, size_t pairs);

/* Each of these adds a row to the tables of its unit. */
void report_resident(const struct run *run, const char *label);
void report_peak(const struct run *run, size_t live_bytes);

#ifdef __cplusplus
}
#endif

/* The upper bits are the good ones. */
static inline uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state;
}

static inline size_t pick_index(uint64_t random, size_t count)
{
    return (size_t)((random >> 32) * count >> 32);
}

static inline size_t pick_size(const struct run *run, uint64_t random)
{
    return run->sizes[(random >> 20) % SIZE_CHOICES];
}

/* Makes the compiler assume that `value`, and all memory, is read and written here. */
static inline void observe(uintptr_t value)
{
    __asm__ volatile("" : : "r"(value) : "memory");
}

#endif
