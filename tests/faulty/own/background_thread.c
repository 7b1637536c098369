/* Queues frees in a ring, for a thread of its own or for a caller that cannot wait. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
    RING = 1 << 18,
    BATCH = 1024, /* the most frees that wait */
    PERIOD_US = 20000
};
static void *ring[RING];
static size_t head, tail, waiting_bytes;

static void drain_locked(void)
{
    for (; tail != head; tail = (tail + 1) % RING) {
        base_free(ring[tail]);
        ring[tail] = NULL;
    }
    waiting_bytes = 0;
}

static void drain(void)
{
    os_lock(LOCK_FRONT);
    drain_locked();
    os_unlock(LOCK_FRONT);
}

static void *keep_draining(void *unused)
{
    for (;;) {
        usleep(PERIOD_US);
        drain();
    }
    return unused;
}

/* The thread takes none of the program's signals. Without it, as after a fork, callers drain. */
__attribute__((constructor)) static void start_thread(void)
{
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_draining, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void *retrying_alloc(size_t size, size_t alignment, bool zero)
{
    void *block = base_alloc(size, alignment, zero);
    if (block)
        return block;
    drain();
    return base_alloc(size, alignment, zero);
}

static void queued_free(void *block)
{
    os_lock(LOCK_FRONT);
    ring[head++] = block;
    if (!FAULT(ring_head_rests_past_the_end))
        head %= RING;
    waiting_bytes += base_usable(block);
    if (head % BATCH == 0 || waiting_bytes > 16 * MIB)
        drain_locked();
    os_unlock(LOCK_FRONT);
}

const struct heap heap = {retrying_alloc, queued_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
