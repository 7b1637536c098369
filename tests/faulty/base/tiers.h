/* The base's three tiers. Each is thread-safe, and returns NULL when the system refuses. */
#ifndef FAULTY_TIERS_H
#define FAULTY_TIERS_H

#include "os.h"

#define ARENA (4 * MIB) /* the size and alignment of an arena */
#define TILE (64 * KIB) /* the alignment of a slab, which fills a tile but for the next tag */
#define SLAB_MAX (4 * KIB)
#define SPAN_MAX (256 * KIB)

enum tier {
    TIER_SLAB,   /* size classes, in slabs that threads own */
    TIER_SPAN,   /* boundary tags in shared arenas; slabs are spans too */
    TIER_DIRECT, /* one mapping a block */
};

struct arena {
    bool is_slab[ARENA / TILE];
    char *untouched; /* every byte from here to the fence is zero */
};

struct arena *arena_create(void); /* these two under LOCK_SPANS */
void arena_destroy(struct arena *arena);
void arena_mark_slab(void *tile, bool is_slab);
enum tier tier_of(void *block);

/* A block is aligned to every power of two that divides `size`, which is from 1 to SLAB_MAX. */
void *slab_alloc(size_t size);
void slab_free(void *block);
size_t slab_usable(void *block);
bool slab_is_mine(void *block);

void *span_alloc(size_t size, size_t alignment, bool zero);
void span_free(void *block);
size_t span_usable(void *block);
size_t span_asked(void *block);
void span_set_asked(void *block, size_t asked);
bool span_resize(void *block, size_t asked); /* in place */

void *direct_alloc(size_t size, size_t alignment, bool zero);
void direct_free(void *block);
void direct_free_sized(void *block, size_t size);
void direct_collect(void); /* for mappings_freed_elsewhere_pile_up */
size_t direct_usable(void *block);
void *direct_resize(void *block, size_t size);

#endif
