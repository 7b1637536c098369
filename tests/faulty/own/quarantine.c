/* Keeps the last 64 MiB of freed blocks out of use, so memory grows steadily and then levels off. */
#include "family.h"
#include "held.h"

static struct held quarantine;

static void quarantine_free(void *block)
{
    os_lock(LOCK_FRONT);
    held_add(&quarantine, block);
    held_reduce(&quarantine, 64 * MIB);
    os_unlock(LOCK_FRONT);
}

const struct heap heap = {base_alloc, quarantine_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
