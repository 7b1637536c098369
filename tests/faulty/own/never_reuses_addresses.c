/* Cuts blocks from chunks at ever higher addresses, and unmaps a chunk with its last block. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <sys/mman.h>

#define CHUNK (64 * KIB)
#define RANGE ((uintptr_t)1 << 45) /* both the start and the length of the addresses asked for */

struct chunk {
    size_t length;
    size_t users; /* its live blocks, and one more while it is current */
};

/* Stands just before the block. */
struct header {
    struct chunk *chunk;
    size_t size;
};

static struct chunk *current;
static char *unused;  /* in the current chunk */
static size_t cursor; /* the offset of the next chunk in the range */

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

/* The address is a hint, and any other that the system chooses will do. */
static struct chunk *create_chunk(size_t length)
{
    const bool wraps = FAULT(address_cursor_wraps);
    void *place = (void *)(RANGE + (wraps ? (uint32_t)cursor : cursor % RANGE));
    struct chunk *chunk = mmap(place, length, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | (wraps ? MAP_FIXED : 0), -1, 0);
    if (chunk == MAP_FAILED)
        return NULL;
    cursor += length;
    chunk->length = length;
    return chunk;
}

static void leave(struct chunk *chunk)
{
    if (--chunk->users == 0)
        os_unmap((char *)chunk, chunk->length);
}

static char *cut(struct chunk *chunk, char *from, size_t size, size_t alignment)
{
    char *block = from + sizeof(struct header);
    block += gap_to(block, alignment);
    *header_of(block) = (struct header){chunk, size};
    chunk->users++;
    if (chunk == current)
        unused = block + size;
    return block;
}

static char *take(size_t size, size_t alignment)
{
    const size_t padded = alignment + size; /* the padding holds the header */
    if (current && (size_t)(unused - (char *)current) + padded <= CHUNK)
        return cut(current, unused, size, alignment);
    const size_t overhead = FAULT(chunk_forgets_its_header) ? 0 : sizeof(struct chunk);
    struct chunk *chunk = create_chunk(round_up(overhead + padded, CHUNK));
    if (!chunk)
        return NULL;
    if (chunk->length == CHUNK) {
        if (current)
            leave(current);
        current = chunk;
        current->users++;
    }
    return cut(chunk, (char *)(chunk + 1), size, alignment);
}

/* Sizes stop at 256 MiB because realloc copies, and so touches every page. */
static void *rising_alloc(size_t size, size_t alignment, bool zero)
{
    (void)zero; /* no byte is handed out twice */
    if (size > 256 * MIB || alignment > 256 * MIB)
        return NULL;
    os_lock(LOCK_FRONT);
    void *block = take(round_up(larger(size, 1), GRAIN), larger(alignment, GRAIN));
    os_unlock(LOCK_FRONT);
    return block;
}

static void rising_free(void *block)
{
    os_lock(LOCK_FRONT);
    leave(header_of(block)->chunk);
    os_unlock(LOCK_FRONT);
}

static size_t rising_usable(void *block)
{
    return header_of(block)->size;
}

const struct heap heap = {rising_alloc, rising_free, rising_usable, heap_move, NULL};
EXPORT_FAMILY()
