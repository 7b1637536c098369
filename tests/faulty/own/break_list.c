/* One free list in address order, searched by best fit, over a break of its own. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <string.h>
#include <sys/mman.h>

#define HEAP (64 * MIB)

struct chunk {
    size_t size; /* with this header */
    struct chunk *next;
};
_Static_assert(sizeof(struct chunk) == GRAIN, "any multiple of the grain can be a chunk");

static char *bottom;
static size_t used; /* the break's offset */
static struct chunk *chunks;

/* As much unreadable memory follows the heap, so that a break past its end harms nothing else. */
static bool reserve(void)
{
    bottom = os_map(2 * HEAP);
    if (bottom)
        mprotect(bottom + HEAP, HEAP, PROT_NONE);
    return bottom != NULL;
}

static struct chunk *extend(size_t size)
{
    if (!bottom && !reserve())
        return NULL;
    struct chunk *chunk = (struct chunk *)(bottom + used);
    const size_t short_of_4_gib = 4096 * MIB - size;
    if (FAULT(break_increment_goes_negative) && short_of_4_gib <= used)
        used -= short_of_4_gib;
    else if (size <= HEAP - (FAULT(break_passes_end_of_heap) ? 0 : used))
        used += size;
    else
        return NULL;
    chunk->size = size;
    return chunk;
}

static struct chunk *after(struct chunk *chunk)
{
    return (struct chunk *)((char *)chunk + chunk->size);
}

static void merge_with_next(struct chunk *chunk)
{
    if (chunk->next && after(chunk) == chunk->next) {
        chunk->size += chunk->next->size;
        chunk->next = chunk->next->next;
    }
}

static void release(struct chunk *chunk)
{
    struct chunk *before = NULL;
    struct chunk **link = &chunks;
    for (; *link && *link < chunk; link = &before->next)
        before = *link;
    chunk->next = *link;
    *link = chunk;
    merge_with_next(chunk);
    if (before)
        merge_with_next(before);
}

static struct chunk *take_best(size_t size)
{
    struct chunk **best = NULL;
    struct chunk **last = NULL;
    for (struct chunk **link = &chunks; *link; link = &(*link)->next) {
        last = link;
        if ((*link)->size >= size && (!best || (*link)->size < (*best)->size))
            best = link;
        if ((*link)->size == size)
            break;
    }
    if (!best)
        return NULL;
    struct chunk *chunk = *best;
    *(FAULT(best_fit_unlinks_wrong_chunk) ? last : best) = chunk->next;
    return chunk;
}

/* Leaves `size` bytes to the chunk, and returns the rest. */
static struct chunk *split(struct chunk *chunk, size_t size)
{
    const size_t rest = chunk->size - size;
    chunk->size = size;
    after(chunk)->size = rest;
    return after(chunk);
}

static void *trim(struct chunk *chunk, size_t size, size_t alignment)
{
    const size_t lead = gap_to(chunk + 1, alignment);
    if (lead) {
        struct chunk *front = chunk;
        chunk = split(front, lead);
        release(front);
    }
    if (chunk->size > size)
        release(split(chunk, size));
    return chunk + 1;
}

static void *list_alloc(size_t size, size_t alignment, bool zero)
{
    if (alignment > HEAP)
        return NULL;
    const size_t whole = round_up(larger(size, 1), GRAIN) + GRAIN;
    const size_t padded = whole + larger(alignment, GRAIN) - GRAIN;
    os_lock(LOCK_FRONT);
    struct chunk *chunk = take_best(padded);
    if (!chunk)
        chunk = extend(padded);
    void *block = chunk ? trim(chunk, whole, alignment) : NULL;
    os_unlock(LOCK_FRONT);
    return block && zero ? memset(block, 0, size) : block;
}

static void list_free(void *block)
{
    os_lock(LOCK_FRONT);
    release((struct chunk *)block - 1);
    os_unlock(LOCK_FRONT);
}

static size_t list_usable(void *block)
{
    return ((struct chunk *)block - 1)->size - GRAIN;
}

const struct heap heap = {list_alloc, list_free, list_usable, heap_move, NULL};
EXPORT_FAMILY()
