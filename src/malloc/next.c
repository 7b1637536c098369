/* Finds the next allocator in the program's search order. glibc's `dlsym` allocates only when it
 * fails, and the C library defines all of these names. */
#define _GNU_SOURCE
#include "next.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

static struct hp_next next;
static atomic_bool is_found;

#define FIND(name) (*(void **)&next.name = dlsym(RTLD_NEXT, #name))

static void find_all(void)
{
    FIND(malloc);
    FIND(calloc);
    FIND(realloc);
    FIND(memalign);
    FIND(aligned_alloc);
    FIND(posix_memalign);
    FIND(valloc);
    FIND(pvalloc);
    FIND(free);
    FIND(malloc_usable_size);
    FIND(malloc_trim);
    atomic_store_explicit(&is_found, true, memory_order_release);
}

const struct hp_next *hp_next(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load_explicit(&is_found, memory_order_acquire))
        pthread_once(&once, find_all);
    return &next;
}

/* `dlsym` takes the loader's lock, which a thread that is waiting on `once` could hold. So look
 * while there is still only one thread. */
__attribute__((constructor)) static void find_early(void)
{
    hp_next();
}
