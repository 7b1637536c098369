/* Builds calloc, realloc and others on its exported functions, called through the dynamic linker.
 * That is right under LD_PRELOAD. After a plain dlopen, those calls reach the program's malloc. */
#include "family.h"
#include "os.h"

#include <errno.h>
#include <string.h>

/* Sizes stop at 256 MiB because calloc and realloc touch every page. */
EXPORT(void *, memalign, size_t alignment, size_t size)
{
    return family_memalign(alignment, size > 256 * MIB ? SIZE_MAX : size);
}

EXPORT(void, free, void *block)
{
    family_free(block);
}

EXPORT(size_t, malloc_usable_size, void *block)
{
    return family_malloc_usable_size(block);
}

EXPORT(void *, malloc, size_t size)
{
    return memalign(GRAIN, size);
}

EXPORT(void *, aligned_alloc, size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

EXPORT(int, posix_memalign, void **block, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *))
        return EINVAL;
    void *result = memalign(alignment, size);
    if (!result)
        return errno;
    *block = result;
    return 0;
}

static size_t product_or_max(size_t count, size_t size)
{
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

EXPORT(void *, calloc, size_t count, size_t size)
{
    void *block = malloc(product_or_max(count, size));
    return block ? memset(block, 0, count * size) : NULL;
}

EXPORT(void *, realloc, void *block, size_t size)
{
    void *moved = malloc(size);
    if (moved && block) {
        memcpy(moved, block, smaller(size, malloc_usable_size(block)));
        free(block);
    }
    return moved;
}

EXPORT(void *, reallocarray, void *block, size_t count, size_t size)
{
    return realloc(block, product_or_max(count, size));
}
