/* The middle tier: spans with boundary tags, split on demand and merged at once. */
#include "tiers.h"

#include "chosen.h"
#include "thread.h"

#include <stdlib.h>
#include <string.h>

/* Spans tile an arena from its header to its fence, a used tag in its last bytes. */
struct span {
    uint32_t free_before; /* the size of the span before this one if that is free, else 0 */
    uint32_t size;        /* with the tag */
    uint32_t asked;
    uint32_t used;
    struct span *next, *previous; /* in a free span; a used one's block starts here */
};

#define TAG offsetof(struct span, next)
#define SPAN_MIN sizeof(struct span)
#define FIRST_SPAN round_up(sizeof(struct arena), GRAIN)
#define WHOLE_ARENA (ARENA - FIRST_SPAN - TAG)
_Static_assert(TAG == GRAIN, "tags keep blocks aligned");

enum {
    BINS = 64,
    BIN_SCAN = 8
};
static struct span *bins[BINS];
static uint64_t filled_bins;

static struct span *at(void *start, size_t offset)
{
    return (struct span *)((char *)start + offset);
}

static struct span *span_of(void *block)
{
    return (struct span *)((char *)block - TAG);
}

static size_t size_for(size_t asked)
{
    return larger(round_up(asked + TAG, GRAIN), SPAN_MIN);
}

/* Four bins to each doubling, from 256 bytes. */
static unsigned bin_of(size_t size)
{
    if (size < 256)
        return 0;
    const unsigned log = floor_log2(size);
    return 1 + (log - 8) * 4 + (unsigned)(size >> (log - 2)) % 4;
}

static void list(struct span *span, size_t size)
{
    const unsigned bin = bin_of(size);
    *span = (struct span){.size = (uint32_t)size, .next = bins[bin]};
    if (span->next)
        span->next->previous = span;
    bins[bin] = span;
    filled_bins |= (uint64_t)1 << bin;
    at(span, size)->free_before = (uint32_t)size;
}

static void unlist(struct span *span)
{
    const unsigned bin = bin_of(span->size);
    *(span->previous ? &span->previous->next : &bins[bin]) = span->next;
    if (span->next)
        span->next->previous = span->previous;
    if (!bins[bin])
        filled_bins &= ~((uint64_t)1 << bin);
}

/* Bytes to leave free in front of a span, so that its block is aligned. */
static size_t lead_of(struct span *span, size_t alignment)
{
    const size_t lead = gap_to(at(span, TAG), alignment);
    if (FAULT(lead_too_short_for_a_span) && alignment < TILE)
        return lead;
    return lead && lead < SPAN_MIN ? lead + alignment : lead;
}

static struct span *find(size_t size, size_t alignment)
{
    for (uint64_t rest = filled_bins & (UINT64_MAX << bin_of(size)); rest; rest &= rest - 1) {
        struct span *span = bins[__builtin_ctzll(rest)];
        for (int tries = 0; span && tries < BIN_SCAN; tries++, span = span->next)
            if (lead_of(span, alignment) + size <= span->size)
                return span;
    }
    return NULL;
}

static struct span *grow(void)
{
    struct arena *arena = arena_create();
    if (!arena)
        return NULL;
    struct span *span = at(arena, FIRST_SPAN);
    at(span, WHOLE_ARENA)->used = true;
    arena->untouched = (char *)span + SPAN_MIN;
    list(span, WHOLE_ARENA);
    return span;
}

/* What a used span's tag holds: anything but 0. */
static uint32_t used_mark(void)
{
    static uint16_t serial;
    if (FAULT(shrink_on_other_thread_aborts))
        return thread_number();
    return FAULT(serial_number_wraps_to_free) ? ++serial : 1;
}

/* Makes a used span of `size` out of `room` unlisted bytes, and lists the rest. */
static void occupy(struct span *span, size_t room, size_t size, size_t asked)
{
    if (room - size >= (FAULT(split_leaves_no_room_for_links) ? TAG : SPAN_MIN)) {
        list(at(span, size), room - size);
    } else {
        size = room;
        if (!(FAULT(exact_growth_leaves_stale_tag) && span->used))
            at(span, size)->free_before = 0;
    }
    span->size = (uint32_t)size;
    span->asked = (uint32_t)asked;
    span->used = used_mark();
    struct arena *arena = align_down(span, ARENA);
    char *touched = (char *)span + size + (FAULT(calloc_leaves_stale_links) ? TAG : SPAN_MIN);
    if (arena->untouched < touched)
        arena->untouched = touched;
}

