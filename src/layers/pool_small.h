/* A pool's small blocks: the policy that moves grains between lists, bitmaps and the upstream. */
#ifndef HEAPPROOF_LAYERS_POOL_SMALL_H
#define HEAPPROOF_LAYERS_POOL_SMALL_H

#include <heapproof/pool.h>

/* Returns NULL only if no free run fits and the upstream refuses a chunk of one block. */
struct hp_cell *hp_small_alloc(struct hp_pool *pool, size_t k);
void hp_small_free(struct hp_pool *pool, struct hp_cell *block, size_t k);

size_t hp_small_free_grains(const struct hp_pool *pool);

/* Returns the chunks that are wholly free. */
void hp_small_trim(struct hp_pool *pool);

/* Returns every chunk, and leaves the pool with no small block, free or live. */
void hp_small_reset(struct hp_pool *pool);

#endif
