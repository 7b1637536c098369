/* The debug heap as a fuzz target. */
#include "../../src/layers/debug_block.h"
#include "../../src/layers/debug_set.h"

#include <heapproof/adapter.h>

/* The same in every variant, since `defence` is not told which is running. */
enum {
    FILL_BYTES = 32 << 10
};

/* Below the default, so that a short trace pushes blocks out, and a check has less to read. */
static const size_t quarantine_sizes[] = {16 << 10, 1, 2000};

static bool debug_init(void *debug, const struct hp_host *host)
{
    hp_debug_init(debug, &host->upstream,
                  &(struct hp_debug_settings){.misuse = host->misuse,
                                              .quarantine_bytes = quarantine_sizes[host->variant],
                                              .fill_bytes = FILL_BYTES});
    return true;
}

static void debug_destroy(void *debug)
{
    hp_debug_destroy(debug);
}

static void *debug_alloc(void *debug, size_t size, size_t alignment)
{
    return hp_debug_alloc(debug, size, alignment, HP_HERE);
}

static void debug_free(void *debug, void *block, size_t size, size_t alignment)
{
    hp_debug_free_sized(debug, block, size, alignment, HP_HERE);
}

static void *debug_resize(void *debug, void *block, size_t old_size, size_t new_size,
                          size_t alignment)
{
    const struct hp_allocator layer = hp_debug_allocator(debug);
    return layer.resize(layer.context, block, old_size, new_size, alignment);
}

static size_t debug_usable_size(void *debug, void *block)
{
    return hp_debug_size(debug, block);
}

static void debug_trim(void *debug)
{
    hp_debug_trim(debug);
}

struct tally {
    size_t blocks, bytes;
    uint64_t serial;
    bool is_out_of_order;
};

static void count_block(void *context, const struct hp_debug_block *block)
{
    struct tally *tally = context;
    tally->blocks++;
    tally->bytes += block->size;
    tally->is_out_of_order |= block->serial <= tally->serial;
    tally->serial = block->serial;
}

static size_t count_members(const struct hp_block_table *set)
{
    size_t count = 0;
    for (size_t slot = 0; slot < set->capacity; slot++) {
        const struct hp_block_entry *window = &set->slots[slot];
        for (size_t word = 0; window->address && word < HP_BLOCK_ENTRY_WORDS; word++)
            count += (size_t)__builtin_popcountll(window->members[word]);
    }
    return count;
}

static const char *debug_check(void *heap)
{
    const struct hp_debug *debug = heap;
    hp_debug_check(debug);
    struct tally tally = {0};
    hp_debug_walk(debug, NULL, count_block, &tally);
    const struct hp_debug_snapshot now = hp_debug_take_snapshot(debug);
    if (tally.is_out_of_order)
        return "the live list is not in order of age";
    if (tally.blocks != now.live_blocks || tally.bytes != now.live_bytes)
        return "the live list disagrees with the totals";

    for (const struct hp_debug_header *at = debug->quarantine.oldest; at; at = at->newer)
        tally.blocks++;
    if (tally.blocks != count_members(&debug->known))
        return "the lists disagree with the table of blocks";
    if (debug->quarantined_bytes > debug->settings.quarantine_bytes &&
        debug->quarantine.oldest != debug->quarantine.newest)
        return "the quarantine is over its limit";
    return NULL;
}

static struct hp_defence debug_defence(enum hp_misuse_kind kind, size_t size, size_t alignment)
{
    (void)alignment;
    if (kind == HP_MISUSE_WRITE_AFTER_FREE && size > FILL_BYTES)
        return (struct hp_defence){0};
    return (struct hp_defence){1U << kind, HP_DEBUG_GUARD_SIZE};
}

const struct hp_target hp_target = {
    .name = "debug",
    .heap_size = sizeof(struct hp_debug),
    .variants = sizeof quarantine_sizes / sizeof *quarantine_sizes,
    .init = debug_init,
    .destroy = debug_destroy,
    .alloc = debug_alloc,
    .free = debug_free,
    .resize = debug_resize,
    .usable_size = debug_usable_size,
    .trim = debug_trim,
    .alignment = HP_DEBUG_ALIGNMENT,
    .max_alignment = (size_t)1 << 16,
    .resize_keeps_alignment = true,
    .free_takes_null = true,
    .grows = true,
    .returns_idle = true,
    .check = debug_check,
    .defence = debug_defence,
};
