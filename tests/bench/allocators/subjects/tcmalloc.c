/* tcmalloc, with its sized free. */
#include "../workloads/all.h"

/* Declared here, since the package of the library has no headers. */
void *tc_malloc(size_t size);
void tc_free_sized(void *block, size_t size);
void MallocExtension_ReleaseFreeMemory(void); /* NOLINT(readability-identifier-naming) */

static void subject_start(size_t window)
{
    (void)window;
}

INLINE void *subject_alloc(size_t size)
{
    return tc_malloc(size);
}

INLINE void subject_free(void *block, size_t size)
{
    tc_free_sized(block, size);
}

static void subject_purge(void)
{
    MallocExtension_ReleaseFreeMemory();
}
