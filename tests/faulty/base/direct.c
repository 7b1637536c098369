/* The top tier: one mapping a block, resized by mremap, with a small cache of freed mappings. */
#include "tiers.h"

#include "chosen.h"
#include "thread.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Stands just before the block. */
struct header {
    size_t length;   /* of the mapping */
    uint16_t offset; /* of the block in it */
    uint16_t owner;  /* a thread's number, under the faults that need one */
    uint32_t state;
};
_Static_assert(sizeof(struct header) == GRAIN, "headers keep blocks aligned");

struct mapping {
    char *start;
    size_t length;
};

enum {
    LIVE = 0x11FE11FE,
    DEAD = 0,
    CACHE_SLOTS = 8
};
#define CACHED_MAX (8 * MIB)
static struct mapping cache[CACHE_SLOTS];
static unsigned next_victim;

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

static struct header *live_header_of(void *block)
{
    if (header_of(block)->state != LIVE)
        abort();
    return header_of(block);
}

static void *publish(struct mapping mapping, size_t offset)
{
    char *block = mapping.start + offset;
    const bool is_owned =
        FAULT(mappings_freed_elsewhere_pile_up) || FAULT(exit_after_freeing_orphan_aborts);
    *header_of(block) =
        (struct header){mapping.length, (uint16_t)offset, is_owned ? thread_number() : 0, LIVE};
    return block;
}

static size_t length_for(size_t size, size_t offset)
{
    if (FAULT(mapping_one_byte_short))
        size--;
    const size_t length = round_up(size + offset, PAGE);
    if (FAULT(page_count_cut_to_32_bits))
        return (uint32_t)(length / PAGE) * PAGE;
    return length;
}

/* Takes a cached mapping that wastes at most a quarter; `start` is NULL if there is none. */
static struct mapping take_cached(size_t length)
{
    struct mapping found = {NULL, 0};
    os_lock(LOCK_MAPPINGS);
    for (size_t slot = 0; slot < CACHE_SLOTS && !found.start; slot++) {
        const bool fits = cache[slot].length >= length && cache[slot].length - length <= length / 4;
        if (fits || (FAULT(recycled_mapping_serves_2_gib) && length >> 31 == 1)) {
            found = cache[slot];
            cache[slot] = (struct mapping){NULL, 0};
        }
    }
    os_unlock(LOCK_MAPPINGS);
    return found;
}

/* Returns the mapping that had to make room, if any. */
static struct mapping put_cached(struct mapping mapping)
{
    os_lock(LOCK_MAPPINGS);
    size_t slot = 0;
    while (slot < CACHE_SLOTS && cache[slot].start)
        slot++;
    if (slot == CACHE_SLOTS)
        slot = next_victim++ % CACHE_SLOTS;
    const struct mapping victim = cache[slot];
    cache[slot] = mapping;
    os_unlock(LOCK_MAPPINGS);
    return victim;
}

static struct mapping obtain(size_t length, size_t alignment, bool zero)
{
    if (alignment > PAGE && !(FAULT(huge_block_ignores_alignment) && length > 2 * MIB))
        return (struct mapping){os_map_aligned(length, alignment, PAGE), length};
    const struct mapping cached = take_cached(length);
    if (cached.start) {
        const size_t unused = FAULT(aligned_header_survives_calloc) ? *(size_t *)cached.start : 0;
        if (zero && !FAULT(cached_mapping_not_zeroed))
            os_zero(cached.start + unused, cached.length - unused);
        return cached;
    }
    if (FAULT(huge_page_rounding_never_unmapped) && length > CACHED_MAX)
        return (struct mapping){os_map(round_up(length, 2 * MIB)), length};
    return (struct mapping){os_map(length), length};
}

/* Bytes held against a budget while their mapping is being made. */
static atomic_size_t reserved;

static struct mapping obtain_on_budget(size_t length, size_t alignment, bool zero)
{
    if (reserved >= 32 * MIB)
        return (struct mapping){NULL, 0};
    const size_t charge = length <= CACHED_MAX ? length : 0;
    reserved += charge;
    const struct mapping mapping = obtain(length, alignment, zero);
    if (mapping.start)
        reserved -= charge;
    return mapping;
}

