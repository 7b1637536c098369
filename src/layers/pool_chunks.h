/* A pool's chunks: fetching them, returning them, and finding the one that holds an address. */
#ifndef HEAPPROOF_LAYERS_POOL_CHUNKS_H
#define HEAPPROOF_LAYERS_POOL_CHUNKS_H

#include <heapproof/pool_state.h>

/* In the upstream's block lie, in this order: padding, this header, the bitmap, the cells. So no
 * cell touches a cell of another chunk, which the core relies on. */
struct hp_chunk {
    struct hp_chunk *same_bucket;
    struct hp_bitmap bitmap;
    struct hp_chunk *newer;
    void *block;
    size_t size;
    size_t alignment;
};

/* The size of a chunk with this many grains and no padding. */
size_t hp_chunk_size(size_t grains);

/* Each returns a chunk whose grains are all the caller's, or NULL if the upstream refuses. */
struct hp_chunk *hp_chunks_fetch_grains(struct hp_chunks *chunks, size_t grains);
struct hp_chunk *hp_chunks_fetch_pages(struct hp_chunks *chunks, size_t size);

/* Returns chunks to the upstream: all, or those that are wholly free. Says how many grains went. */
size_t hp_chunks_release(struct hp_chunks *chunks, bool all);

static inline struct hp_chunk **hp_chunks_bucket(struct hp_chunks *chunks, uintptr_t window)
{
    return (chunks->table != NULL ? chunks->table : chunks->own_table) + (window & chunks->mask);
}

static inline struct hp_chunk *hp_chunks_probe(struct hp_chunks *chunks, uintptr_t window,
                                               uintptr_t address)
{
    struct hp_chunk *chunk = *hp_chunks_bucket(chunks, window);
    while (chunk != NULL &&
           !HP_LIKELY((address - (uintptr_t)chunk->bitmap.cells) / HP_GRAIN < chunk->bitmap.grains))
        chunk = chunk->same_bucket;
    return chunk;
}

/* Returns NULL for an address in no chunk. */
struct hp_chunk *hp_chunks_find(struct hp_chunks *chunks, const struct hp_cell *cell);

/* The one probe that finds most cells: those in the largest chunks, if these are aligned. */
static inline struct hp_chunk *hp_chunks_guess(struct hp_chunks *chunks, const struct hp_cell *cell)
{
    return hp_chunks_probe(chunks, (uintptr_t)cell >> chunks->top_order, (uintptr_t)cell);
}

#endif
