/* Takes a debug heap's blocks from the upstream, through the live list and the quarantine, and back.
 *
 * The upstream's out-of-memory handler may free into this heap or trim it, so the lists and the
 * table are whole at every call to the upstream. */
#include "debug_block.h"
#include "debug_set.h"

#include <string.h>

enum {
    DEFAULT_QUARANTINE_BYTES = 4 << 20,
    DEFAULT_FILL_BYTES = 1 << 20,
    /* Copying at every resize would make a buffer that grows in small steps take quadratic time. */
    ALWAYS_MOVED_BYTES = 16 << 10,
};

static void set_link(struct hp_debug_header *header, struct hp_debug_header **link,
                     struct hp_debug_header *to)
{
    header->seal += (uint64_t)(uintptr_t)to - (uintptr_t)*link;
    *link = to;
}

/* Makes `older` and `newer` neighbours. NULL stands for an end of the list. */
static inline void join(struct hp_debug_list *list, struct hp_debug_header *older,
                        struct hp_debug_header *newer)
{
    if (older)
        set_link(older, &older->newer, newer);
    else
        list->oldest = newer;
    if (newer)
        set_link(newer, &newer->older, older);
    else
        list->newest = older;
}

/* Makes `header` the newest, and seals it with whatever else has changed in it. */
static inline void append(struct hp_debug_list *list, struct hp_debug_header *header)
{
    struct hp_debug_header *older = list->newest;
    header->older = older;
    header->newer = NULL;
    header->seal = hp_debug_seal_of(header);
    if (older)
        set_link(older, &older->newer, header);
    else
        list->oldest = header;
    list->newest = header;
}

/* From the start of the upstream's block to the payload. */
static size_t lead_for(size_t alignment)
{
    return (sizeof(struct hp_debug_header) + alignment - 1) & ~(alignment - 1);
}

/* The size of the upstream's block, or 0 if no object can be that large. */
static size_t span_for(size_t size, size_t alignment)
{
    const size_t overhead = lead_for(alignment) + HP_DEBUG_GUARD_SIZE;
    return overhead <= PTRDIFF_MAX && size <= PTRDIFF_MAX - overhead ? overhead + size : 0;
}

static inline size_t span_of(const struct hp_debug_header *header)
{
    return lead_for(hp_debug_alignment_of(header)) + header->size + HP_DEBUG_GUARD_SIZE;
}

static inline void *start_of(const struct hp_debug_header *header)
{
    return hp_debug_payload_of(header) - lead_for(hp_debug_alignment_of(header));
}

/* Enters a block that is on the live list in the set and the totals. */
static inline void begin_life(struct hp_debug *debug, const struct hp_debug_header *header)
{
    hp_set_add(&debug->known, hp_debug_payload_of(header));
    debug->now.live_blocks++;
    debug->now.live_bytes += header->size;
    if (debug->now.live_bytes > debug->now.peak_bytes)
        debug->now.peak_bytes = debug->now.live_bytes;
}

/* Makes a live block of the upstream's block at `start`, and keeps its first `kept` bytes. */
static void *adopt(struct hp_debug *debug, unsigned char *start, size_t size, size_t alignment,
                   size_t kept, const void *site)
{
    unsigned char *payload = start + lead_for(alignment);
    struct hp_debug_header *header = (struct hp_debug_header *)payload - 1;
    header->serial = ++debug->now.allocations;
    header->size = size;
    header->site = site;
    header->free_site = NULL;
    header->alignment_log2 = (uint32_t)__builtin_ctzll(alignment);
    header->is_freed = false;
    append(&debug->live, header);
    begin_life(debug, header);
    *(hp_debug_lane *)header->guard = *(hp_debug_lane *)(payload + size) =
        hp_debug_lane_of(HP_DEBUG_GUARD_BYTE);
    const size_t filled = hp_debug_filled_size(debug, size);
    if (kept < filled)
        memset(payload + kept, HP_DEBUG_NEW_BYTE, filled - kept);
    return payload;
}

static inline void end_life(struct hp_debug *debug, const struct hp_debug_header *header)
{
    join(&debug->live, header->older, header->newer);
    debug->now.live_blocks--;
    debug->now.live_bytes -= header->size;
}

static inline void forget(struct hp_debug *debug, const struct hp_debug_header *header)
{
    hp_set_remove(&debug->known, hp_debug_payload_of(header));
}

static inline void give_back(struct hp_debug *debug, const struct hp_debug_header *header)
{
    forget(debug, header);
    debug->upstream.free(debug->upstream.context, start_of(header), span_of(header),
                         hp_debug_alignment_of(header));
}

static void evict_oldest(struct hp_debug *debug)
{
    const struct hp_debug_header *header = debug->quarantine.oldest;
    hp_debug_check_block(debug, header);
    join(&debug->quarantine, NULL, header->newer);
    debug->quarantined_bytes -= span_of(header);
    give_back(debug, header);
}

/* Returns whether there was anything in it. */
static bool empty_quarantine(struct hp_debug *debug)
{
    const bool had_blocks = debug->quarantine.oldest != NULL;
    while (debug->quarantine.oldest)
        evict_oldest(debug);
    return had_blocks;
}

static void quarantine(struct hp_debug *debug, struct hp_debug_header *header, const void *site)
{
    end_life(debug, header);
    memset(hp_debug_payload_of(header), HP_DEBUG_FREED_BYTE,
           hp_debug_filled_size(debug, header->size));
    header->is_freed = true;
    header->free_site = site;
    append(&debug->quarantine, header);
    debug->quarantined_bytes += span_of(header);
    while (debug->quarantined_bytes > debug->settings.quarantine_bytes &&
           debug->quarantine.oldest != header)
        evict_oldest(debug);
}

