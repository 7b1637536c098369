/* Arenas: small-block heaps behind a lock each, so that threads seldom wait for one another.
 * Every function is thread-safe and leaves `errno` alone. */
#ifndef HEAPPROOF_ARENA_H
#define HEAPPROOF_ARENA_H

#include <stdbool.h>
#include <stddef.h>

struct hp_arena;

/* The arena with the fewest users, which now has one more. */
struct hp_arena *hp_arena_join(void);
void hp_arena_leave(struct hp_arena *arena);

/* As `hp_heap_alloc_aligned` and `hp_heap_alloc_many`, for small blocks only. A NULL `arena`
 * stands for the first. */
void *hp_arena_alloc(struct hp_arena *arena, size_t size, size_t alignment);
size_t hp_arena_alloc_many(struct hp_arena *arena, size_t size, void **blocks, size_t count);

/* These take addresses for which `hp_regions_hold` is true, in any arenas. They abort with a
 * message if one is not a live block's. */
void hp_arena_free_many(void *const *blocks, size_t count);
size_t hp_arena_usable_size(const void *block);

/* Returns all unused memory to the system, and says whether there was any. */
bool hp_arena_trim_all(void);

/* Held across a fork. */
void hp_arena_lock_all(void);
void hp_arena_unlock_all(void);

#endif