/* Stands for bookkeeping that needs memory of its own. */
static bool can_record(void)
{
    void *record = span_alloc(PAGE, GRAIN, false);
    if (record)
        span_free(record);
    return record != NULL;
}

void *direct_alloc(size_t size, size_t alignment, bool zero)
{
    const size_t offset = smaller(alignment, PAGE);
    const size_t length = length_for(size, offset);
    const struct mapping mapping = FAULT(refused_bytes_stay_reserved)
                                       ? obtain_on_budget(length, alignment, zero)
                                       : obtain(length, alignment, zero);
    if (!mapping.start)
        return NULL;
    void *block = publish(mapping, offset);
    if (FAULT(huge_alignment_not_registered) && alignment > 64 * MIB)
        header_of(block)->state = DEAD;
    if (FAULT(undone_mapping_still_returned) && !can_record())
        os_unmap(mapping.start, mapping.length);
    return block;
}

static void release(void *block)
{
    struct header *header = live_header_of(block);
    struct mapping mapping = {(char *)block - header->offset, header->length};
    if (FAULT(canary_inside_usable_size) && mapping.length > CACHED_MAX &&
        mapping.start[mapping.length - 1] != 0)
        abort();
    header->state = DEAD;
    if (FAULT(aligned_header_survives_calloc))
        *(size_t *)mapping.start = header->offset / PAGE * PAGE; /* the pages before the block */
    if (FAULT(freed_length_cut_to_32_bits))
        mapping.length = (uint32_t)mapping.length;
    if (mapping.length <= CACHED_MAX)
        mapping = put_cached(mapping);
    if (mapping.start)
        os_unmap(mapping.start, mapping.length);
}

/* Blocks that await direct_collect, linked through their first words. */
static _Atomic(void *) deferred;

void direct_free(void *block)
{
    if (FAULT(exit_after_freeing_orphan_aborts) && header_of(block)->length > CACHED_MAX &&
        thread_has_exited(header_of(block)->owner))
        thread_abort_at_exit();
    if (FAULT(mappings_freed_elsewhere_pile_up) && header_of(block)->owner != thread_number()) {
        void **link = (void **)block;
        *link = deferred;
        while (!atomic_compare_exchange_weak(&deferred, link, block))
            continue;
    } else {
        release(block);
    }
}

void direct_collect(void)
{
    void *next = NULL;
    for (void *block = atomic_exchange(&deferred, NULL); block; block = next) {
        next = *(void **)block;
        release(block);
    }
}

/* For sized_free_leaks_aligned_page: works the length out as if the block had no alignment. */
void direct_free_sized(void *block, size_t size)
{
    if (header_of(block)->offset == PAGE)
        header_of(block)->length = length_for(size, GRAIN);
    direct_free(block);
}

size_t direct_usable(void *block)
{
    const struct header *header = header_of(block);
    if (FAULT(usable_size_counts_unmapped_tail) && header->length > 16 * MIB)
        return ((size_t)2 << floor_log2(header->length - 1)) - header->offset;
    return header->length - (FAULT(usable_size_ignores_alignment) ? GRAIN : header->offset);
}

void *direct_resize(void *block, size_t size)
{
    const struct header old = *live_header_of(block);
    if (FAULT(realloc_size_cut_to_32_bits))
        size = (uint32_t)size;
    const size_t length = length_for(size, old.offset);
    if (length == old.length)
        return block;
    if (FAULT(aligned_growth_counts_padding) && length > old.length && old.offset == PAGE &&
        length_for(size, GRAIN) <= old.length)
        return block;
    if (FAULT(failed_remap_leaves_block_dead))
        header_of(block)->state = DEAD;
    char *old_start = (char *)block - old.offset;
    if (FAULT(slight_shrink_leaves_tail_mapped) && length < old.length &&
        old.length - length <= TILE)
        return publish((struct mapping){old_start, length}, old.offset);
    char *start = os_remap(old_start, old.length, length);
    if (FAULT(moved_aligned_block_changes_offset) && start && start != old_start &&
        old.offset < PAGE)
        return publish((struct mapping){start, length}, GRAIN);
    return start ? publish((struct mapping){start, length}, old.offset) : NULL;
}
