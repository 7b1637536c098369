/* Checks that a module is correct: waves of racing threads share blocks while memory comes and goes. */
#include "library.h"

#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 512,
    THREADS = 3,
    WAVES = 4
};

struct slot {
    atomic_bool busy;
    unsigned char *block, byte;
    size_t size, usable, alignment; /* `alignment` is 1 unless one was asked */
};

static struct slot slots[SLOTS];
static pthread_barrier_t all_started;
static size_t steps = 2000; /* of each thread */
static atomic_size_t served, failed;
static _Thread_local unsigned seed;

static void require(bool holds, const char *property)
{
    if (!holds)
        errx(1, "%s broken", property);
}

static size_t below(size_t bound)
{
    return (size_t)rand_r(&seed) % bound;
}

/* Often next to a power of two; seldom large or impossible. */
static size_t random_size(void)
{
    if (below(100) == 0)
        return (SIZE_MAX >> below(8)) - below(5000);
    const size_t scale = (size_t)2 << below(below(30) ? 14 : 21);
    return below(3) ? below(scale) : scale - 2 + below(4);
}

static void keep(struct slot *slot, void *block, size_t size, size_t alignment)
{
    if (!block) {
        failed++;
        return;
    }
    served++;
    size_t natural = 16;
    while (natural > 1 && natural > size)
        natural /= 2;
    require((uintptr_t)block % (alignment > natural ? alignment : natural) == 0, "aligned");
    slot->usable = lib.malloc_usable_size ? lib.malloc_usable_size(block) : size;
    require(slot->usable >= size && size < 16 * MIB, "size_honoured");
    slot->size = size;
    slot->alignment = alignment;
    slot->byte = (unsigned char)(1 + below(255));
    slot->block = memset(block, slot->byte, slot->usable);
}

static void allocate(struct slot *slot)
{
    const size_t size = random_size();
    const size_t kind = below(4);
    size_t alignment = 1;
    void *block = NULL;
    if (kind == 0 && lib.calloc) {
        block = lib.calloc(1, size);
        require(!block || is_filled(block, size, 0), "zeroed");
    } else if (kind == 1 && lib.posix_memalign) {
        alignment = (size_t)8 << below(below(10) ? 10 : 21);
        require(lib.posix_memalign(&block, alignment, size) == 0 || !block, "clean_failure");
    } else {
        block = lib.malloc(size);
    }
    keep(slot, block, size, alignment);
}

static void resize(struct slot *slot)
{
    const size_t size = random_size() | 1;
    void *block = lib.realloc(slot->block, size);
    const size_t kept = size < slot->usable ? size : slot->usable;
    require(!block || is_filled(block, kept, slot->byte), "contents_kept");
    keep(slot, block, size, 1);
}

static void release(struct slot *slot)
{
    if (lib.free_sized && slot->alignment == 1 && below(2))
        lib.free_sized(slot->block, slot->size);
    else
        lib.free(slot->block);
    slot->block = NULL;
}

static void step(struct slot *slot)
{
    if (!slot->block) {
        allocate(slot);
        return;
    }
    require(is_filled(slot->block, slot->usable, slot->byte), "contents_kept");
    if (lib.realloc && below(3) == 0)
        resize(slot);
    else
        release(slot);
}

static void *work(void *first_seed)
{
    seed = *(unsigned *)first_seed;
    pthread_barrier_wait(&all_started);
    for (size_t i = 0; i < steps; i++) {
        if (i % 1000 == 0)
            relent();
        if (i % 1000 == 800)
            refuse_beyond(below(2) * 256 * KIB);
        struct slot *slot = &slots[below(SLOTS)];
        if (!atomic_exchange(&slot->busy, true)) {
            step(slot);
            slot->busy = false;
        }
    }
    relent();
    return NULL;
}

static void run_wave(unsigned wave)
{
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        seeds[i] = wave * THREADS + i;
        if (pthread_create(&threads[i], NULL, work, &seeds[i]) != 0)
            errx(2, "cannot start a thread");
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4)
        errx(2, "usage: faulty-churn MODULE.so [PREFIX [STEPS]]");
    load_library(argv[1], argc > 2 ? argv[2] : "");
    if (argc > 3)
        steps = strtoul(argv[3], NULL, 0);
    pthread_barrier_init(&all_started, NULL, THREADS);
    for (unsigned wave = 0; wave < WAVES; wave++)
        run_wave(wave);
    printf("%zu requests served, %zu failed\n", (size_t)served, (size_t)failed);
    require(served > failed, "no_needless_failure");
    return 0;
}
