/* The optional half of the adapter, which shows heapproof the inside of the heap. */
#ifndef TINY_WALKER_H
#define TINY_WALKER_H

#include "tiny.h"

#include <heapproof/adapter.h>

/* Brings lists_intact. Each block is reported before its link is followed. */
static void walk(void *heap, struct hp_walk *walk)
{
    hp_walk_list(walk, sizeof(struct tiny_block), SIZE_MAX, HP_FIT_NONE);
    for (const struct tiny_block *block = ((struct tiny *)heap)->free; block; block = block->next)
        hp_walk_free(walk, block, block->size);
}

/* Brings no_needless_failure. */
static struct hp_need need(void *heap, size_t size, size_t alignment)
{
    (void)heap, (void)alignment;
    return (struct hp_need){.size = sizeof(struct tiny_block) + (size + 15) / 16 * 16};
}

/* Brings nothing_lost. */
static size_t footprint(void *heap, void *block, size_t size, size_t alignment)
{
    (void)block;
    return need(heap, size, alignment).size;
}

static const char *add_walker(struct hp_target *target)
{
    target->walk = walk;
    target->merges_at_once = true;
    target->need = need;
    target->before_failure = HP_FIT_MERGED;
    target->footprint = footprint;
    return NULL;
}

#endif
