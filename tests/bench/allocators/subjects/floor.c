/* The floor: a bump pointer that goes round a window of memory, and a free that does nothing. */
#include "../workloads/all.h"

#include <heapproof/os.h>

static char *start;
static char *next;
static char *end;

static void subject_start(size_t window)
{
    /* The last block of a lap runs past the end. */
    start = hp_os_chunks.alloc(NULL, window + 2 * HP_HUGE_PAGE_SIZE, 1);
    if (start == NULL)
        errx(2, "out of memory");
    next = start;
    end = start + window;
}

INLINE void *subject_alloc(size_t size)
{
    if (__builtin_expect(next >= end, 0))
        next = start;
    char *block = next;
    next += (size + 7) & ~(size_t)7;
    return block;
}

INLINE void subject_free(void *block, size_t size)
{
    (void)size;
    __asm__ volatile("" : : "r"(block));
}

static void subject_purge(void)
{
}
