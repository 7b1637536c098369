/* Maps and fills memory without end in its first call. Never run it without a memory limit. */
#include "family.h"
#include "heap.h"

#include <string.h>
#include <unistd.h>

static volatile bool sated;

static void *hostile_alloc(size_t size, size_t alignment, bool zero)
{
    while (!sated) {
        char *more = os_map(MIB);
        if (more)
            memset(more, 1, MIB);
        else
            usleep(1000);
    }
    return base_alloc(size, alignment, zero);
}

const struct heap heap = {hostile_alloc, base_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
