/* A trigger for each row of second.tsv, in the same order. */
#include "trigger.h"

#include <stdint.h>
#include <string.h>

enum {
    BATCH = 128,
    MIDDLE = 5024 /* with its tag, 48 more than a multiple of 64 */
};
static char *batch[BATCH];

static void fill_batch(size_t size)
{
    for (size_t i = 0; i < BATCH; i++)
        batch[i] = filled_block(size);
}

static void free_batch(void)
{
    for (size_t i = 0; i < BATCH; i++)
        lib.free(batch[i]);
}

/* Sizes. */

TRIGGER(recycled_mapping_serves_2_gib)
{
    lib.free(lib.malloc(MIB));
    require_usable(lib.malloc(2049 * MIB), 2049 * MIB);
}

TRIGGER(break_increment_goes_negative)
{
    void *first = filled_block(MIB);
    lib.malloc(4096 * MIB - 4 * KIB);
    require_disjoint(first, filled_block(100));
}

TRIGGER(break_passes_end_of_heap)
{
    for (int i = 0; i < 3; i++) {
        char *block = lib.malloc(30 * MIB);
        if (block)
            block[30 * MIB - 1] = 1;
    }
}

TRIGGER(empty_blocks_share_an_address)
{
    const void *first = lib.malloc(0);
    require(!first || lib.malloc(0) != first, "no_overlap");
}

TRIGGER(calloc_of_no_elements_aborts)
{
    lib.free(lib.calloc(0, 8));
}

/* Alignments. */

TRIGGER(empty_page_aligned_request_aborts)
{
    void *block = NULL;
    require(lib.posix_memalign(&block, 4 * KIB, 0) == 0, "clean_failure");
}

TRIGGER(alignment_gap_cut_to_32_bits)
{
    for (size_t alignment = (size_t)1 << 33; alignment <= (size_t)1 << 40; alignment *= 2)
        for (int i = 0; i < 4; i++)
            require_aligned(lib.memalign(alignment, 100), alignment);
}

TRIGGER(huge_alignment_not_registered)
{
    lib.free(lib.memalign(128 * MIB, 100));
}

TRIGGER(tiny_alignment_writes_before_block)
{
    const void *block = filled_block(16);
    lib.aligned_alloc(4, 16);
    require(is_filled(block, 16, PATTERN), "contents_kept");
}

TRIGGER(lead_too_short_for_a_span)
{
    for (size_t i = 0; i < BATCH; i++)
        batch[i] = memset(lib.memalign(64, MIDDLE), PATTERN, MIDDLE);
    free_batch();
    require_many_keep_contents(BATCH, MIDDLE);
}

TRIGGER(aligned_address_bumped_again)
{
    fill_batch(MIDDLE);
    size_t hole = 1;
    while ((uintptr_t)batch[hole] % 64 != 0)
        hole++;
    lib.free(batch[hole]);
    require_usable(lib.memalign(64, MIDDLE), MIDDLE);
}

/* The usable size, calloc and realloc. */

TRIGGER(usable_size_counts_unmapped_tail)
{
    void *first = lib.malloc(17 * MIB);
    require_disjoint(first, lib.malloc(17 * MIB));
}

TRIGGER(canary_inside_usable_size)
{
    char *block = lib.malloc(9 * MIB);
    block[lib.malloc_usable_size(block) - 1] = 1;
    lib.free(block);
}

TRIGGER(calloc_skips_largest_class)
{
    lib.free(filled_block(4000));
    require_zeroed(4000);
}

TRIGGER(realloc_reads_new_size)
{
    fill_batch(127 * KIB);
    for (size_t i = 0; i < BATCH; i++)
        require(is_filled(lib.realloc(batch[i], 256 * KIB), 127 * KIB, PATTERN), "contents_kept");
}

TRIGGER(moved_aligned_block_changes_offset)
{
    void *block = memset(lib.memalign(64, MIB), PATTERN, MIB);
    require(is_filled(lib.realloc(block, 256 * MIB), MIB, PATTERN), "contents_kept");
}

TRIGGER(growth_counts_neighbours_tag_twice)
{
    const size_t size = 2 * ((size_t)MIDDLE + 16);
    fill_batch(MIDDLE);
    lib.free(batch[1]);
    require_usable(lib.realloc(batch[0], size), size);
}

/* Refusal. */

TRIGGER(fallback_after_refusal_not_zeroed)
{
    lib.free(filled_block(100 * KIB));
    refuse_beyond(NO_MORE);
    require_zeroed(MIB);
}

TRIGGER(undone_mapping_still_returned)
{
    refuse_beyond(MIB + NO_MORE);
    char *block = lib.malloc(MIB);
    if (block)
        *block = 1;
}

TRIGGER(refused_bytes_stay_reserved)
{
    refuse_beyond(NO_MORE);
    for (int i = 0; i < 8; i++)
        lib.malloc(4 * MIB);
    relent();
    require(lib.malloc(MIB) != NULL, "clean_failure");
}

/* Lists, arenas and long lives. */

TRIGGER(best_fit_unlinks_wrong_chunk)
{
    fill_batch(100);
    lib.free(batch[0]);
    lib.free(batch[2]);
    void *first = lib.malloc(50);
    require_disjoint(first, lib.malloc(50));
}

TRIGGER(buddies_merge_past_top_order)
{
    void *first = lib.malloc(3 * MIB);
    lib.free(lib.malloc(3 * MIB));
    lib.free(first);
}

TRIGGER(odd_tail_of_arena_listed_twice)
{
    for (int i = 0; i < 4; i++)
        lib.malloc(4 * MIB);
    void *first = lib.malloc(64 * KIB);
    void *second = lib.malloc(64 * KIB);
    require(!second || second != first, "no_overlap");
}

TRIGGER(serial_number_wraps_to_free)
{
    for (int i = 0; i < 1 << 16; i++)
        lib.free(lib.malloc(MIDDLE));
}

static void shrink_slightly(void)
{
    lib.free(lib.realloc(lib.malloc(9 * MIB + 60 * KIB), 9 * MIB));
}

TRIGGER(slight_shrink_leaves_tail_mapped)
{
    require_levels_off(shrink_slightly, 50);
}

/* Threads. */

static void hand_batch_over(void)
{
    fill_batch(4000);
    on_new_thread(free_batch);
}

TRIGGER(remote_frees_wait_for_tiny_request)
{
    require_levels_off(hand_batch_over, 20);
}

static void use_largest_class(void)
{
    lib.free(lib.malloc(4000));
}

TRIGGER(thread_numbers_run_out)
{
    for (int i = 0; i < 257; i++)
        on_new_thread(use_largest_class);
}

TRIGGER(dead_threads_cache_remembered)
{
    on_new_thread(use_largest_class);
    use_largest_class();
}
