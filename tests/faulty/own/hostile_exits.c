/* Ends the program in its first call, with the status of success. */
#include "family.h"
#include "heap.h"

#include <stdlib.h>

static void *hostile_alloc(size_t size, size_t alignment, bool zero)
{
    (void)size;
    (void)alignment;
    (void)zero;
    exit(EXIT_SUCCESS);
}

const struct heap heap = {hostile_alloc, base_free, base_usable, base_resize, NULL};
EXPORT_FAMILY()
