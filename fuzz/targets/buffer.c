/* Presents the fixed-buffer upstream to the harness. */
#include <heapproof/adapter.h>
#include <heapproof/buffer.h>

#include "../../src/layers/extents.h"

#define BUFFER_SIZE ((size_t)1 << 20)

struct heap {
    struct hp_buffer buffer;
    struct hp_allocator allocator;
    char *memory;
    size_t unused; /* bytes at the front of `memory` that the buffer was not given */
};

static bool init(void *state, const struct hp_host *host)
{
    /* A small buffer is often full, and a large one has a deep tree. */
    static const size_t sizes[] = {16 << 10, BUFFER_SIZE};
    struct heap *heap = state;
    heap->memory = host->buffer;
    heap->unused = BUFFER_SIZE - sizes[host->variant];
    hp_buffer_init(&heap->buffer, heap->memory + heap->unused, sizes[host->variant]);
    heap->allocator = hp_buffer_allocator(&heap->buffer);
    return true;
}

static size_t asked(size_t alignment)
{
    return alignment == 0 ? 1 : alignment;
}

static void *alloc(void *state, size_t size, size_t alignment)
{
    const struct hp_allocator *from = &((struct heap *)state)->allocator;
    return from->alloc(from->context, size, asked(alignment));
}

static void release(void *state, void *block, size_t size, size_t alignment)
{
    const struct hp_allocator *from = &((struct heap *)state)->allocator;
    from->free(from->context, block, size, asked(alignment));
}

static void *resize(void *state, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    const struct hp_allocator *from = &((struct heap *)state)->allocator;
    return from->resize(from->context, block, old_size, new_size, asked(alignment));
}

/* Reports the extents that start from `low` up to `high`, and returns the longest one's length. */
/* NOLINTNEXTLINE(misc-no-recursion): the range narrows at each step. */
static uint32_t walk_tree(struct hp_walk *walk, const struct hp_extent *grains, uint32_t at,
                          uint32_t low, uint32_t high)
{
    if (at == HP_NO_EXTENT)
        return 0;
    hp_walk_agree(walk, "an extent is in address order", true, low <= at && at < high);
    const struct hp_extent *node = &grains[at];
    hp_walk_free(walk, node, node->length * HP_BUFFER_GRAIN);

    const uint32_t below = walk_tree(walk, grains, node->below, low, at);
    const uint32_t above = walk_tree(walk, grains, node->above, at + 1, high);
    const uint32_t children = below > above ? below : above;
    hp_walk_agree(walk, "the longest extent of a subtree", node->longest,
                  node->length > children ? node->length : children);
    return node->longest;
}

static void walk_heap(void *state, struct hp_walk *walk)
{
    const struct heap *heap = state;
    const size_t size = BUFFER_SIZE - heap->unused;
    if (heap->unused != 0)
        hp_walk_overhead(walk, heap->memory, heap->unused);
    hp_walk_list(walk, HP_BUFFER_GRAIN, size, HP_FIT_LARGER);
    walk_tree(walk, heap->buffer.grains, heap->buffer.root, 0, (uint32_t)(size / HP_BUFFER_GRAIN));
}

static size_t whole_grains(size_t size)
{
    return size == 0 ? HP_BUFFER_GRAIN : (size + HP_BUFFER_GRAIN - 1) & ~(HP_BUFFER_GRAIN - 1);
}

static size_t footprint(void *state, void *block, size_t size, size_t alignment)
{
    (void)state;
    (void)block;
    (void)alignment;
    return whole_grains(size);
}

static struct hp_need need(void *state, size_t size, size_t alignment)
{
    (void)state;
    if (size > BUFFER_SIZE || alignment > BUFFER_SIZE)
        return (struct hp_need){0};
    const size_t worst_gap = whole_grains(alignment) - HP_BUFFER_GRAIN;
    return (struct hp_need){.size = whole_grains(size) + worst_gap};
}

const struct hp_target hp_target = {
    .name = "buffer",
    .heap_size = sizeof(struct heap),
    .buffer_size = BUFFER_SIZE,
    .variants = 2,
    .init = init,
    .alloc = alloc,
    .free = release,
    .resize = resize,
    .alignment = HP_BUFFER_GRAIN,
    .max_alignment = SIZE_MAX / 2 + 1,
    .resize_keeps_alignment = true,
    .walk = walk_heap,
    .merges_at_once = true,
    .footprint = footprint,
    .need = need,
    .before_failure = HP_FIT_MERGED,
};
