/* A pool's chunks: fetching them, returning them, and keeping the table that finds them. */
#include "pool_chunks.h"

#include "../core/pool_bitmap.h"
#include "guard.h"

enum {
    CHUNK_ALIGNMENT = 16,
    CACHE_LINE = 64,
    BYTES_PER_COLOUR = 32 * 1024, /* padding takes at most 1/512 of a chunk */
};

_Static_assert(sizeof(struct hp_cell) == HP_GRAIN, "a cell is a grain");
_Static_assert(sizeof(struct hp_chunk) % CHUNK_ALIGNMENT == 0, "the bitmap follows the header");

/* In bytes, and such that the cells after it are aligned. */
static size_t bitmap_size(size_t grains)
{
    return (hp_bitmap_words(grains) + 1) / 2 * CHUNK_ALIGNMENT;
}

size_t hp_chunk_size(size_t grains)
{
    return sizeof(struct hp_chunk) + bitmap_size(grains) + grains * HP_GRAIN;
}

static size_t table_size(size_t buckets)
{
    return buckets * sizeof(struct hp_chunk *);
}

/* A chunk of order n is filed under the window of 2^n bytes in which it starts, so it is found from
 * that window or the next. There are at most 16 orders. */
struct hp_chunk *hp_chunks_find(struct hp_chunks *chunks, const struct hp_cell *cell)
{
    const uintptr_t address = (uintptr_t)cell;
    for (uint32_t order = chunks->top_order; order != 0; order--) {
        if ((chunks->orders >> order & 1U) == 0)
            continue;
        struct hp_chunk *chunk = hp_chunks_probe(chunks, address >> order, address);
        if (chunk == NULL)
            chunk = hp_chunks_probe(chunks, (address >> order) - 1, address);
        if (chunk != NULL)
            return chunk;
    }
    return NULL;
}

static void file(struct hp_chunks *chunks, struct hp_chunk *chunk)
{
    const uint32_t order = 32 - (uint32_t)__builtin_clz((uint32_t)chunk->size - 1);
    struct hp_chunk **bucket = hp_chunks_bucket(chunks, (uintptr_t)chunk->block >> order);
    chunk->same_bucket = *bucket;
    *bucket = chunk;
    chunks->orders |= (uint32_t)1 << order;
    if (order > chunks->top_order)
        chunks->top_order = order;
}

static void refile_all(struct hp_chunks *chunks)
{
    chunks->orders = chunks->top_order = 0;
    for (size_t window = 0; window <= chunks->mask; window++)
        *hp_chunks_bucket(chunks, window) = NULL;
    for (struct hp_chunk *chunk = chunks->oldest; chunk != NULL; chunk = chunk->newer)
        file(chunks, chunk);
}

static void drop_table(struct hp_chunks *chunks)
{
    if (chunks->table != NULL) {
        const size_t size = table_size(chunks->mask + 1);
        chunks->upstream.free(chunks->upstream.context, chunks->table, size, CHUNK_ALIGNMENT);
        chunks->bytes -= size;
    }
    chunks->table = NULL;
    chunks->mask = HP_POOL_OWN_BUCKETS - 1;
}

/* If the upstream refuses, the old table goes on serving, with longer chains. */
static void grow_table(struct hp_chunks *chunks)
{
    const size_t buckets = 4 * (chunks->mask + 1);
    struct hp_chunk **table =
        chunks->upstream.alloc(chunks->upstream.context, table_size(buckets), CHUNK_ALIGNMENT);
    if (table == NULL)
        return;
    drop_table(chunks);
    chunks->table = table;
    chunks->mask = buckets - 1;
    chunks->bytes += table_size(buckets);
    refile_all(chunks);
}

static void append(struct hp_chunks *chunks, struct hp_chunk *chunk)
{
    chunk->newer = NULL;
    *(chunks->newest != NULL ? &chunks->newest->newer : &chunks->oldest) = chunk;
    chunks->newest = chunk;
}

/* The cells lie at the end of the block, and the header `padding` bytes into it. */
static struct hp_chunk *fetch(struct hp_chunks *chunks, size_t grains, size_t padding,
                              size_t alignment)
{
    const size_t size = padding + hp_chunk_size(grains);
    char *block = chunks->upstream.alloc(chunks->upstream.context, size, alignment);
    if (block == NULL)
        return NULL;
    struct hp_chunk *chunk = (struct hp_chunk *)(block + padding);
    *chunk = (struct hp_chunk){
        .bitmap = {.cells = (struct hp_cell *)(block + size) - grains,
                   .grains = grains,
                   .words = (uint64_t *)(chunk + 1)},
        .block = block,
        .size = size,
        .alignment = alignment,
    };
    hp_bitmap_clear(&chunk->bitmap);
    chunks->grains += grains;
    chunks->bytes += size;
    if (++chunks->count > chunks->mask + 1)
        grow_table(chunks);
    append(chunks, chunk);
    file(chunks, chunk);
    return chunk;
}

struct hp_chunk *hp_chunks_fetch_grains(struct hp_chunks *chunks, size_t grains)
{
    return fetch(chunks, grains, 0, CHUNK_ALIGNMENT);
}

/* Headers at the same offset in every huge page would fight over one cache set, so each is padded
 * by a different number of lines. */
struct hp_chunk *hp_chunks_fetch_pages(struct hp_chunks *chunks, size_t size)
{
    const size_t colour = chunks->count % (size / BYTES_PER_COLOUR + 1) * CACHE_LINE;
    const size_t space = size - colour - sizeof(struct hp_chunk);
    const size_t grains = (space - bitmap_size(space / HP_GRAIN)) / CHUNK_ALIGNMENT * 2;
    return fetch(chunks, grains, size - hp_chunk_size(grains), HP_PAGE_SIZE);
}

static void release(struct hp_chunks *chunks, struct hp_chunk *chunk)
{
    chunks->count--;
    chunks->grains -= chunk->bitmap.grains;
    chunks->bytes -= chunk->size;
    hp_guard_open(chunk->bitmap.cells, chunk->bitmap.grains * HP_GRAIN);
    chunks->upstream.free(chunks->upstream.context, chunk->block, chunk->size, chunk->alignment);
}

size_t hp_chunks_release(struct hp_chunks *chunks, bool all)
{
    const size_t grains = chunks->grains;
    struct hp_chunk *next = chunks->oldest;
    chunks->oldest = chunks->newest = NULL;
    while (next != NULL) {
        struct hp_chunk *chunk = next;
        next = chunk->newer;
        if (all || hp_bitmap_full(&chunk->bitmap))
            release(chunks, chunk);
        else
            append(chunks, chunk);
    }
    if (chunks->count <= HP_POOL_OWN_BUCKETS)
        drop_table(chunks);
    refile_all(chunks);
    return grains - chunks->grains;
}
