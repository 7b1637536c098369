/* The operating system's pages, for an allocator that commits and decommits often.
 *
 * Giving 32 KiB to the kernel and faulting it in again takes as long as a thousand allocations. So
 * a cache holds on to the latest pages that were given back, up to a limit, and passes on the
 * oldest. Once a few MiB are reserved, it also pairs reservations of 1 MiB into huge pages.
 * It never calls `malloc`, and is not thread-safe. */
#ifndef HEAPPROOF_PAGE_CACHE_H
#define HEAPPROOF_PAGE_CACHE_H

#include <heapproof/allocator.h>

#define HP_PAGE_CACHE_RANGES 128

struct hp_cached_range {
    char *start;
    size_t size;
    bool released; /* a whole reservation; otherwise decommitted pages in a live one */
};

/* The fields are private. */
struct hp_page_cache {
    size_t limit;
    size_t cached;   /* bytes in `ranges` */
    size_t reserved; /* bytes that the user holds */
    size_t count;
    struct hp_cached_range ranges[HP_PAGE_CACHE_RANGES]; /* oldest first */
};

#ifdef __cplusplus
extern "C" {
#endif

/* Makes an empty cache that keeps at most `limit` bytes resident, and returns it as a source of
 * pages. `cache` must stay where it is while the result is in use. */
struct hp_pages hp_page_cache_init(struct hp_page_cache *cache, size_t limit);

/* Gives all that is cached to the operating system. Call it before the cache goes away. */
void hp_page_cache_flush(struct hp_page_cache *cache);

#ifdef __cplusplus
}
#endif

#endif
