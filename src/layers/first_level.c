/* The first level: blocks that go straight to the upstream, linked so that all can be returned. */
#include "first_level.h"

#include "guard.h"

enum {
    MIN_ALIGNMENT = 16
};

static size_t trailer_offset(size_t size)
{
    return (size + HP_GRAIN - 1) / HP_GRAIN * HP_GRAIN;
}

static struct hp_large *trailer_of(void *block, size_t size)
{
    return (struct hp_large *)((char *)block + trailer_offset(size));
}

size_t hp_first_level_footprint(size_t size)
{
    return trailer_offset(size) + sizeof(struct hp_large);
}

static void attach(struct hp_first_level *level, void *block, size_t size, size_t alignment)
{
    struct hp_large *large = trailer_of(block, size);
    *large = (struct hp_large){.older = level->newest, .size = size, .alignment = alignment};
    if (level->newest != NULL)
        level->newest->newer = large;
    level->newest = large;
    level->live += size;
    level->bytes += hp_first_level_footprint(size);
}

/* Returns the alignment that the upstream was asked for. */
static size_t detach(struct hp_first_level *level, void *block, size_t size)
{
    const struct hp_large *large = trailer_of(block, size);
    *(large->newer != NULL ? &large->newer->older : &level->newest) = large->older;
    if (large->older != NULL)
        large->older->newer = large->newer;
    level->live -= size;
    level->bytes -= hp_first_level_footprint(size);
    return large->alignment;
}

void *hp_first_level_alloc(struct hp_first_level *level, size_t size, size_t alignment)
{
    if (alignment < MIN_ALIGNMENT)
        alignment = MIN_ALIGNMENT;
    void *block =
        level->upstream.alloc(level->upstream.context, hp_first_level_footprint(size), alignment);
    if (block != NULL)
        attach(level, block, size, alignment);
    return block;
}

void *hp_first_level_resize(struct hp_first_level *level, void *block, size_t old_size,
                            size_t new_size)
{
    const size_t alignment = detach(level, block, old_size);
    void *moved =
        level->upstream.resize(level->upstream.context, block, hp_first_level_footprint(old_size),
                               hp_first_level_footprint(new_size), alignment);
    if (moved == NULL)
        attach(level, block, old_size, alignment);
    else
        attach(level, moved, new_size, alignment);
    return moved;
}

void hp_first_level_free(struct hp_first_level *level, void *block, size_t size)
{
    const size_t alignment = detach(level, block, size);
    hp_guard_open(block, trailer_offset(size));
    level->upstream.free(level->upstream.context, block, hp_first_level_footprint(size), alignment);
}

void hp_first_level_free_all(struct hp_first_level *level)
{
    while (level->newest != NULL) {
        const size_t size = level->newest->size;
        hp_first_level_free(level, (char *)level->newest - trailer_offset(size), size);
    }
}
