/* Fills new and freed blocks with junk, up to their first 64 KiB. */
#include "family.h"
#include "heap.h"

#include <string.h>

enum {
    NEW_JUNK = 0xA5,
    FREED_JUNK = 0x5A
};

static void *fill(void *block, int junk)
{
    return memset(block, junk, smaller(base_usable(block), 64 * KIB));
}

static void *junk_alloc(size_t size, size_t alignment, bool zero)
{
    void *block = base_alloc(size, alignment, zero);
    return block && !zero ? fill(block, NEW_JUNK) : block;
}

static void junk_free(void *block)
{
    base_free(fill(block, FREED_JUNK));
}

const struct heap heap = {junk_alloc, junk_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
