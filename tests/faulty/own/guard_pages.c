/* Ends each block at an unreadable page and unmaps it when it is freed. */
#include "family.h"
#include "heap.h"

#include <stdatomic.h>
#include <sys/mman.h>

/* A guarded block costs two of the kernel's 65,530 mappings, so any beyond these are the base's. */
enum {
    MOST_GUARDED = 4096
};
static atomic_int guarded;

/* Stands just before the block. */
struct header {
    char *start;
    size_t length; /* of the mapping; 0 if `start` is a block of the base */
    size_t size;
};

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

static void *publish(char *block, struct header header)
{
    *header_of(block) = header;
    return block;
}

static void *alloc_guarded(size_t size, size_t alignment)
{
    const size_t room = round_up(size, alignment);
    const size_t length = round_up(room + sizeof(struct header), PAGE) + PAGE;
    char *start = os_map(length);
    if (!start)
        return NULL;
    char *guard = start + length - PAGE;
    if (mprotect(guard, PAGE, PROT_NONE) != 0) {
        os_unmap(start, length);
        return NULL;
    }
    guarded++;
    return publish(guard - room, (struct header){start, length, size});
}

/* Sizes stop at 256 MiB because realloc copies, and so touches every page. */
static void *guard_alloc(size_t size, size_t alignment, bool zero)
{
    if (size > 256 * MIB || alignment > 256 * MIB)
        return NULL;
    size = larger(size, 1);
    alignment = larger(alignment, GRAIN);
    if (alignment <= PAGE && guarded < MOST_GUARDED)
        return alloc_guarded(size, alignment);
    const size_t offset = round_up(sizeof(struct header), alignment);
    char *start = base_alloc(offset + size, alignment, zero);
    return start ? publish(start + offset, (struct header){start, 0, size}) : NULL;
}

static void guard_free(void *block)
{
    const struct header header = *header_of(block);
    if (header.length) {
        os_unmap(header.start, header.length);
        guarded--;
    } else {
        base_free(header.start);
    }
}

static size_t guard_usable(void *block)
{
    return header_of(block)->size;
}

const struct heap heap = {guard_alloc, guard_free, guard_usable, heap_move, NULL};
EXPORT_FAMILY()
