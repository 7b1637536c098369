/* The functions that the drop-in exports, with glibc's rules for arguments and errors.
 *
 * Until the library has started, and always in debug mode, no thread has a cache. So the fast paths
 * need not ask which mode it is: they fail. */
#define _GNU_SOURCE
#include "cache.h"
#include "checked.h"
#include "fork.h"
#include "plain.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CALLER __builtin_return_address(0)

/* From C23. */
void free_sized(void *block, size_t size);
void free_aligned_sized(void *block, size_t alignment, size_t size);

static _Atomic enum {
    UNSTARTED,
    PLAIN,
    CHECKED
} mode;

static bool asks_for_debug(char **environment)
{
    static const char prefix[] = "HEAPPROOF_DEBUG=";
    for (; environment && *environment; environment++) {
        if (strncmp(*environment, prefix, strlen(prefix)) == 0) {
            const char *value = *environment + strlen(prefix);
            return strcmp(value, "") != 0 && strcmp(value, "0") != 0;
        }
    }
    return false;
}

/* Runs at the first call or in the constructor, so before there is a second thread to call. */
static void start(char **environment)
{
    if (mode != UNSTARTED)
        return;
    const bool debugs = asks_for_debug(environment);
    if (debugs)
        hp_checked_start();
    else
        hp_cache_start();
    mode = debugs ? CHECKED : PLAIN;
}

static bool is_checked(void)
{
    if (mode == UNSTARTED)
        start(environ);
    return mode == CHECKED;
}

static void finish(int status, void *context)
{
    (void)status, (void)context;
    hp_checked_finish();
}

/* The library is linked to be initialised before any other, even before `environ` is set. So its
 * handlers are the last to run before a fork, the first after one, and the last at exit. */
__attribute__((constructor)) static void install(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    start(environment);
    hp_fork_install();
    if (is_checked())
        on_exit(finish, NULL);
}

static void *fail(int error)
{
    errno = error;
    return NULL;
}

__attribute__((noinline)) static void *alloc(size_t size, size_t alignment, void *caller)
{
    return is_checked() ? hp_checked_alloc(size, alignment, caller)
                        : hp_plain_alloc(size, alignment);
}

__attribute__((noinline)) static void release(void *block, void *caller)
{
    if (!block)
        return;
    if (is_checked())
        hp_checked_free(block, caller);
    else
        hp_plain_free(block);
}

static inline void *try_alloc(size_t size)
{
    return HP_LIKELY(size <= HP_HEAP_MAX_SMALL) ? hp_cache_try_alloc(size) : NULL;
}

static inline bool try_free(void *block)
{
    return HP_LIKELY(hp_regions_hold(block)) && hp_cache_try_free(block);
}

HP_EXPORT void *malloc(size_t size)
{
    void *block = try_alloc(size);
    return HP_LIKELY(block) ? block : alloc(size, HP_HEAP_GRANULE, CALLER);
}

HP_EXPORT void free(void *block)
{
    if (!HP_LIKELY(try_free(block)))
        release(block, CALLER);
}

HP_EXPORT void free_sized(void *block, size_t size)
{
    if (is_checked())
        hp_checked_free_sized(block, size, 0, CALLER);
    else
        hp_plain_free(block);
}

/* Up to a power of two, as glibc does with an alignment. */
static size_t rounded(size_t alignment)
{
    size_t power = HP_HEAP_GRANULE;
    while (power < alignment && power <= SIZE_MAX / 2)
        power *= 2;
    return power;
}

HP_EXPORT void free_aligned_sized(void *block, size_t alignment, size_t size)
{
    if (is_checked())
        hp_checked_free_sized(block, size, rounded(alignment), CALLER);
    else
        hp_plain_free(block);
}

HP_EXPORT void *calloc(size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total))
        return fail(ENOMEM);
    void *block = try_alloc(total);
    if (HP_LIKELY(block))
        return memset(block, 0, total);
    return is_checked() ? hp_checked_alloc_zeroed(total, CALLER) : hp_plain_alloc_zeroed(total);
}

static void *resize(void *block, size_t size, void *caller)
{
    if (!block) {
        block = try_alloc(size);
        return block ? block : alloc(size, HP_HEAP_GRANULE, caller);
    }
    if (size == 0) {
        release(block, caller);
        return NULL;
    }
    return is_checked() ? hp_checked_resize(block, size, caller) : hp_plain_resize(block, size);
}

HP_EXPORT void *realloc(void *block, size_t size)
{
    return resize(block, size, CALLER);
}

HP_EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? fail(ENOMEM)
                                                       : resize(block, total, CALLER);
}

static bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

static void *alloc_rounding_alignment(size_t size, size_t alignment, void *caller)
{
    return alignment > SIZE_MAX / 2 + 1 ? fail(EINVAL) : alloc(size, rounded(alignment), caller);
}

HP_EXPORT void *memalign(size_t alignment, size_t size)
{
    return alloc_rounding_alignment(size, alignment, CALLER);
}

HP_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    /* glibc has refused other alignments since 2.38. */
    if (__GLIBC_PREREQ(2, 38) && !is_power_of_two(alignment))
        return fail(EINVAL);
    return alloc_rounding_alignment(size, alignment, CALLER);
}

HP_EXPORT int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || !is_power_of_two(alignment))
        return EINVAL;
    const int saved_errno = errno;
    void *block = alloc_rounding_alignment(size, alignment, CALLER);
    errno = saved_errno;
    if (!block)
        return ENOMEM;
    *result = block;
    return 0;
}

HP_EXPORT void *valloc(size_t size)
{
    return alloc(size, (size_t)getpagesize(), CALLER);
}

HP_EXPORT void *pvalloc(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return size > SIZE_MAX - page ? fail(ENOMEM)
                                  : alloc((size + page - 1) & ~(page - 1), page, CALLER);
}

HP_EXPORT size_t malloc_usable_size(void *block)
{
    if (!block)
        return 0;
    return is_checked() ? hp_checked_usable_size(block) : hp_plain_usable_size(block);
}

HP_EXPORT int malloc_trim(size_t pad)
{
    if (is_checked())
        hp_checked_trim();
    return hp_plain_trim(pad);
}
