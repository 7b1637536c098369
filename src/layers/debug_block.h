/* The layout of a debug heap's block: padding for alignment, header, guard, payload, guard. */
#ifndef HEAPPROOF_DEBUG_BLOCK_H
#define HEAPPROOF_DEBUG_BLOCK_H

#include <heapproof/debug.h>

#include <stdalign.h>
#include <stdbool.h>

struct hp_debug_header {
    alignas(HP_DEBUG_ALIGNMENT) struct hp_debug_header *older;
    struct hp_debug_header *newer;
    size_t size;
    uint64_t serial;
    const void *site;
    const void *free_site;
    uint32_t alignment_log2;
    uint32_t is_freed;
    uint64_t seal; /* `hp_debug_seal_of` this header, unless the caller has damaged it */
    unsigned char guard[HP_DEBUG_GUARD_SIZE];
};

_Static_assert(offsetof(struct hp_debug_header, guard) + HP_DEBUG_GUARD_SIZE ==
                   sizeof(struct hp_debug_header),
               "the front guard touches the payload");

/* As many bytes as a guard has, at any address, to be read or written in one step. */
typedef uint64_t hp_debug_lane
    __attribute__((vector_size(HP_DEBUG_GUARD_SIZE), aligned(1), may_alias));

static inline hp_debug_lane hp_debug_lane_of(unsigned char pattern)
{
    return (hp_debug_lane){0} + pattern * (UINT64_MAX / UINT8_MAX);
}

static inline unsigned char *hp_debug_payload_of(const struct hp_debug_header *header)
{
    return (unsigned char *)(header + 1);
}

static inline size_t hp_debug_alignment_of(const struct hp_debug_header *header)
{
    return (size_t)1 << header->alignment_log2;
}

/* What a block has that was asked with `alignment`. */
static inline size_t hp_debug_raised(size_t alignment)
{
    return alignment > HP_DEBUG_ALIGNMENT ? alignment : HP_DEBUG_ALIGNMENT;
}

/* A plain sum, so that a link can be changed without making a damaged header look whole. */
static inline uint64_t hp_debug_seal_of(const struct hp_debug_header *header)
{
    return ~(uint64_t)(uintptr_t)header + (uintptr_t)header->older + (uintptr_t)header->newer +
           header->size + header->serial + (uintptr_t)header->site + (uintptr_t)header->free_site +
           ((uint64_t)header->alignment_log2 << 32) + header->is_freed;
}

/* How many of a block's `size` bytes take a pattern. */
static inline size_t hp_debug_filled_size(const struct hp_debug *debug, size_t size)
{
    return size < debug->settings.fill_bytes ? size : debug->settings.fill_bytes;
}

/* The checks. Each returns only if it finds nothing to report. */

void hp_debug_check_block(const struct hp_debug *debug, const struct hp_debug_header *header);
/* The header of `block`, which must be live and whole. `use` is what the caller is doing. */
struct hp_debug_header *hp_debug_check_live(const struct hp_debug *debug, const void *block,
                                            const char *use);

__attribute__((cold)) _Noreturn void hp_debug_report_size(const struct hp_debug *debug,
                                                          const struct hp_debug_header *header,
                                                          size_t size, size_t alignment);

static inline void hp_debug_check_size(const struct hp_debug *debug,
                                       const struct hp_debug_header *header, size_t size,
                                       size_t alignment)
{
    if (size != header->size || hp_debug_raised(alignment) != hp_debug_alignment_of(header))
        hp_debug_report_size(debug, header, size, alignment);
}

#endif
