/* Passes the program's calls to the debug heap, each with the site that made it. */
#define _GNU_SOURCE
#include "checked.h"
#include "leaks.h"
#include "plain.h"
#include "site.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

/* Recursive, because a handler for SIGABRT may allocate, and so does `qsort` in the leak list. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct hp_debug debug;
static struct hp_debug_snapshot at_fork;

void hp_checked_start(void)
{
    hp_debug_init(&debug, &hp_plain_uncached,
                  &(struct hp_debug_settings){.describe = hp_site_describe});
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

/* Pages that are zero already are only read, so a huge, sparse block stays small. */
void *hp_checked_alloc_zeroed(size_t size, void *caller)
{
    static const char zeros[HP_PAGE_SIZE];
    char *block = hp_checked_alloc(size, HP_DEBUG_ALIGNMENT, caller);
    for (size_t at = 0; block && at < size; at += sizeof zeros) {
        const size_t length = size - at < sizeof zeros ? size - at : sizeof zeros;
        if (memcmp(block + at, zeros, length) != 0)
            memset(block + at, 0, length);
    }
    return block;
}

void *hp_checked_resize(void *block, size_t size, void *caller)
{
    const void *site = hp_site_of(caller);
    hp_checked_lock();
    return unlock_with(hp_debug_resize(&debug, block, size, site));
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
