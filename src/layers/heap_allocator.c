/* Presents the small-block heap as an `hp_allocator`. The heap knows each block's size itself. */
#include <heapproof/heap.h>

static void *alloc(void *heap, size_t size, size_t alignment)
{
    return hp_heap_alloc_aligned(heap, size, alignment);
}

static void *resize(void *heap, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    (void)old_size;
    return hp_heap_resize_aligned(heap, block, new_size, alignment);
}

static void release(void *heap, void *block, size_t size, size_t alignment)
{
    (void)size;
    (void)alignment;
    hp_heap_free(heap, block);
}

struct hp_allocator hp_heap_allocator(struct hp_heap *heap)
{
    return (struct hp_allocator){heap, alloc, resize, release};
}
