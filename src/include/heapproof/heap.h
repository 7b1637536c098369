/* The small-block heap: it needs no size at free, merges neighbours and gives memory back.
 *
 * A heap is for one thread at a time, except for the inline functions at the end. A request of up
 * to HP_HEAP_MAX_SMALL bytes takes constant time and calls only the heap's `hp_pages`. Larger ones
 * go to its upstream. Every block is 16-aligned, and a size of 0 is a block like any other. */
#ifndef HEAPPROOF_HEAP_H
#define HEAPPROOF_HEAP_H

#include <heapproof/allocator.h>
#include <heapproof/block_table.h>
#include <heapproof/misuse.h>
#include <heapproof/page_cache.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_HEAP_MAX_SMALL ((size_t)1016)
#define HP_HEAP_GRANULE ((size_t)16)
#define HP_HEAP_COOKIES ((size_t)8) /* a small block has four bytes at each end */
#define HP_HEAP_LISTS 64
#define HP_HEAP_GROUP_SIZE ((size_t)32 << 10)
#define HP_HEAP_REGION_SIZE ((size_t)1 << 20)
#define HP_HEAP_CACHED_BYTES ((size_t)2 << 20) /* that the default pages keep until a trim */
#define HP_HEAP_ZONE_REGIONS ((size_t)256)
#define HP_HEAP_ZONE_CHAINS 256

/* The books on each of the heap's regions in 256 MiB of addresses. A zone stays until destroy. */
struct hp_heap_zone {
    uintptr_t number;
    struct hp_heap_zone *next;
    struct hp_heap_region *regions[HP_HEAP_ZONE_REGIONS];
};

struct hp_heap_ring {
    struct hp_heap_ring *next, *previous;
};

/* Lets the memory behind committed pages go. They stay committed, with unspecified contents. It is
 * given the context of the heap's `hp_pages`. */
typedef void hp_heap_discard(void *context, void *start, size_t size);

/* The fields are private. A heap stays at one address from init to destroy. */
struct hp_heap {
    struct hp_heap_group *current; /* serves requests for as long as it can */
    struct hp_heap_group *spare;   /* the last group to become empty; no other is empty */
    uint64_t stocked;              /* bit i: shelves[i] has a group */
    struct hp_heap_zone *zones[HP_HEAP_ZONE_CHAINS];
    struct hp_heap_ring shelves[HP_HEAP_LISTS]; /* the groups, by their largest free block */
    struct hp_heap_region *roomy, *full;        /* with and without an uncommitted group */
    size_t regions, groups, zone_count;
    struct hp_block_table large;
    size_t large_bytes;
    struct hp_pages pages;
    hp_heap_discard *discard;
    struct hp_allocator upstream;
    struct hp_misuse_handler misuse;
    struct hp_page_cache cache; /* behind the default `pages`; otherwise empty */
};