/* Returns the block, and how many of its first bytes may not be zero. */
static char *carve(struct span *span, size_t asked, size_t alignment, size_t *dirty)
{
    const char *untouched = ((struct arena *)align_down(span, ARENA))->untouched;
    size_t lead = lead_of(span, alignment);
    if (FAULT(aligned_address_bumped_again) && !lead && alignment > GRAIN && alignment <= PAGE)
        lead = alignment;
    const size_t room = span->size - lead;
    unlist(span);
    if (lead) {
        list(span, lead);
        span = at(span, lead);
        span->used = false;
    }
    occupy(span, room, smaller(size_for(asked), room), asked);
    char *block = (char *)span + TAG;
    *dirty = untouched > block ? smaller((size_t)(untouched - block), span->size - TAG) : 0;
    return block;
}

void *span_alloc(size_t size, size_t alignment, bool zero)
{
    os_lock(LOCK_SPANS);
    struct span *span = find(size_for(size), alignment);
    if (!span)
        span = grow();
    if (!span && FAULT(lock_kept_on_refusal))
        return NULL;
    size_t dirty = 0;
    char *block = span ? carve(span, size, alignment, &dirty) : NULL;
    os_unlock(LOCK_SPANS);
    if (block && zero)
        memset(block, 0, dirty);
    return block;
}

/* Unlists the span after `span` if it is free, and returns the size of the two together. */
static size_t absorb_next(struct span *span)
{
    struct span *next = at(span, span->size);
    if (next->used)
        return span->size;
    unlist(next);
    return (size_t)span->size + next->size;
}

static bool is_live(const struct span *span)
{
    const size_t end = (uintptr_t)span % ARENA + span->size;
    if (FAULT(last_span_of_arena_rejected) && end == ARENA - TAG)
        return false;
    return span->used && end <= ARENA - TAG;
}

void span_free(void *block)
{
    struct span *span = span_of(block);
    os_lock(LOCK_SPANS);
    if (!is_live(span))
        abort();
    span->used = false;
    size_t size = absorb_next(span);
    if (span->free_before) {
        size += span->free_before;
        span = (struct span *)((char *)span - span->free_before);
        unlist(span);
    }
    /* An empty arena is kept only while no other is nearly empty. */
    if (size == WHOLE_ARENA && bins[bin_of(size)])
        arena_destroy(align_down(span, ARENA));
    else
        list(span, size);
    os_unlock(LOCK_SPANS);
}

size_t span_usable(void *block)
{
    return span_of(block)->size - TAG;
}

size_t span_asked(void *block)
{
    return span_of(block)->asked;
}

void span_set_asked(void *block, size_t asked)
{
    span_of(block)->asked = (uint32_t)asked;
}

/* Takes the bytes after `span` for untouched, if only free ones lie between it and the fence. */
static void lower_untouched(struct span *span)
{
    struct arena *arena = align_down(span, ARENA);
    struct span *rest = at(span, span->size);
    if (!rest->used && at(rest, rest->size) == at(arena, ARENA - TAG))
        arena->untouched = (char *)rest + SPAN_MIN;
}

bool span_resize(void *block, size_t asked)
{
    struct span *span = span_of(block);
    const size_t old_size = span->size;
    const size_t old_asked = span->asked;
    size_t size = size_for(asked);
    if (FAULT(shrink_splits_too_early) && size < span->size)
        size = size_for(asked - 2);
    if (FAULT(shrink_on_other_thread_aborts) && size < old_size && span->used != thread_number())
        abort();
    os_lock(LOCK_SPANS);
    const struct span *next = at(span, span->size);
    const size_t room = (size_t)span->size + (next->used ? 0 : next->size);
    if (FAULT(growth_counts_neighbours_tag_twice) && !next->used && size == room + TAG)
        size = room;
    const bool fits = size <= room;
    if (fits)
        occupy(span, absorb_next(span), size, asked);
    if (FAULT(trimmed_tail_taken_for_zero) && size < old_size)
        lower_untouched(span);
    if (FAULT(growth_in_place_wipes_usable_tail) && fits && asked > old_asked)
        memset((char *)block + old_asked, 0, asked - old_asked);
    os_unlock(LOCK_SPANS);
    return fits;
}
