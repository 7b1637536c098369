/* The plain random stress test that allocator authors write, as a yardstick for the harness.
 *
 * One long-lived heap and 1024 slots see random calls of malloc, calloc, posix_memalign, realloc
 * and free. A block is filled with one byte, and verified in full before realloc and free.
 * Alignment and calloc's zeros are checked too. On purpose it has no impossible or zero sizes, no
 * malloc_usable_size, no refusals and no watch on memory use.
 *
 * It prints "found" or "clean", CPU seconds, operations and the reason.
 * Exit 0: clean. 1: found. 2: could not run. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SLOTS = 1024,
    OPERATIONS_PER_CLOCK_READ = 4096
};

struct library {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void (*free)(void *block);
};

struct slot {
    unsigned char *block;
    size_t size;
    unsigned char byte;
};

static volatile unsigned long operations; /* the signal handler reports it */

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static _Noreturn void report(bool found, const char *reason)
{
    char line[160];
    const int length = snprintf(line, sizeof line, "%s %.4f %lu %s\n", found ? "found" : "clean",
                                cpu_seconds(), operations, reason);
    _exit(write(STDOUT_FILENO, line, (size_t)length) == length ? found : 2);
}

static void report_signal(int number)
{
    report(true, number == SIGABRT ? "abort" : "crash");
}

static void require(bool holds, const char *reason)
{
    if (!holds)
        report(true, reason);
}

static size_t below(uint64_t *random, size_t bound)
{
    *random = *random * 6364136223846793005U + 1442695040888963407U;
    return (*random >> 33) % bound;
}

/* 70% up to 256 B, 25% up to 4 KiB, 4.5% up to 64 KiB, 0.5% up to 1 MiB. */
static size_t random_size(uint64_t *random)
{
    const size_t per_mille = below(random, 1000);
    if (per_mille < 700)
        return 1 + below(random, 256);
    if (per_mille < 950)
        return 1 + below(random, 4096);
    return 1 + (per_mille < 995 ? below(random, 65536) : below(random, 1 << 20));
}

static bool is_filled(const unsigned char *block, size_t size, unsigned char byte)
{
    return block[0] == byte && memcmp(block, block + 1, size - 1) == 0;
}

/* A live slot is resized one time in four, and otherwise freed. */
static void step(const struct library *library, struct slot *slot, uint64_t *random)
{
    const size_t size = random_size(random);
    const size_t kind = below(random, 4);
    size_t alignment = size >= 16 ? 16 : 1;
    void *block = slot->block;
    if (block) {
        require(is_filled(block, slot->size, slot->byte), "contents changed");
        if (kind != 0) {
            library->free(block);
            slot->block = NULL;
            return;
        }
        block = library->realloc(block, size);
        require(block != NULL, "realloc failed");
        const size_t kept = size < slot->size ? size : slot->size;
        require(is_filled(block, kept, slot->byte), "realloc lost bytes");
    } else if (kind == 0) {
        block = library->calloc(1, size);
        require(block != NULL, "calloc failed");
        require(is_filled(block, size, 0), "calloc not zero");
    } else if (kind == 1) {
        alignment = (size_t)8 << below(random, 10); /* 8 to 4096 */
        require(library->posix_memalign(&block, alignment, size) == 0, "posix_memalign failed");
    } else {
        block = library->malloc(size);
        require(block != NULL, "malloc failed");
    }
    require((uintptr_t)block % alignment == 0, "misaligned");
    slot->size = size;
    slot->byte = (unsigned char)(1 + below(random, 255));
    slot->block = memset(block, slot->byte, size);
}

static void *symbol(void *handle, const char *name)
{
    void *address = dlsym(handle, name);
    if (!address)
        errx(2, "%s", dlerror());
    return address;
}

static struct library load(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        errx(2, "%s", dlerror());
    struct library library;
    *(void **)&library.malloc = symbol(handle, "malloc");
    *(void **)&library.calloc = symbol(handle, "calloc");
    *(void **)&library.realloc = symbol(handle, "realloc");
    *(void **)&library.posix_memalign = symbol(handle, "posix_memalign");
    *(void **)&library.free = symbol(handle, "free");
    return library;
}

static void require_all_parsed(const char *text, const char *end)
{
    if (end == text || *end)
        errx(2, "not a number: '%s'", text);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 4)
        errx(2, "usage: stress-loop LIBRARY [CPU_SECONDS [SEED]]");
    const char *budget_text = argc > 2 ? argv[2] : "3";
    const char *seed_text = argc > 3 ? argv[3] : "1";
    char *end = NULL;
    const double budget = strtod(budget_text, &end);
    require_all_parsed(budget_text, end);
    uint64_t random = strtoull(seed_text, &end, 0) * 0x9e3779b97f4a7c15U;
    require_all_parsed(seed_text, end);

    const struct library library = load(argv[1]);
    const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = report_signal}, NULL);

    static struct slot slots[SLOTS];
    for (; operations % OPERATIONS_PER_CLOCK_READ || cpu_seconds() < budget; operations++)
        step(&library, &slots[below(&random, SLOTS)], &random);
    report(false, "-");
}
