/* A program to record: it makes the calls that its argument names, and no others if it can. */
#define _GNU_SOURCE
#include "../programs/opaque.h"
#include "base/bits.h"
#include "record/log.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static void every_call(void)
{
    void *first = call_malloc(32);
    void *second = call_aligned_alloc(64, 24);
    void *third = call_calloc(10, 8);
    first = call_realloc(first, 256);
    call_free(second);
    call_free(NULL);
    call_malloc(SIZE_MAX);
    call_realloc(first, SIZE_MAX);
    call_reallocarray(first, 100, 1000);
    call_realloc(third, 0);
    call_realloc(NULL, 0);
    call_memalign(48, 5);
    call_posix_memalign(&second, 128, 7);
}

/* Numbers of every length, at the edges where a digit carries. */
static void digits(void)
{
    for (size_t power = 1; power <= 100000000; power *= 10) {
        call_free(call_malloc(power - 1));
        call_free(call_malloc(power));
    }
    for (size_t size = 0; size < 100000; size += 7)
        call_free(call_malloc(size));
}

static void *trade(void *unused)
{
    static void *_Atomic slots[16];
    for (size_t i = 0; i < 50000; i++) {
        void *block = atomic_exchange(&slots[i % 16], call_malloc(111));
        if (block)
            call_free(call_realloc(block, 2222));
    }
    return unused;
}

static void threads(void)
{
    pthread_t others[3];
    for (size_t i = 0; i < 3; i++)
        pthread_create(&others[i], NULL, trade, NULL);
    trade(NULL);
    for (size_t i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

/* The child and then the parent get the same address for their next block. */
static void children(void)
{
    void *inherited = call_malloc(1);
    void *resized = call_malloc(2);
    if (fork() == 0) {
        call_malloc(3);
        call_free(inherited);
        call_realloc(resized, 4);
        execl("/proc/self/exe", "subject", "one", (char *)NULL);
    }
    wait(NULL);
    call_free(call_malloc(5));
    call_free(inherited);
}

static void one(void)
{
    call_malloc(77);
}

static void crash(void)
{
    one();
    raise(SIGKILL);
}

static void wait_for_a_signal(void)
{
    one();
    if (write(STDOUT_FILENO, "ready\n", 6) == 6)
        sleep(60);
}

static void hoard(void)
{
    for (size_t i = 0; i <= (size_t)1 << 22; i++)
        call_malloc(1);
}

/* Forges events over a few addresses, as chosen by $SEED, and then damages what $DAMAGE names. */
static void scribble(void)
{
    const char *path = getenv(HP_LOG_VARIABLE);
    const char *seed = getenv("SEED");
    const char *damage = getenv("DAMAGE");
    if (!path || !seed || !damage)
        abort();
    struct hp_log *log = mmap(NULL, sizeof *log + HP_LOG_BATCH * sizeof *log->events,
                              PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    uint64_t random = hp_mix(strtoull(seed, NULL, 10));
    for (uint32_t i = 0; i < HP_LOG_BATCH - 1; i++) {
        struct hp_event *event = &log->events[i];
        event->address = hp_one_in(&random, 8) ? ~hp_below(&random, i) : 1 + hp_below(&random, 99);
        event->size = hp_mix(random) >> hp_below(&random, 64);
        event->extra =
            hp_one_in(&random, 2) ? i - (uint32_t)hp_below(&random, 9) : (uint32_t)random;
        event->tag = (uint32_t)(1 + hp_below(&random, 2)) * HP_EVENT_KINDS;
        event->tag += (uint32_t)(HP_EVENT_ALLOC + hp_below(&random, HP_EVENT_NOT_RESIZED));
    }
    struct hp_event *victim = &log->events[hp_below(&random, HP_LOG_BATCH - 1)];
    victim->tag |= strcmp(damage, "kind") == 0 ? HP_EVENT_KINDS - 1 : 0;
    victim->address *= strcmp(damage, "address") != 0;
    log->magic += strcmp(damage, "magic") == 0;
    log->capacity <<= strcmp(damage, "capacity") == 0 ? 20 : 0;
    log->places[0] = strcmp(damage, "place") == 0 ? UINT32_MAX : 1;
    log->claimed = strcmp(damage, "capacity") == 0 ? UINT64_MAX : HP_LOG_BATCH - 1;
}

#define SCENE(name) {#name, name}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        SCENE(every_call),        SCENE(digits), SCENE(threads),
        SCENE(children),          SCENE(one),    SCENE(crash),
        SCENE(wait_for_a_signal), SCENE(hoard),  SCENE(scribble),
    };
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    }
    return 2;
}
