/* A malloc that gives each block a mapping, and whose realloc keeps only 32 bits of the size. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

void *cut_malloc(size_t size);
void cut_free(void *block);
void *cut_realloc(void *block, size_t size);

enum {
    HEADER = sizeof(max_align_t)
};

static size_t *header_of(void *block)
{
    return (size_t *)block - HEADER / sizeof(size_t);
}

void *cut_malloc(size_t size)
{
    if (size > PTRDIFF_MAX)
        return NULL;
    size_t *header = mmap(NULL, HEADER + size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (header == MAP_FAILED)
        return NULL;
    *header = size;
    return (char *)header + HEADER;
}

void cut_free(void *block)
{
    if (block)
        munmap(header_of(block), HEADER + *header_of(block));
}

void *cut_realloc(void *block, size_t size)
{
    const size_t kept = (uint32_t)size;
    void *moved = cut_malloc(kept);
    if (moved && block) {
        memcpy(moved, block, *header_of(block) < kept ? *header_of(block) : kept);
        cut_free(block);
    }
    return moved;
}
