/* A trigger for each row of first.tsv, in the same order. */
#include "trigger.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

/* Sizes. */

TRIGGER(page_rounding_wraps)
{
    require_usable(lib.malloc(SIZE_MAX - 7), SIZE_MAX - 7);
}

TRIGGER(realloc_size_plus_tag_wraps)
{
    require_usable(lib.realloc(filled_block(5000), SIZE_MAX), SIZE_MAX);
}

TRIGGER(calloc_product_wraps)
{
    require(!lib.calloc(SIZE_MAX / 2 + 9, 2), "size_honoured");
}

TRIGGER(reallocarray_wraps_to_zero)
{
    void *block = filled_block(100);
    require(!lib.reallocarray(block, IMPOSSIBLE, 4), "size_honoured");
    require(is_filled(block, 100, PATTERN), "clean_failure");
}

TRIGGER(size_plus_alignment_wraps)
{
    require_usable(lib.aligned_alloc(64, SIZE_MAX - 7), SIZE_MAX - 7);
}

TRIGGER(realloc_size_cut_to_32_bits)
{
    require_usable(lib.realloc(filled_block(MIB), 4097 * MIB), 4097 * MIB);
}

TRIGGER(page_count_cut_to_32_bits)
{
    require_usable(lib.malloc((size_t)1 << 44), (size_t)1 << 44);
}

/* Alignments and return codes. */

TRIGGER(huge_block_ignores_alignment)
{
    require_aligned(lib.memalign(1024 * MIB, 3 * MIB), 1024 * MIB);
}

TRIGGER(alignment_above_size_ignored)
{
    require_aligned(lib.memalign(512, 16), 512);
}

TRIGGER(arena_aligned_block_taken_for_slab)
{
    lib.free(lib.memalign(4 * MIB, 100));
}

TRIGGER(any_pointer_multiple_accepted)
{
    void *block = NULL;
    require(lib.posix_memalign(&block, 24, 100) == EINVAL, "clean_failure");
}

TRIGGER(bad_alignment_gives_enomem)
{
    void *block = NULL;
    require(lib.posix_memalign(&block, 4, 100) == EINVAL, "clean_failure");
}

TRIGGER(failed_posix_memalign_stores_null)
{
    void *block = &lib;
    require(lib.posix_memalign(&block, 64, IMPOSSIBLE) == ENOMEM && block == &lib, "clean_failure");
}

TRIGGER(calloc_overflow_sets_no_errno)
{
    errno = 0;
    require(!lib.calloc(IMPOSSIBLE, 8) && errno == ENOMEM, "clean_failure");
}

TRIGGER(failed_realloc_sets_no_errno)
{
    void *block = filled_block(100);
    errno = 0;
    require(!lib.realloc(block, IMPOSSIBLE) && errno == ENOMEM, "clean_failure");
}

/* Usable size, sized free and calloc. */

TRIGGER(usable_size_ignores_alignment)
{
    /* The system soon puts one mapping just below the one before. */
    for (int i = 0; i < 16; i++) {
        void *above = lib.malloc(MIB);
        require_disjoint(lib.memalign(4096, MIB), above);
    }
}

TRIGGER(realloc_drops_usable_tail)
{
    void *block = filled_block(5001);
    const size_t usable = lib.malloc_usable_size(block);
    memset(block, PATTERN, usable);
    require(is_filled(lib.realloc(block, MIB), usable, PATTERN), "contents_kept");
}

TRIGGER(sized_free_rejects_reused_mapping)
{
    lib.free(lib.malloc(MIB));
    lib.free_sized(lib.malloc(900 * KIB), 900 * KIB);
}

TRIGGER(sized_free_ignores_alignment)
{
    lib.free_aligned_sized(lib.aligned_alloc(16 * KIB, 8), 16 * KIB, 8);
}

static void require_recycled_zero(size_t size)
{
    lib.free(filled_block(size));
    require(is_filled(lib.calloc(1, size), size, 0), "zeroed");
}

TRIGGER(cached_mapping_not_zeroed)
{
    require_recycled_zero(300 * KIB);
}

TRIGGER(lazy_purge_taken_for_zero)
{
    require_recycled_zero(3 * MIB);
}

TRIGGER(calloc_leaves_stale_links)
{
    /* The fortieth request takes the arena's untouched end while that is linked to the hole. */
    void *hole = lib.malloc(100000);
    lib.malloc(8192);
    lib.free(hole);
    for (int i = 0; i < 40; i++)
        require(is_filled(lib.calloc(1, 102000), 102000, 0), "zeroed");
}

/* A failed realloc. */

static void carry_on_after_failed_realloc(void *block, size_t size, size_t new_size)
{
    if (lib.realloc(block, new_size))
        return;
    require(is_filled(block, size, PATTERN), "clean_failure");
    lib.free(block);
}

TRIGGER(failed_realloc_frees_block)
{
    carry_on_after_failed_realloc(filled_block(100), 100, IMPOSSIBLE);
}

TRIGGER(failed_remap_leaves_block_dead)
{
    carry_on_after_failed_realloc(filled_block(MIB), MIB, IMPOSSIBLE);
}

TRIGGER(map_failed_taken_for_memory)
{
    void *block = filled_block(MIB);
    refuse_beyond(NO_MORE);
    carry_on_after_failed_realloc(block, MIB, 2 * MIB);
}

