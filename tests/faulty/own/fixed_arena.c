/* Serves everything from 256 KiB of static memory by next fit, and fails when nothing fits. */
#include "family.h"
#include "heap.h"

#include <string.h>

enum {
    CELL = 64,
    CELLS = 4096
};
static _Alignas(CELL) char memory[CELLS][CELL];
static uint16_t length_at[CELLS]; /* in cells, where a live block starts; else 0 */
static size_t rover;              /* never inside a live block */

static size_t cell_of(void *block)
{
    return (size_t)((char *)block - (char *)memory) / CELL;
}

/* The first run that fits at or after `start`, or CELLS. */
static size_t find(size_t start, size_t cells, size_t alignment)
{
    for (size_t cell = start; cell < CELLS;) {
        if (length_at[cell])
            start = cell += length_at[cell];
        else if (gap_to(memory[start], alignment))
            start = ++cell;
        else if (++cell - start == cells)
            return start;
    }
    return CELLS;
}

static void *fixed_alloc(size_t size, size_t alignment, bool zero)
{
    if (size > sizeof memory)
        return NULL;
    const size_t cells = round_up(larger(size, 1), CELL) / CELL;
    os_lock(LOCK_FRONT);
    size_t start = find(rover, cells, alignment);
    if (start == CELLS)
        start = find(0, cells, alignment);
    if (start < CELLS) {
        length_at[start] = (uint16_t)cells;
        rover = start + cells;
    }
    os_unlock(LOCK_FRONT);
    if (start == CELLS)
        return NULL;
    char *block = (char *)memory + start * CELL;
    return zero ? memset(block, 0, size) : block;
}

static void fixed_free(void *block)
{
    os_lock(LOCK_FRONT);
    length_at[cell_of(block)] = 0;
    os_unlock(LOCK_FRONT);
}

static size_t fixed_usable(void *block)
{
    return (size_t)length_at[cell_of(block)] * CELL;
}

const struct heap heap = {fixed_alloc, fixed_free, fixed_usable, heap_move, NULL};
EXPORT_FAMILY()
