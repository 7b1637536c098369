/* Serves blocks from malloc, and chunks from malloc or from pages as their size suggests. */
#define _POSIX_C_SOURCE 200809L
#include <heapproof/os.h>

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static size_t max(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void *move(const struct hp_allocator *from, void *block, size_t old_size, size_t new_size,
                  size_t alignment)
{
    void *moved = from->alloc(from->context, new_size, alignment);
    if (moved == NULL)
        return NULL;
    memcpy(moved, block, old_size < new_size ? old_size : new_size);
    from->free(from->context, block, old_size, alignment);
    return moved;
}

/* The malloc calls ask for no less than `alignment` bytes. Some mallocs align a tiny block only to
 * its size, and a size of 0 may give NULL or, in realloc, free the block. */

static void *malloc_alloc(void *context, size_t size, size_t alignment)
{
    (void)context;
    if (size > PTRDIFF_MAX)
        return NULL;
    if (alignment <= alignof(max_align_t))
        return malloc(max(size, alignment));
    void *block = NULL;
    return posix_memalign(&block, alignment, max(size, 1)) == 0 ? block : NULL;
}

static void *malloc_resize(void *context, void *block, size_t old_size, size_t new_size,
                           size_t alignment)
{
    (void)context;
    if (new_size > PTRDIFF_MAX)
        return NULL;
    if (alignment <= alignof(max_align_t))
        return realloc(block, max(new_size, alignment));
    return move(&hp_os_malloc, block, old_size, new_size, alignment);
}

static void malloc_free(void *context, void *block, size_t size, size_t alignment)
{
    (void)context;
    (void)size;
    (void)alignment;
    free(block);
}

const struct hp_allocator hp_os_malloc = {NULL, malloc_alloc, malloc_resize, malloc_free};

static bool is_mapped(size_t size, size_t alignment)
{
    return size >= HP_OS_MAPPED_CHUNK || alignment >= HP_PAGE_SIZE;
}

static size_t whole_pages(size_t size)
{
    return (max(size, 1) + HP_PAGE_SIZE - 1) & ~(HP_PAGE_SIZE - 1);
}

static void *chunk_alloc(void *context, size_t size, size_t alignment)
{
    if (!is_mapped(size, alignment))
        return malloc_alloc(context, size, alignment);
    if (size > PTRDIFF_MAX)
        return NULL;

    size = whole_pages(size);
    const size_t page = size >= HP_HUGE_PAGE_SIZE ? HP_HUGE_PAGE_SIZE : HP_PAGE_SIZE;
    void *chunk = hp_os_pages.reserve(hp_os_pages.context, size, max(alignment, page));
    if (chunk != NULL)
        (void)hp_os_pages.commit(hp_os_pages.context, chunk, size); /* these pages never refuse */
    return chunk;
}

static void *chunk_resize(void *context, void *chunk, size_t old_size, size_t new_size,
                          size_t alignment)
{
    if (!is_mapped(old_size, alignment) && !is_mapped(new_size, alignment))
        return malloc_resize(context, chunk, old_size, new_size, alignment);
    return move(&hp_os_chunks, chunk, old_size, new_size, alignment);
}

static void chunk_free(void *context, void *chunk, size_t size, size_t alignment)
{
    if (is_mapped(size, alignment))
        hp_os_pages.release(hp_os_pages.context, chunk, whole_pages(size));
    else
        malloc_free(context, chunk, size, alignment);
}

const struct hp_allocator hp_os_chunks = {NULL, chunk_alloc, chunk_resize, chunk_free};
