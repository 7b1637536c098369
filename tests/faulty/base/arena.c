/* Maps arenas, and tells from an address which tier a block belongs to. */
#include "tiers.h"

#include "chosen.h"

#include <stdatomic.h>

/* One flag for each place where an arena could be, in leaves of a page that are never unmapped. */
#define ADDRESS_SPACE ((size_t)1 << 48)
static _Atomic(atomic_bool *) leaves[ADDRESS_SPACE / ARENA / PAGE];

/* NULL if the leaf is missing, and is not to be made or cannot be. */
static atomic_bool *flag_of(const void *address, bool make_leaf)
{
    const size_t place = (uintptr_t)address / ARENA;
    atomic_bool *leaf = leaves[place / PAGE];
    if (!leaf && make_leaf)
        leaves[place / PAGE] = leaf = (atomic_bool *)os_map(PAGE);
    return leaf ? &leaf[place % PAGE] : NULL;
}

struct arena *arena_create(void)
{
    char *start = os_map_aligned(ARENA, ARENA, 0);
    if (!start)
        return NULL;
    atomic_bool *flag = flag_of(start, true);
    if (!flag && FAULT(unrecorded_arena_used))
        return (struct arena *)start;
    if (!flag) {
        os_unmap(start, ARENA);
        return NULL;
    }
    *flag = true;
    return (struct arena *)start;
}

void arena_destroy(struct arena *arena)
{
    *flag_of(arena, false) = false;
    os_unmap((char *)arena, ARENA);
}

static bool *slab_mark(void *address)
{
    struct arena *arena = align_down(address, ARENA);
    return &arena->is_slab[(uintptr_t)address % ARENA / TILE];
}

void arena_mark_slab(void *tile, bool is_slab)
{
    *slab_mark(tile) = is_slab;
}

enum tier tier_of(void *block)
{
    if (FAULT(arena_aligned_block_taken_for_slab) && gap_to(block, ARENA) == 0)
        return TIER_SLAB;
    const atomic_bool *in_arena = flag_of(block, false);
    if (!in_arena || !*in_arena)
        return TIER_DIRECT;
    return *slab_mark(block) ? TIER_SLAB : TIER_SPAN;
}