struct hp_heap_stats {
    size_t regions;         /* reserved */
    size_t groups;          /* committed */
    size_t committed_bytes; /* the groups and the books on them */
    size_t large_blocks, large_bytes;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Takes no memory and cannot fail. It copies its arguments; NULL stands for the system's pages
 * behind a page cache, for `hp_os_malloc` and for `hp_misuse_abort`. */
void hp_heap_init(struct hp_heap *heap, const struct hp_pages *pages,
                  const struct hp_allocator *upstream, const struct hp_misuse_handler *misuse);

/* Says how a trim may discard pages, or with NULL that it may not. After init it may only if `pages`
 * was NULL or `&hp_os_pages`. Destroy keeps the setting. */
void hp_heap_set_discard(struct hp_heap *heap, hp_heap_discard *discard);

/* Returns all memory, that of live blocks too. The heap is then as after init. */
void hp_heap_destroy(struct hp_heap *heap);

/* These return NULL when memory is out, or `alignment` is not a power of two. An aligned block is
 * small if `size + alignment - 16` is. */
void *hp_heap_alloc(struct hp_heap *heap, size_t size);
void *hp_heap_alloc_aligned(struct hp_heap *heap, size_t size, size_t alignment);

/* Does nothing with NULL. Like every call that takes a block, it reports a double free, a foreign
 * pointer or a damaged cookie that it can see, before it changes anything. */
void hp_heap_free(struct hp_heap *heap, void *block);

/* A small block stays where it is if it shrinks, or if the free block above it has the room. A
 * block that moves is 16-aligned, or aligned to `alignment`. A NULL `block` is allocated.
 * These return NULL when they fail, and leave the block whole. */
void *hp_heap_resize(struct hp_heap *heap, void *block, size_t size);
void *hp_heap_resize_aligned(struct hp_heap *heap, void *block, size_t size, size_t alignment);

/* How many bytes of a live block may be used; 0 for NULL. */
size_t hp_heap_usable_size(const struct hp_heap *heap, const void *block);

/* As `count` calls of alloc, but faster: neighbours are cut from a free block in one step. Returns
 * how many blocks it stored, which is less than `count` only when memory is out. */
size_t hp_heap_alloc_many(struct hp_heap *heap, size_t size, void **blocks, size_t count);

/* As `count` calls of free, but faster where entries that follow each other are neighbours. */
void hp_heap_free_many(struct hp_heap *heap, void *const *blocks, size_t count);

/* Gives back the one empty group that the heap keeps and what its own page cache holds, and discards
 * the free pages of the other groups. Says whether there were any pages. Linear in the groups. */
bool hp_heap_trim(struct hp_heap *heap);

struct hp_heap_stats hp_heap_get_stats(const struct hp_heap *heap);

/* The heap as an upstream for another layer. */
struct hp_allocator hp_heap_allocator(struct hp_heap *heap);

#ifdef __cplusplus
}
#endif

/* Private: the books on the region that holds `address`, or NULL. */
static inline struct hp_heap_region *hp_heap_region_of(const struct hp_heap *heap,
                                                       const void *address)
{
    const uintptr_t region = (uintptr_t)address / HP_HEAP_REGION_SIZE;
    const uintptr_t number = region / HP_HEAP_ZONE_REGIONS;
    const struct hp_heap_zone *zone =
        __atomic_load_n(&heap->zones[number % HP_HEAP_ZONE_CHAINS], __ATOMIC_ACQUIRE);
    for (; zone != NULL; zone = zone->next) {
        if (__builtin_expect(zone->number == number, 1))
            return __atomic_load_n(&zone->regions[region % HP_HEAP_ZONE_REGIONS], __ATOMIC_RELAXED);
    }
    return NULL;
}

/* Whether `address` lies in one of the heap's regions, as small blocks do and large ones do not.
 * It takes one step for each 64 GiB that the regions are spread over, and never reads `address`.
 * Other threads may work in the heap meanwhile. */
static inline bool hp_heap_owns(const struct hp_heap *heap, const void *address)
{
    return hp_heap_region_of(heap, address) != NULL;
}

/* The size of the block, cookies included, that serves `size` <= HP_HEAP_MAX_SMALL bytes. */
static inline size_t hp_heap_block_size_for(size_t size)
{
    return (size + HP_HEAP_COOKIES + HP_HEAP_GRANULE - 1) & ~(HP_HEAP_GRANULE - 1);
}

/* The size of a small block, cookies included, if its two cookies agree that it is live; else 0.
 * It reads only within the page of `block`, which must be committed. Other threads may work in the
 * heap meanwhile. */
__attribute__((no_sanitize_address)) static inline size_t hp_heap_block_size(const void *block)
{
    typedef uint32_t __attribute__((may_alias)) cookie;
    const size_t offset = (uintptr_t)block % HP_PAGE_SIZE;
    if (offset % HP_HEAP_GRANULE != 0 || offset == 0)
        return 0;
    const uint32_t front = ((const cookie *)block)[-1];
    const size_t size = front - 1;
    /* Leaves no bit set only for a multiple of 16 from 16 to 1024. */
    const size_t stray = (size - HP_HEAP_GRANULE) & ~(HP_HEAP_GRANULE * (HP_HEAP_LISTS - 1));
    if (stray != 0 || offset + size > HP_PAGE_SIZE)
        return 0;
    return *(const cookie *)((const char *)block + size - HP_HEAP_COOKIES) == front ? size : 0;
}

#endif
