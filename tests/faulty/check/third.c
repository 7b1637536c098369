/* A trigger for each row of third.tsv, in the same order. */
#include "trigger.h"

#include <err.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#define PAGE (4 * KIB)
#define GIB (1024 * MIB)
#define MIDDLE ((size_t)5000) /* 8 bytes short of its usable size */

static char *blocks[(1 << 16) + 1];
static char *handed; /* from one thread to another */

static void fill_blocks(size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        blocks[i] = filled_block(size);
}

static void free_blocks(size_t count)
{
    for (size_t i = 0; i < count; i++)
        lib.free(blocks[i]);
}

/* Sizes. */

TRIGGER(halves_of_address_space_wrap)
{
    require(!lib.memalign((size_t)1 << 63, PTRDIFF_MAX), "size_honoured");
}

TRIGGER(calloc_factors_cut_to_32_bits)
{
    require_usable(lib.calloc(4 * GIB + 100, 1), 4 * GIB + 100);
}

static void use_4_gib(void)
{
    lib.free(lib.malloc(4 * GIB));
}

TRIGGER(freed_length_cut_to_32_bits)
{
    require_levels_off(use_4_gib, 2);
}

/* Large alignments. */

TRIGGER(aligned_growth_counts_padding)
{
    require_usable(lib.realloc(lib.memalign(MIB, MIB), MIB + 100), MIB + 100);
}

TRIGGER(mapped_block_taken_for_large)
{
    for (int i = 0; i < 8; i++)
        lib.realloc(lib.memalign(16 * MIB, 100), 200 * KIB);
}

static void free_aligned_with_size(void)
{
    lib.free_aligned_sized(lib.aligned_alloc(MIB, 9 * MIB - 100), MIB, 9 * MIB - 100);
}

TRIGGER(sized_free_leaks_aligned_page)
{
    require_levels_off(free_aligned_with_size, 400);
}

/* The usable size, and calloc. */

TRIGGER(growth_in_place_wipes_usable_tail)
{
    void *block = lib.malloc(MIDDLE);
    const size_t usable = lib.malloc_usable_size(block);
    memset(block, PATTERN, usable);
    require(is_filled(lib.realloc(block, 2 * MIDDLE), usable, PATTERN), "contents_kept");
}

TRIGGER(aligned_header_survives_calloc)
{
    lib.free(lib.memalign(MIB, MIB));
    require_zeroed(MIB);
}

TRIGGER(trimmed_tail_taken_for_zero)
{
    lib.realloc(filled_block(4 * MIDDLE), MIDDLE);
    require_zeroed(MIDDLE);
}

/* Failure and refusal. */

TRIGGER(failed_realloc_records_new_size)
{
    void *block = filled_block(MIDDLE);
    require(!lib.realloc(block, IMPOSSIBLE), "size_honoured");
    lib.free_sized(block, MIDDLE);
}

TRIGGER(refused_growth_returns_old_block)
{
    void *block = filled_block(MIDDLE);
    refuse_beyond(NO_MORE);
    while (lib.malloc(MIDDLE))
        continue;
    require_usable(lib.realloc(block, 2 * MIDDLE), 2 * MIDDLE);
}

/* No limit on the address space grants an arena's padded mapping and then refuses one page. */
static void refuse_single_pages(void)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PAGE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOMEM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        err(2, "seccomp");
}

TRIGGER(unrecorded_arena_used)
{
    refuse_single_pages();
    lib.free(lib.malloc(MIDDLE));
}

/* Reserved pages are in the address space already, so it takes the limit on writable ones. */
TRIGGER(refused_commit_stays_on_record)
{
    filled_block(MIDDLE);
    struct rlimit usual = {0, 0};
    if (getrlimit(RLIMIT_DATA, &usual) != 0 ||
        setrlimit(RLIMIT_DATA, &(struct rlimit){PAGE, usual.rlim_max}) != 0)
        err(2, "RLIMIT_DATA");
    lib.malloc(4 * MIB);
    setrlimit(RLIMIT_DATA, &usual);
    filled_block(4 * MIB);
}

TRIGGER(refused_table_keeps_new_size)
{
    fill_blocks(256, 16);
    refuse_beyond(0);
    lib.malloc(16);
    relent();
    free_blocks(256);
}

/* Edges, bitmaps and counts. */

TRIGGER(chunk_forgets_its_header)
{
    filled_block(64 * KIB - 16);
}

TRIGGER(long_run_clears_whole_first_word)
{
    void *first = filled_block(2 * PAGE);
    lib.free(filled_block(65 * PAGE));
    require_disjoint(first, filled_block(2 * PAGE));
}

/* The live block lies in the first two pages of the second word, with free pages all round. */
TRIGGER(middle_words_get_first_mask)
{
    filled_block(2 * PAGE);
    void *hole = filled_block(62 * PAGE);
    void *live = filled_block(2 * PAGE);
    lib.free(hole);
    require_disjoint(live, lib.malloc(128 * PAGE));
}

/* Each block past the 3072nd has one chance in 128. */
TRIGGER(last_slots_lie_in_next_region)
{
    fill_blocks(6144, 256);
    free_blocks(6144);
}

TRIGGER(live_count_wraps_to_empty)
{
    fill_blocks((1 << 16) + 1, 16);
    lib.free(blocks[1]);
    require(is_filled(blocks[0], 16, PATTERN), "contents_kept");
}

/* Long lives. */

TRIGGER(address_cursor_wraps)
{
    const void *oldest = filled_block(100);
    for (size_t total = 0; total < 4 * GIB; total += MIB)
        lib.free(lib.malloc(MIB));
    require(is_filled(oldest, 100, PATTERN), "contents_kept");
}

TRIGGER(ring_head_rests_past_the_end)
{
    for (int i = 0; i < 1 << 18; i++)
        lib.free(lib.malloc(100));
}

/* Threads. */

static void shrink_handed(void)
{
    handed = lib.realloc(handed, MIDDLE);
}

TRIGGER(shrink_on_other_thread_aborts)
{
    handed = filled_block(2 * MIDDLE);
    on_new_thread(shrink_handed);
}

static void hand_mapping(void)
{
    handed = lib.malloc(9 * MIB);
}

static void free_handed(void)
{
    lib.free(handed);
}

TRIGGER(exit_after_freeing_orphan_aborts)
{
    on_new_thread(hand_mapping);
    on_new_thread(free_handed);
}

static void free_mapping_elsewhere(void)
{
    hand_mapping();
    on_new_thread(free_handed);
}

TRIGGER(mappings_freed_elsewhere_pile_up)
{
    require_levels_off(free_mapping_elsewhere, 4);
}

static void use_cache(void)
{
    lib.free(lib.malloc(16));
}

static void use_cache_and_free_blocks(void)
{
    use_cache();
    free_blocks(31);
}

static void free_blocks_elsewhere(void)
{
    fill_blocks(31, PAGE);
    on_new_thread(use_cache_and_free_blocks);
}

TRIGGER(unsent_frees_lost_at_exit)
{
    require_levels_off(free_blocks_elsewhere, 64);
}

static void hand_small_block(void)
{
    handed = filled_block(100);
}

TRIGGER(adopted_slabs_released_at_exit)
{
    on_new_thread(hand_small_block);
    on_new_thread(use_cache);
    for (int i = 0; i < 4; i++)
        require_disjoint(handed, lib.malloc(100));
    require(is_filled(handed, 100, PATTERN), "contents_kept");
}
