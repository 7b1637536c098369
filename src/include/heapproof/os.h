/* The upstreams that an operating system offers. None has state, and all are thread-safe. */
#ifndef HEAPPROOF_OS_H
#define HEAPPROOF_OS_H

#include <heapproof/allocator.h>

#define HP_HUGE_PAGE_SIZE ((size_t)2 << 20)

/* From this size up, a chunk is a mapping of its own. */
#define HP_OS_MAPPED_CHUNK ((size_t)32 << 10)

#ifdef __cplusplus
extern "C" {
#endif

/* Address space from `mmap`. `decommit` and `release` lower the resident size at once, and pages that
 * are decommitted may still be touched. A `commit` that covers whole, aligned huge pages asks for
 * huge pages there; no other memory gets them. It never calls `malloc`. */
extern const struct hp_pages hp_os_pages;

/* A committed reservation of `hp_os_pages` that is one huge page where the system has them, or NULL.
 * It is resident at once. Unlike holes in a huge `commit`, holes in it take no mapping each. */
void *hp_os_huge_page(void);

/* Blocks from the C library's `malloc`, at any alignment. */
extern const struct hp_allocator hp_os_malloc;

/* Chunks for an allocator to cut up. A small one comes from `malloc`, so that it costs no more than
 * its size. One that has HP_OS_MAPPED_CHUNK bytes, or is aligned to a page or more, comes from
 * `hp_os_pages`, so that freeing it lowers the resident size. Each whole HP_HUGE_PAGE_SIZE of a
 * chunk is a huge page, where the system has them. */
extern const struct hp_allocator hp_os_chunks;

#ifdef __cplusplus
}
#endif

#endif
