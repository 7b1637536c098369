/* A user's own preloaded library. Its `open` allocates, and knows no nameless files; its
 * `reallocarray` does not call `realloc`. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

static int open_after_allocating(const char *path, int flags, ...)
{
    void *volatile block = malloc(1);
    free(block);
    if ((flags & O_TMPFILE) != O_TMPFILE)
        return openat(AT_FDCWD, path, flags, 0666);
    errno = EOPNOTSUPP;
    return -1;
}

static void *refuse(void *block, size_t count, size_t size)
{
    (void)block, (void)count, (void)size;
    return NULL;
}

__typeof__(open_after_allocating) open __attribute__((alias("open_after_allocating")));
__typeof__(open_after_allocating) open64 __attribute__((alias("open_after_allocating")));
__typeof__(refuse) reallocarray __attribute__((alias("refuse")));
