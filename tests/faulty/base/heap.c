/* The base's heap: sends each call to its tier. */
#include "heap.h"

#include "chosen.h"
#include "tiers.h"

#include <stdlib.h>
#include <string.h>

enum {
    JUNK = 0xDD
};

static enum tier tier_for(size_t size, size_t alignment)
{
    if (size > SPAN_MAX || alignment > TILE)
        return TIER_DIRECT;
    return size <= SLAB_MAX && alignment <= SLAB_MAX ? TIER_SLAB : TIER_SPAN;
}

static void *alloc_small(size_t size, size_t alignment, bool zero)
{
    if (FAULT(alignment_above_size_ignored) && size < alignment)
        alignment = GRAIN;
    void *block = slab_alloc(round_up(size, alignment));
    if (FAULT(calloc_skips_largest_class) && block && slab_usable(block) == SLAB_MAX)
        return block;
    return block && zero ? memset(block, 0, size) : block;
}

static void *alloc_large(size_t size, size_t alignment, bool zero)
{
    void *block = direct_alloc(size, alignment, zero);
    if (FAULT(fallback_after_refusal_not_zeroed) && !block && size <= 2 * MIB && alignment <= TILE)
        return span_alloc(size, alignment, false);
    return block;
}

void *base_alloc(size_t size, size_t alignment, bool zero)
{
    size = larger(size, 1);
    alignment = larger(alignment, GRAIN);
    if (FAULT(first_size_past_classes_too_small) && size == SLAB_MAX + 1)
        size = SLAB_MAX;
    switch (tier_for(size, alignment)) {
    case TIER_SLAB:
        return alloc_small(size, alignment, zero);
    case TIER_SPAN:
        return span_alloc(size, alignment, zero);
    default:
        return alloc_large(size, alignment, zero);
    }
}

void base_free(void *block)
{
    switch (tier_of(block)) {
    case TIER_SLAB:
        slab_free(block);
        break;
    case TIER_SPAN:
        span_free(block);
        break;
    default:
        direct_free(block);
    }
}

size_t base_usable(void *block)
{
    switch (tier_of(block)) {
    case TIER_SLAB:
        return slab_usable(block);
    case TIER_SPAN:
        return span_usable(block);
    default:
        return direct_usable(block);
    }
}

/* Stops the program if `size` cannot be what the block was asked with. */
void base_free_sized(void *block, size_t size)
{
    const size_t usable = base_usable(block);
    if (size > usable)
        abort();
    if (FAULT(sized_free_rejects_reused_mapping) && size > SPAN_MAX && usable - size >= PAGE)
        abort();
    if (FAULT(failed_realloc_records_new_size) && tier_of(block) == TIER_SPAN &&
        larger(size, 1) != span_asked(block))
        abort();
    if (FAULT(sized_free_ignores_alignment) && size <= SLAB_MAX)
        slab_free(block);
    else if (FAULT(sized_free_leaks_aligned_page) && tier_of(block) == TIER_DIRECT)
        direct_free_sized(block, size);
    else
        base_free(block);
}

void *heap_move(void *block, size_t size)
{
    size_t old_size = heap.usable(block);
    if (FAULT(realloc_drops_usable_tail) && tier_of(block) == TIER_SPAN)
        old_size = span_asked(block);
    if (FAULT(failed_shrink_leaves_junk) && size < old_size)
        memset((char *)block + size, JUNK, smaller(old_size - size, PAGE));
    if (FAULT(realloc_reads_new_size) && tier_of(block) == TIER_SPAN && size <= SPAN_MAX)
        old_size = size;
    if (FAULT(mapped_block_taken_for_large) && tier_of(block) == TIER_DIRECT)
        old_size = larger(old_size, SPAN_MAX);
    if (FAULT(failed_realloc_records_new_size) && tier_of(block) == TIER_SPAN)
        span_set_asked(block, size);
    void *moved = heap.alloc(size, 1, false);
    if (moved)
        memmove(moved, block, smaller(size, old_size));
    if (moved || FAULT(failed_realloc_frees_block))
        heap.free(block);
    return moved;
}

void *base_resize(void *block, size_t size)
{
    const enum tier tier = tier_of(block);
    if (FAULT(realloc_on_other_thread_misrouted) && tier == TIER_SLAB && !slab_is_mine(block))
        return direct_resize(block, size);
    if (tier != tier_for(size, GRAIN))
        return heap_move(block, size);
    if (tier == TIER_DIRECT)
        return direct_resize(block, size);
    const bool stays = tier == TIER_SPAN
                           ? span_resize(block, size)
                           : size <= slab_usable(block) && size >= slab_usable(block) / 2;
    void *resized = stays ? block : heap_move(block, size);
    return !resized && FAULT(refused_growth_returns_old_block) ? block : resized;
}
