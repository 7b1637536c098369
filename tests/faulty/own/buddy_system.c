/* A buddy system on static memory: four blocks of the top order, and a smaller one after them. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST = 5,
    TAIL = 16,
    TOP = 22,
    TOPS = 4,
    FREE = 0x80
};
#define BYTES(order) ((size_t)1 << (order))
#define ALL (TOPS * BYTES(TOP) + BYTES(TAIL))

struct node {
    struct node *next, **link;
};

static _Alignas(PAGE) char memory[ALL];
static uint8_t order_at[ALL >> LEAST]; /* where a block starts, with FREE if it is listed */
static struct node *lists[TOP + 1];
static unsigned pieces; /* of the memory, listed so far */

static size_t offset_of(void *block)
{
    return (size_t)((char *)block - memory);
}

static void list(size_t offset, unsigned order)
{
    if (order > TOP)
        abort();
    struct node *node = (struct node *)(memory + offset);
    *node = (struct node){lists[order], &lists[order]};
    if (node->next)
        node->next->link = &node->next;
    lists[order] = node;
    order_at[offset >> LEAST] = (uint8_t)(order | FREE);
}

static void unlist(size_t offset)
{
    const struct node *node = (struct node *)(memory + offset);
    *node->link = node->next;
    if (node->next)
        node->next->link = node->link;
    order_at[offset >> LEAST] = 0;
}

static bool list_next_piece(unsigned order)
{
    if (pieces < TOPS)
        list(pieces * BYTES(TOP), TOP);
    else if (order <= TAIL && pieces <= TOPS + (unsigned)FAULT(odd_tail_of_arena_listed_twice))
        list(TOPS * BYTES(TOP), TAIL);
    else
        return false;
    pieces++;
    return true;
}

static void *take(unsigned order)
{
    for (unsigned found = order; found <= TOP; found++) {
        if (!lists[found])
            continue;
        const size_t offset = offset_of(lists[found]);
        unlist(offset);
        while (found-- > order)
            list(offset + BYTES(found), found);
        order_at[offset >> LEAST] = (uint8_t)order;
        return memory + offset;
    }
    return NULL;
}

static void *buddy_alloc(size_t size, size_t alignment, bool zero)
{
    if (size > BYTES(TOP) || alignment > PAGE)
        return NULL;
    const unsigned order = floor_log2(larger(larger(size, alignment), BYTES(LEAST)) - 1) + 1;
    os_lock(LOCK_FRONT);
    void *block = take(order);
    if (!block && list_next_piece(order))
        block = take(order);
    os_unlock(LOCK_FRONT);
    return block && zero ? memset(block, 0, size) : block;
}

static void buddy_free(void *block)
{
    const unsigned limit = FAULT(buddies_merge_past_top_order) ? TOP + 1 : TOP;
    size_t offset = offset_of(block);
    os_lock(LOCK_FRONT);
    unsigned order = order_at[offset >> LEAST];
    for (; order < limit; order++) {
        const size_t buddy = offset ^ BYTES(order);
        if (buddy >= ALL || order_at[buddy >> LEAST] != (order | FREE))
            break;
        unlist(buddy);
        offset &= buddy;
    }
    list(offset, order);
    os_unlock(LOCK_FRONT);
}

static size_t buddy_usable(void *block)
{
    return BYTES(order_at[offset_of(block) >> LEAST] & (FREE - 1));
}

const struct heap heap = {buddy_alloc, buddy_free, buddy_usable, heap_move, NULL};
EXPORT_FAMILY()