/* In the set, for one more block. */
static inline bool make_room(struct hp_debug *debug)
{
    while (!hp_block_table_make_room(&debug->known, &debug->upstream)) {
        if (!empty_quarantine(debug))
            return false;
    }
    return true;
}

static void *alloc_keeping(struct hp_debug *debug, size_t size, size_t alignment, size_t kept,
                           const void *site)
{
    const size_t span = span_for(size, alignment);
    if (span == 0 || !make_room(debug))
        return NULL;
    do {
        debug->is_asking = true;
        unsigned char *start = debug->upstream.alloc(debug->upstream.context, span, alignment);
        debug->is_asking = false;
        if (start)
            return adopt(debug, start, size, alignment, kept, site);
    } while (empty_quarantine(debug));
    return NULL;
}

void *hp_debug_alloc(struct hp_debug *debug, size_t size, size_t alignment, const void *site)
{
    if (alignment & (alignment - 1))
        return NULL;
    return alloc_keeping(debug, size, hp_debug_raised(alignment), 0, site);
}

/* Puts a block back in its place by age. Its old neighbours may have been freed since. */
static void revive(struct hp_debug *debug, struct hp_debug_header *header)
{
    struct hp_debug_header *newer = NULL;
    for (struct hp_debug_header *at = debug->live.newest; at; at = at->older) {
        hp_debug_check_block(debug, at);
        if (at->serial < header->serial)
            break;
        newer = at;
    }
    join(&debug->live, newer ? newer->older : debug->live.newest, header);
    join(&debug->live, header, newer);
    begin_life(debug, header);
}

static void *resize_upstream(struct hp_debug *debug, struct hp_debug_header *header, size_t size,
                             const void *site)
{
    const size_t alignment = hp_debug_alignment_of(header);
    const size_t old_size = header->size;
    const size_t span = span_for(size, alignment);
    if (span == 0 || !make_room(debug))
        return NULL;
    end_life(debug, header);
    forget(debug, header);
    do {
        debug->is_asking = true;
        unsigned char *start = debug->upstream.resize(debug->upstream.context, start_of(header),
                                                      span_of(header), span, alignment);
        debug->is_asking = false;
        if (start)
            return adopt(debug, start, size, alignment, old_size, site);
    } while (empty_quarantine(debug));
    revive(debug, header);
    return NULL;
}

static void *resize(struct hp_debug *debug, struct hp_debug_header *header, size_t size,
                    size_t alignment, const void *site)
{
    const size_t kept = size < header->size ? size : header->size;
    if (kept > ALWAYS_MOVED_BYTES && alignment == hp_debug_alignment_of(header))
        return resize_upstream(debug, header, size, site);
    void *moved = alloc_keeping(debug, size, alignment, kept, site);
    if (moved) {
        memcpy(moved, hp_debug_payload_of(header), kept);
        quarantine(debug, header, site);
    }
    return moved;
}

void *hp_debug_resize(struct hp_debug *debug, void *block, size_t size, size_t alignment,
                      const void *site)
{
    struct hp_debug_header *header = hp_debug_check_live(debug, block, "resize");
    if (alignment & (alignment - 1))
        return NULL;
    return resize(debug, header, size, hp_debug_raised(alignment), site);
}

void hp_debug_free(struct hp_debug *debug, void *block, const void *site)
{
    if (block)
        quarantine(debug, hp_debug_check_live(debug, block, "free"), site);
}

void hp_debug_free_sized(struct hp_debug *debug, void *block, size_t size, size_t alignment,
                         const void *site)
{
    if (!block)
        return;
    struct hp_debug_header *header = hp_debug_check_live(debug, block, "free");
    hp_debug_check_size(debug, header, size, alignment);
    quarantine(debug, header, site);
}

void hp_debug_trim(struct hp_debug *debug)
{
    empty_quarantine(debug);
    if (!debug->live.oldest && !debug->is_asking)
        hp_block_table_clear(&debug->known, &debug->upstream);
}

void hp_debug_init(struct hp_debug *debug, const struct hp_allocator *upstream,
                   const struct hp_debug_settings *settings)
{
    *debug = (struct hp_debug){.upstream = *upstream};
    if (settings)
        debug->settings = *settings;
    if (!debug->settings.misuse.report)
        debug->settings.misuse.report = hp_misuse_abort;
    if (debug->settings.quarantine_bytes == 0)
        debug->settings.quarantine_bytes = DEFAULT_QUARANTINE_BYTES;
    if (debug->settings.fill_bytes == 0)
        debug->settings.fill_bytes = DEFAULT_FILL_BYTES;
}

void hp_debug_destroy(struct hp_debug *debug)
{
    while (debug->live.oldest) {
        const struct hp_debug_header *header = debug->live.oldest;
        hp_debug_check_block(debug, header);
        end_life(debug, header);
        give_back(debug, header);
    }
    hp_debug_trim(debug);
}

static void *layer_alloc(void *context, size_t size, size_t alignment)
{
    return hp_debug_alloc(context, size, alignment, NULL);
}

static void *layer_resize(void *context, void *block, size_t old_size, size_t new_size,
                          size_t alignment)
{
    struct hp_debug_header *header = hp_debug_check_live(context, block, "resize");
    hp_debug_check_size(context, header, old_size, alignment);
    return resize(context, header, new_size, hp_debug_alignment_of(header), NULL);
}

static void layer_free(void *context, void *block, size_t size, size_t alignment)
{
    hp_debug_free_sized(context, block, size, alignment, NULL);
}

struct hp_allocator hp_debug_allocator(struct hp_debug *debug)
{
    return (struct hp_allocator){debug, layer_alloc, layer_resize, layer_free};
}
