/* The drop-in's allocator: small blocks from the arenas, and the rest from the next allocator.
 * Every function is thread-safe. A failure returns NULL and sets `errno`. */
#ifndef HEAPPROOF_PLAIN_H
#define HEAPPROOF_PLAIN_H

#include <heapproof/allocator.h>

/* `alignment` is a power of two. */
void *hp_plain_alloc(size_t size, size_t alignment);
void *hp_plain_alloc_zeroed(size_t size);
void *hp_plain_resize(void *block, size_t size);
void hp_plain_free(void *block);
size_t hp_plain_usable_size(void *block);
bool hp_plain_trim(size_t pad);

/* The same without the thread's cache, as the debug heap's upstream. */
extern const struct hp_allocator hp_plain_uncached;

#endif