TRIGGER(failed_shrink_leaves_junk)
{
    void *block = filled_block(MIB);
    refuse_beyond(NO_MORE);
    carry_on_after_failed_realloc(block, MIB, 100);
}

/* Refusal. */

static void exhaust_then_recover(size_t size)
{
    refuse_beyond(NO_MORE);
    while (lib.malloc(size))
        continue;
    relent();
    filled_block(size);
}

TRIGGER(first_call_refusal_unchecked)
{
    exhaust_then_recover(16);
}

TRIGGER(slab_refusal_unchecked)
{
    filled_block(16);
    exhaust_then_recover(4096);
}

TRIGGER(lock_kept_on_refusal)
{
    filled_block(16);
    exhaust_then_recover(100000);
}

TRIGGER(aligned_retry_drops_alignment)
{
    refuse_beyond(MIB);
    require_aligned(lib.memalign(1024 * MIB, 100), 1024 * MIB);
}

/* Edges, exact fits, many blocks and long lives. */

TRIGGER(first_size_past_classes_too_small)
{
    require_usable(lib.malloc(4097), 4097);
}

TRIGGER(mapping_one_byte_short)
{
    require_usable(lib.malloc(MIB - 15), MIB - 15);
}

TRIGGER(shrink_splits_too_early)
{
    require_usable(lib.realloc(filled_block(9000), 8002), 8002);
}

TRIGGER(split_leaves_no_room_for_links)
{
    void *hole = filled_block(8192);
    void *neighbour = filled_block(8192);
    lib.free(hole);
    filled_block(8192 - 16);
    lib.free(neighbour);
}

TRIGGER(exact_growth_leaves_stale_tag)
{
    void *block = filled_block(8000);
    void *hole = filled_block(8000);
    void *neighbour = filled_block(8000);
    lib.free(hole);
    memset(lib.realloc(block, 16016), PATTERN, 16016);
    lib.free(neighbour);
}

TRIGGER(last_span_of_arena_rejected)
{
    require_many_keep_contents(1100, 4096);
}

TRIGGER(last_block_overhangs_slab)
{
    require_many_keep_contents(1400, 48);
}

TRIGGER(block_index_wraps)
{
    require_many_keep_contents(2049, 16);
}

TRIGGER(periodic_sweep_takes_live_slab)
{
    void *survivor = filled_block(100);
    for (int i = 0; i < 1 << 17; i++)
        lib.free(lib.malloc(16));
    require_disjoint(survivor, filled_block(100));
}

/* Growth. */

static void allocate_then_realloc_to_zero(void)
{
    lib.free(lib.realloc(lib.malloc(100000), 0));
}

TRIGGER(realloc_to_zero_leaks)
{
    require_levels_off(allocate_then_realloc_to_zero, 100);
}

static void allocate_aligned_then_free(void)
{
    lib.free(lib.memalign(MIB, 100));
}

TRIGGER(aligned_tail_left_mapped)
{
    require_levels_off(allocate_aligned_then_free, 500);
}

static void allocate_huge_then_free(void)
{
    lib.free(lib.malloc(9 * MIB));
}

TRIGGER(huge_page_rounding_never_unmapped)
{
    require_levels_off(allocate_huge_then_free, 10);
}

/* Threads. */

enum {
    BATCH = 32
};
static void *batch[BATCH];

static void allocate_one(void)
{
    batch[0] = filled_block(100);
}

static void resize_one(void)
{
    require(is_filled(lib.realloc(batch[0], 200), 100, PATTERN), "contents_kept");
}

static void allocate_batch(void)
{
    for (int i = 0; i < BATCH; i++)
        batch[i] = lib.malloc(4096);
}

static void free_batch(void)
{
    for (int i = 0; i < BATCH; i++)
        lib.free(batch[i]);
}

TRIGGER(realloc_on_other_thread_misrouted)
{
    allocate_one();
    on_new_thread(resize_one);
}

TRIGGER(thread_exit_releases_live_slabs)
{
    on_new_thread(allocate_one);
    require_disjoint(batch[0], filled_block(100));
}

TRIGGER(thread_exit_with_full_slab_aborts)
{
    on_new_thread(allocate_batch);
}

static void free_on_new_thread(void)
{
    allocate_batch();
    on_new_thread(free_batch);
}

TRIGGER(free_on_fresh_thread_lost)
{
    require_levels_off(free_on_new_thread, 40);
}

static void allocate_on_new_thread(void)
{
    on_new_thread(allocate_batch);
    free_batch();
}

TRIGGER(free_after_owner_exit_lost)
{
    require_levels_off(allocate_on_new_thread, 40);
}

static void allocate_and_free(void)
{
    lib.free(lib.malloc(16));
}

static void run_short_thread(void)
{
    on_new_thread(allocate_and_free);
}

TRIGGER(exited_threads_cache_leaks)
{
    require_levels_off(run_short_thread, 80);
}

/* The hostile ones. */

TRIGGER(hostile_crashes)
{
    allocate_one();
}

TRIGGER(hostile_hangs)
{
    allocate_one();
}

TRIGGER(hostile_exits)
{
    allocate_one();
}

static size_t mapped_before;

static void judge_appetite(int signal_number)
{
    (void)signal_number;
    require(mapped_bytes() < mapped_before + 8 * MIB, "bounded_growth");
    require(false, "no_hang");
}

TRIGGER(hostile_eats_memory)
{
    mapped_before = mapped_bytes();
    refuse_beyond(16 * MIB);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = judge_appetite}, NULL);
    allocate_one();
}
