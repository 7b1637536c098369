/* The drop-in's debug mode: one debug heap behind one lock. Every function is thread-safe. A
 * failure returns NULL and sets `errno`. `caller` is the return address of the program's call. */
#ifndef HEAPPROOF_CHECKED_H
#define HEAPPROOF_CHECKED_H

#include <stddef.h>

/* Once, before any other function here. */
void hp_checked_start(void);

/* `alignment` is a power of two. */
void *hp_checked_alloc(size_t size, size_t alignment, void *caller);
void *hp_checked_alloc_zeroed(size_t size, void *caller);
void *hp_checked_resize(void *block, size_t size, void *caller);
void hp_checked_free(void *block, void *caller);
void hp_checked_free_sized(void *block, size_t size, size_t alignment, void *caller);
size_t hp_checked_usable_size(const void *block);
void hp_checked_trim(void);

/* Checks every block, and lists the leaks on standard error. */
void hp_checked_finish(void);

/* Around a fork. A child lists only the leaks that are its own. */
void hp_checked_lock(void);
void hp_checked_unlock(void);
void hp_checked_unlock_in_child(void);

#endif
