/* Serves blocks from a fixed buffer, by first fit over its free extents. */
#include <heapproof/buffer.h>

#include "extents.h"

_Static_assert(sizeof(struct hp_extent) == HP_BUFFER_GRAIN, "a node fills the smallest extent");

/* Leaves one length that no extent has, for requests that are too large. */
#define MAX_GRAINS (UINT32_MAX - 1)

#define TIGHT_TRIES 8

/* The grains from `start` up to `end`. */
struct span {
    uint32_t start;
    uint32_t end;
};

static uint32_t grains_for(size_t size)
{
    const size_t last = size == 0 ? 0 : (size - 1) / HP_BUFFER_GRAIN;
    return last < MAX_GRAINS ? (uint32_t)last + 1 : MAX_GRAINS + 1;
}

static size_t gap_to(const void *address, size_t alignment)
{
    return (size_t)(-(uintptr_t)address & (alignment - 1));
}

static struct span block_span(const struct hp_buffer *buffer, const void *block, size_t size)
{
    const uint32_t start = (uint32_t)((const struct hp_extent *)block - buffer->grains);
    return (struct span){start, start + grains_for(size)};
}

static struct span extent_span(const struct hp_buffer *buffer, uint32_t at)
{
    return (struct span){at, at + buffer->grains[at].length};
}

/* Files grains that touch no free extent. */
static void file(struct hp_buffer *buffer, uint32_t start, uint32_t end)
{
    if (start != end)
        buffer->root = hp_extents_insert(buffer->grains, buffer->root, start, end - start);
}

static void unfile(struct hp_buffer *buffer, uint32_t at)
{
    buffer->root = hp_extents_remove(buffer->grains, buffer->root, at);
}

/* A block together with the free extents that touch it. */
static struct span room_around(const struct hp_buffer *buffer, struct span block)
{
    const struct hp_neighbours near = hp_extents_around(buffer->grains, buffer->root, block.start);
    if (near.below != HP_NO_EXTENT && extent_span(buffer, near.below).end == block.start)
        block.start = near.below;
    if (near.above == block.end)
        block.end = extent_span(buffer, near.above).end;
    return block;
}

static void unfile_around(struct hp_buffer *buffer, struct span block, struct span room)
{
    if (room.start != block.start)
        unfile(buffer, room.start);
    if (room.end != block.end)
        unfile(buffer, block.end);
}

/* Where an aligned block would start in `room`, or HP_NO_EXTENT if it does not fit. */
static uint32_t place(const struct hp_buffer *buffer, struct span room, uint32_t length,
                      size_t alignment)
{
    const size_t gap = gap_to(&buffer->grains[room.start], alignment) / HP_BUFFER_GRAIN;
    const uint32_t available = room.end - room.start;
    if (length > available || gap > available - length)
        return HP_NO_EXTENT;
    return room.start + (uint32_t)gap;
}

/* Files what a block leaves of `room`. */
static void *cut(struct hp_buffer *buffer, struct span room, uint32_t start, uint32_t length)
{
    file(buffer, room.start, start);
    file(buffer, start + length, room.end);
    return &buffer->grains[start];
}

static uint32_t first_fit(const struct hp_buffer *buffer, uint32_t from, uint32_t length)
{
    return hp_extents_first_fit(buffer->grains, buffer->root, from, length);
}

/* An extent with room for the worst gap is sure to do. Without one, a few tight ones are tried:
 * every aligned block may have left a gap, and to try them all would be quadratic. */
static uint32_t find_extent(const struct hp_buffer *buffer, uint32_t length, size_t alignment)
{
    const size_t worst_gap = (alignment - 1) / HP_BUFFER_GRAIN;
    if (worst_gap <= UINT32_MAX - length) {
        const uint32_t roomy = first_fit(buffer, 0, length + (uint32_t)worst_gap);
        if (roomy != HP_NO_EXTENT)
            return roomy;
    }
    uint32_t at = first_fit(buffer, 0, length);
    for (int tries = 0; tries < TIGHT_TRIES && at != HP_NO_EXTENT; tries++) {
        if (place(buffer, extent_span(buffer, at), length, alignment) != HP_NO_EXTENT)
            return at;
        at = first_fit(buffer, at + 1, length);
    }
    return HP_NO_EXTENT;
}

static void *buffer_alloc(void *context, size_t size, size_t alignment)
{
    struct hp_buffer *buffer = context;
    const uint32_t length = grains_for(size);
    const uint32_t at = find_extent(buffer, length, alignment);
    if (at == HP_NO_EXTENT)
        return NULL;
    const struct span room = extent_span(buffer, at);
    unfile(buffer, at);
    return cut(buffer, room, place(buffer, room, length, alignment), length);
}

static void buffer_free(void *context, void *block, size_t size, size_t alignment)
{
    (void)alignment;
    struct hp_buffer *buffer = context;
    const struct span old = block_span(buffer, block, size);
    const struct span room = room_around(buffer, old);
    unfile_around(buffer, old, room);
    file(buffer, room.start, room.end);
}

/* A block stays where it is if it can, else slides down into its neighbour, else moves away. */
static void *buffer_resize(void *context, void *block, size_t old_size, size_t new_size,
                           size_t alignment)
{
    struct hp_buffer *buffer = context;
    const uint32_t length = grains_for(new_size);
    const struct span old = block_span(buffer, block, old_size);
    const struct span room = room_around(buffer, old);
    const uint32_t start =
        length <= room.end - old.start ? old.start : place(buffer, room, length, alignment);

    if (start == HP_NO_EXTENT) {
        void *moved = buffer_alloc(buffer, new_size, alignment);
        if (moved != NULL) {
            __builtin_memcpy(moved, block, old_size);
            buffer_free(buffer, block, old_size, alignment);
        }
        return moved;
    }
    unfile_around(buffer, old, room);
    if (start != old.start)
        __builtin_memmove(&buffer->grains[start], block, old_size);
    return cut(buffer, room, start, length);
}

void hp_buffer_init(struct hp_buffer *buffer, void *memory, size_t size)
{
    *buffer = (struct hp_buffer){NULL, HP_NO_EXTENT};
    const size_t gap = gap_to(memory, HP_BUFFER_GRAIN);
    if (size <= gap)
        return;
    const size_t grains = (size - gap) / HP_BUFFER_GRAIN;
    buffer->grains = (void *)((char *)memory + gap);
    file(buffer, 0, grains < MAX_GRAINS ? (uint32_t)grains : MAX_GRAINS);
}

struct hp_allocator hp_buffer_allocator(struct hp_buffer *buffer)
{
    return (struct hp_allocator){buffer, buffer_alloc, buffer_resize, buffer_free};
}

size_t hp_buffer_largest(const struct hp_buffer *buffer)
{
    return hp_extents_longest(buffer->grains, buffer->root) * HP_BUFFER_GRAIN;
}
