/* Sits on freed blocks, and releases them all every 250 ms, or sooner if they come to 128 MiB. */
#include "family.h"
#include "held.h"

#include <time.h>

enum {
    PERIOD_MS = 250
};
static struct held waiting;
static int64_t due_ms;

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void timed_free(void *block)
{
    os_lock(LOCK_FRONT);
    held_add(&waiting, block);
    if (now_ms() >= due_ms || waiting.bytes > 128 * MIB) {
        held_reduce(&waiting, 0);
        due_ms = now_ms() + PERIOD_MS;
    }
    os_unlock(LOCK_FRONT);
}

const struct heap heap = {base_alloc, timed_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
