/* Passes the program's calls to the debug heap, each with the site that made it. */
#define _GNU_SOURCE
#include "checked.h"
#include "leaks.h"
#include "plain.h"
#include "site.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

enum {
    FILL_BYTES = 1 << 20
};

/* Recursive, because a handler for SIGABRT may allocate, and so does `qsort` in the leak list. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct hp_debug debug;
static struct hp_debug_snapshot at_fork;

/* Set during a calloc that the debug heap will not fill to its end. The next allocator can zero
 * such a block without touching its pages. */
static bool wants_zeros;

static void *upstream_alloc(void *context, size_t size, size_t alignment)
{
    return wants_zeros && size > FILL_BYTES ? hp_plain_alloc_zeroed(size)
                                            : hp_plain_uncached.alloc(context, size, alignment);
}

void hp_checked_start(void)
{
    struct hp_allocator upstream = hp_plain_uncached;
    upstream.alloc = upstream_alloc;
    hp_debug_init(
        &debug, &upstream,
        &(struct hp_debug_settings){.fill_bytes = FILL_BYTES, .describe = hp_site_describe});
}

void hp_checked_lock(void)
{
    pthread_mutex_lock(&lock);
}

void hp_checked_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void hp_checked_unlock_in_child(void)
{
    /* Its owner was a thread of the parent, so the child cannot unlock it. */
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    at_fork = hp_debug_take_snapshot(&debug);
}

static void *unlock_with(void *block)
{
    hp_checked_unlock();
    if (!block)
        errno = ENOMEM;
    return block;
}

void *hp_checked_alloc(size_t size, size_t alignment, void *caller)
{
    const void *site = hp_site_of(caller);
    hp_checked_lock();
    return unlock_with(hp_debug_alloc(&debug, size, alignment, site));
}

void *hp_checked_alloc_zeroed(size_t size, void *caller)
{
    const void *site = hp_site_of(caller);
    hp_checked_lock();
    wants_zeros = size > FILL_BYTES;
    void *block = hp_debug_alloc(&debug, size, 0, site);
    wants_zeros = false;
    return unlock_with(block ? memset(block, 0, size < FILL_BYTES ? size : FILL_BYTES) : NULL);
}

void *hp_checked_resize(void *block, size_t size, void *caller)
{
    const void *site = hp_site_of(caller);
    hp_checked_lock();
    return unlock_with(hp_debug_resize(&debug, block, size, 0, site));
}

void hp_checked_free(void *block, void *caller)
{
    hp_checked_lock();
    hp_debug_free(&debug, block, caller);
    hp_checked_unlock();
}

void hp_checked_free_sized(void *block, size_t size, size_t alignment, void *caller)
{
    hp_checked_lock();
    hp_debug_free_sized(&debug, block, size, alignment, caller);
    hp_checked_unlock();
}

size_t hp_checked_usable_size(const void *block)
{
    hp_checked_lock();
    const size_t size = hp_debug_size(&debug, block);
    hp_checked_unlock();
    return size;
}

void hp_checked_trim(void)
{
    hp_checked_lock();
    hp_debug_trim(&debug);
    hp_checked_unlock();
}

void hp_checked_finish(void)
{
    struct hp_runtime_data data;
    hp_site_find_runtime_data(&data); /* takes a lock of the loader's, so it goes before ours */
    hp_checked_lock();
    hp_debug_check(&debug);
    hp_leaks_list(&debug, &at_fork, &data);
    hp_checked_unlock();
}
