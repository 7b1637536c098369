/* Threads that trade blocks, come and go, and trim, for ThreadSanitizer to watch.
 *
 * The sanitizer has a malloc of its own. So the drop-in's functions are compiled under other names,
 * and the sanitizer's stand in for the next allocator. */
#define _GNU_SOURCE
#include "../../src/malloc/next.h"

#include <err.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void *tested_malloc(size_t size);
void *tested_calloc(size_t count, size_t size);
void *tested_realloc(void *block, size_t size);
void *tested_memalign(size_t alignment, size_t size);
void tested_free(void *block);
size_t tested_malloc_usable_size(void *block);
int tested_malloc_trim(size_t pad);

enum {
    THREADS = 4,
    GENERATIONS = 4,
    ROUNDS = 12,
    BURST = 600,
    SLOTS = 1024,
};

struct block {
    size_t size;
    unsigned char bytes[];
};

static struct block *_Atomic slots[SLOTS];

static int trim_nothing(size_t pad)
{
    (void)pad;
    return 0;
}

const struct hp_next *hp_next(void)
{
    static const struct hp_next next = {.malloc = malloc,
                                        .calloc = calloc,
                                        .realloc = realloc,
                                        .memalign = memalign,
                                        .free = free,
                                        .malloc_usable_size = malloc_usable_size,
                                        .malloc_trim = trim_nothing};
    return &next;
}

static struct block *stamp(struct block *block, size_t size)
{
    if (!block || tested_malloc_usable_size(block) < sizeof *block + size)
        errx(1, "no room for %zu bytes", size);
    block->size = size;
    memset(block->bytes, (int)size, size);
    return block;
}

static struct block *make(unsigned *seed, size_t size)
{
    const size_t total = sizeof(struct block) + size;
    switch (rand_r(seed) % 16) {
    case 0:
        return stamp(tested_calloc(1, total), size);
    case 1:
        return stamp(tested_memalign(64, total), size);
    case 2:
        return stamp(tested_realloc(tested_malloc((size_t)rand_r(seed) % 1200), total), size);
    default:
        return stamp(tested_malloc(total), size);
    }
}

static void check_and_free(struct block *block)
{
    if (block && (block->bytes[0] != (unsigned char)block->size ||
                  memcmp(block->bytes, block->bytes + 1, block->size - 1) != 0))
        errx(1, "a live block of %zu bytes was changed", block->size);
    tested_free(block);
}

/* A burst of one size overflows a bin, with blocks from every thread's arena in it. */
static void *work(void *context)
{
    unsigned *seed = context;
    struct block *burst[BURST];
    for (int round = 0; round < ROUNDS; round++) {
        const size_t size = 1 + (size_t)rand_r(seed) % (round % 2 ? 100 : 1100);
        for (size_t i = 0; i < BURST; i++) {
            burst[i] = make(seed, size);
            if (i % 3 == 0)
                burst[i] = atomic_exchange(&slots[rand_r(seed) % SLOTS], burst[i]);
        }
        for (size_t i = 0; i < BURST; i++)
            check_and_free(burst[i]);
        if (rand_r(seed) % 8 == 0)
            tested_malloc_trim(0);
    }
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS] = {1, 2, 3, 4};
    for (int turn = 0; turn < THREADS * (GENERATIONS + 1); turn++) {
        const int i = turn % THREADS;
        if (turn >= THREADS)
            pthread_join(threads[i], NULL);
        if (turn < THREADS * GENERATIONS && pthread_create(&threads[i], NULL, work, &seeds[i]) != 0)
            errx(1, "cannot start a thread");
    }
    for (size_t i = 0; i < SLOTS; i++)
        check_and_free(slots[i]);
    return 0;
}
