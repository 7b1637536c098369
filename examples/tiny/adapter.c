/* Presents the allocator to heapproof. */
#include "tiny.h"

#include <heapproof/adapter.h>

static bool init(void *heap, const struct hp_host *host)
{
    tiny_init(heap, host->buffer, hp_target.buffer_size);
    return true;
}

static void *alloc(void *heap, size_t size, size_t alignment)
{
    (void)alignment; /* none is asked unless `max_alignment` is set */
    return tiny_alloc(heap, size);
}

static void release(void *heap, void *block, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    tiny_free(heap, block);
}

#ifdef WITH_WALKER
#include "walker.h"
#endif

const struct hp_target hp_target = {
    .name = "tiny",
    .heap_size = sizeof(struct tiny),
    .buffer_size = 64 << 10,
    .init = init,
    .alloc = alloc,
    .free = release,
    .alignment = 16,
    .free_takes_null = true,
#ifdef WITH_WALKER
    .setup = add_walker,
#endif
};
