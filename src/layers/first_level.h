/* The first level: blocks that go straight to the upstream, linked so that all can be returned. */
#ifndef HEAPPROOF_LAYERS_FIRST_LEVEL_H
#define HEAPPROOF_LAYERS_FIRST_LEVEL_H

#include <heapproof/pool_state.h>

/* It follows the block, where it costs the same at any alignment. */
struct hp_large {
    struct hp_large *newer;
    struct hp_large *older;
    size_t size;
    size_t alignment;
};

/* No object is larger than PTRDIFF_MAX. The margin leaves room for the trailer and a redzone. */
#define HP_FIRST_LEVEL_MAX ((size_t)PTRDIFF_MAX - 128)

/* What the upstream is asked for. */
size_t hp_first_level_footprint(size_t size);

/* Each asks the upstream once. Sizes are at most HP_FIRST_LEVEL_MAX and a redzone. */
void *hp_first_level_alloc(struct hp_first_level *level, size_t size, size_t alignment);
void *hp_first_level_resize(struct hp_first_level *level, void *block, size_t old_size,
                            size_t new_size);

void hp_first_level_free(struct hp_first_level *level, void *block, size_t size);
void hp_first_level_free_all(struct hp_first_level *level);

#endif
