/* Passes each call on to the next definition, as tracing and profiling shims do. */
#include "family.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* The next definition of `name`, looked up at the first call from each place. */
#define NEXT(name)                                               \
    (__extension__({                                             \
        static _Atomic(__typeof__(&(name))) next;                \
        if (!next)                                               \
            next = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name); \
        atomic_load(&next);                                      \
    }))

EXPORT(void *, malloc, size_t size)
{
    return NEXT(malloc)(size);
}

EXPORT(void, free, void *block)
{
    NEXT(free)(block);
}

EXPORT(void *, calloc, size_t count, size_t size)
{
    return NEXT(calloc)(count, size);
}

EXPORT(void *, realloc, void *block, size_t size)
{
    return NEXT(realloc)(block, size);
}

EXPORT(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    return NEXT(posix_memalign)(block, alignment, size);
}

EXPORT(size_t, malloc_usable_size, void *block)
{
    return NEXT(malloc_usable_size)(block);
}
