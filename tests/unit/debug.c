/* The debug heap: its patterns, reports, books, and conduct when the upstream refuses. */
#define _POSIX_C_SOURCE 200809L
#include <heapproof/debug.h>
#include <heapproof/os.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct rig {
    struct hp_debug debug;
    size_t held, limit; /* upstream bytes */
    unsigned resizes;
    void *victim; /* freed into the heap during the upstream's next resize */
    bool trims;   /* during each request to the upstream */
    bool expects_report;
    jmp_buf escape;
    struct hp_misuse misuse;
    char message[2048];
};

static struct rig rig;

static void *counted_alloc(void *context, size_t size, size_t alignment)
{
    if (rig.trims)
        hp_debug_trim(&rig.debug);
    if (size > rig.limit || rig.held > rig.limit - size)
        return NULL;
    rig.held += size;
    return hp_os_malloc.alloc(context, size, alignment);
}

static void *counted_resize(void *context, void *block, size_t old_size, size_t new_size,
                            size_t alignment)
{
    hp_debug_free(&rig.debug, rig.victim, NULL);
    rig.victim = NULL;
    if (rig.trims)
        hp_debug_trim(&rig.debug);
    if (new_size > rig.limit || rig.held - old_size > rig.limit - new_size)
        return NULL;
    rig.resizes++;
    rig.held += new_size - old_size;
    return hp_os_malloc.resize(context, block, old_size, new_size, alignment);
}

static void counted_free(void *context, void *block, size_t size, size_t alignment)
{
    rig.held -= size;
    hp_os_malloc.free(context, block, size, alignment);
}

static void catch_report(void *context, const struct hp_misuse *misuse)
{
    (void)context;
    if (!rig.expects_report)
        fail_msg("unexpected report: %s", misuse->message);
    rig.expects_report = false;
    rig.misuse = *misuse;
    (void)snprintf(rig.message, sizeof rig.message, "%s", misuse->message);
    longjmp(rig.escape, 1);
}

#define assert_reported(call, its_kind, its_block, its_byte)                    \
    do {                                                                        \
        rig.expects_report = true;                                              \
        if (setjmp(rig.escape) == 0) {                                          \
            call;                                                               \
            fail_msg("no report from %s", #call);                               \
        }                                                                       \
        expect_report((struct hp_misuse){its_kind, its_block, its_byte, NULL}); \
    } while (0)

static void expect_report(struct hp_misuse expected)
{
    assert_int_equal(rig.misuse.kind, expected.kind);
    assert_ptr_equal(rig.misuse.block, expected.block);
    assert_ptr_equal(rig.misuse.byte, expected.byte);
}

static void assert_says(const char *words)
{
    if (!strstr(rig.message, words))
        fail_msg("\"%s\" lacks \"%s\"", rig.message, words);
}

static int set_up(void **state)
{
    (void)state;
    rig = (struct rig){.limit = (size_t)1 << 30};
    const struct hp_allocator upstream = {NULL, counted_alloc, counted_resize, counted_free};
    const struct hp_debug_settings settings = {.misuse = {NULL, catch_report},
                                               .quarantine_bytes = 4096};
    hp_debug_init(&rig.debug, &upstream, &settings);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    hp_debug_destroy(&rig.debug);
    return rig.held != 0;
}

/* Not inlined, or gcc fears for its variable in a function that calls `setjmp`. */
__attribute__((noinline)) static unsigned char *take(size_t size)
{
    unsigned char *block = hp_debug_alloc(&rig.debug, size, 0, "maker.c:1");
    assert_non_null(block);
    return block;
}

static void drop(void *block)
{
    hp_debug_free(&rig.debug, block, "freer.c:2");
}

static void assert_filled(const unsigned char *bytes, size_t count, int value)
{
    for (size_t at = 0; at < count; at++)
        assert_int_equal(bytes[at], value);
}

static void new_freed_and_guard_bytes_have_their_own_patterns(void **state)
{
    (void)state;
    unsigned char *block = take(21);
    assert_filled(block - HP_DEBUG_GUARD_SIZE, HP_DEBUG_GUARD_SIZE, 0xfd);
    assert_filled(block, 21, 0xcd);
    assert_filled(block + 21, HP_DEBUG_GUARD_SIZE, 0xfd);
    drop(block);
    assert_filled(block, 21, 0xdd);
}

static void assert_guards_watched(size_t size)
{
    unsigned char *const block = take(size);
    for (volatile size_t step = 0; step < HP_DEBUG_GUARD_SIZE; step++) {
        block[size + step] ^= 1;
        assert_reported(drop(block), HP_MISUSE_OVERRUN, block, block + size + step);
        block[size + step] ^= 1;
        *(block - 1 - step) ^= 1;
        assert_reported(hp_debug_check(&rig.debug), HP_MISUSE_UNDERRUN, block, block - 1 - step);
        *(block - 1 - step) ^= 1;
    }
    drop(block);
}

static void every_guard_byte_is_watched(void **state)
{
    (void)state;
    for (size_t size = 0; size <= 33; size++)
        assert_guards_watched(size);
}

static void a_report_names_the_block_its_site_and_the_byte(void **state)
{
    (void)state;
    take(1);
    unsigned char *const block = take(10);
    block[10] = 0;
    assert_reported(drop(block), HP_MISUSE_OVERRUN, block, block + 10);
    assert_says("overrun: 0x00 in place of 0xfd at byte 10 of block #2 (10 bytes at ");
    assert_says(", allocated at maker.c:1");
    block[10] = HP_DEBUG_GUARD_BYTE;
}

static void damage_to_any_byte_of_the_header_is_an_underrun(void **state)
{
    (void)state;
    unsigned char *const block = take(8);
    const size_t header_size = 4 * sizeof(void *) + sizeof(size_t) + 3 * sizeof(uint64_t);
    for (volatile size_t back = 1; back <= header_size; back++) {
        *(block - HP_DEBUG_GUARD_SIZE - back) ^= 0x40;
        assert_reported(drop(block), HP_MISUSE_UNDERRUN, block, NULL);
        *(block - HP_DEBUG_GUARD_SIZE - back) ^= 0x40;
    }
}

static void a_long_overrun_is_laid_at_the_block_that_ran_over(void **state)
{
    (void)state;
    unsigned char *const one = take(32);
    unsigned char *const other = take(32);
    unsigned char *const low = (uintptr_t)one < (uintptr_t)other ? one : other;
    unsigned char *const high = low == one ? other : one;
    low[32] ^= 1;
    high[-40] ^= 1;
    assert_reported(drop(high), HP_MISUSE_OVERRUN, low, low + 32);
    low[32] ^= 1;
    high[-40] ^= 1;
}

static void a_write_after_free_shows_at_a_check_or_on_leaving_quarantine(void **state)
{
    (void)state;
    unsigned char *const block = take(45);
    drop(block);
    for (volatile size_t at = 0; at < 45; at++) {
        block[at] = 7;
        assert_reported(hp_debug_check(&rig.debug), HP_MISUSE_WRITE_AFTER_FREE, block, block + at);
        block[at] = HP_DEBUG_FREED_BYTE;
    }
    block[3] = 7;
    assert_reported(drop(take(5000)), HP_MISUSE_WRITE_AFTER_FREE, block, block + 3);
    assert_says("allocated at maker.c:1, freed at freer.c:2");
    block[3] = HP_DEBUG_FREED_BYTE;
}

static void assert_byte_is_watched(unsigned char *block, size_t at)
{
    block[at] ^= 1;
    assert_reported(hp_debug_check(&rig.debug), HP_MISUSE_WRITE_AFTER_FREE, block, block + at);
    block[at] ^= 1;
}

static void every_byte_of_a_freed_block_is_watched(void **state)
{
    (void)state;
    for (size_t size = 1; size <= 200; size++) {
        unsigned char *const block = take(size);
        drop(block);
        for (size_t at = 0; at < size; at++)
            assert_byte_is_watched(block, at);
        hp_debug_trim(&rig.debug);
    }
}

static void a_double_free_is_named_even_above_the_quarantine_size(void **state)
{
    (void)state;
    unsigned char *const block = take(100000);
    drop(block);
    assert_reported(drop(block), HP_MISUSE_DOUBLE_FREE, block, NULL);
    assert_reported(hp_debug_resize(&rig.debug, block, 1, 0, NULL), HP_MISUSE_DOUBLE_FREE, block,
                    NULL);
}

static void a_foreign_pointer_is_named_without_being_read(void **state)
{
    (void)state;
    void *const unmapped = hp_os_pages.reserve(NULL, HP_PAGE_SIZE, HP_PAGE_SIZE);
    hp_os_pages.release(NULL, unmapped, HP_PAGE_SIZE);
    assert_reported(drop(unmapped), HP_MISUSE_FOREIGN_POINTER, unmapped, NULL);
    unsigned char *const block = take(64);
    assert_reported(drop(block + 16), HP_MISUSE_FOREIGN_POINTER, block + 16, NULL);
    assert_says("is byte 16 of block #1");
    assert_reported(drop(block + 1), HP_MISUSE_FOREIGN_POINTER, block + 1, NULL);
    assert_says("is byte 1 of block #1");
}

static void a_sized_free_needs_the_right_size_and_alignment(void **state)
{
    (void)state;
    const struct hp_allocator layer = hp_debug_allocator(&rig.debug);
    void *const block = layer.alloc(layer.context, 24, 64);
    assert_reported(layer.free(layer.context, block, 23, 64), HP_MISUSE_WRONG_SIZE, block, NULL);
    assert_says("wrong size: 23 given for block #1 (24 bytes");
    assert_reported(layer.free(layer.context, block, 24, 32), HP_MISUSE_WRONG_SIZE, block, NULL);
    assert_reported(layer.resize(layer.context, block, 25, 9, 64), HP_MISUSE_WRONG_SIZE, block,
                    NULL);
    layer.free(layer.context, block, 24, 64);
}

static void impossible_requests_fail(void **state)
{
    (void)state;
    rig.limit = SIZE_MAX;
    unsigned char *large = take(100000);
    for (size_t short_by = 0; short_by < 200; short_by++) {
        assert_null(hp_debug_alloc(&rig.debug, SIZE_MAX - short_by, 0, NULL));
        assert_null(hp_debug_resize(&rig.debug, large, SIZE_MAX - short_by, 0, NULL));
    }
    assert_null(hp_debug_alloc(&rig.debug, SIZE_MAX / 2, SIZE_MAX / 2 + 1, NULL));
    assert_null(hp_debug_alloc(&rig.debug, 8, 24, NULL));
    assert_null(hp_debug_alloc(&rig.debug, 8, 3, NULL));
}

static void the_quarantine_is_bounded_and_yields_to_a_request(void **state)
{
    (void)state;
    for (int round = 0; round < 1000; round++)
        drop(take(100));
    assert_in_range(rig.held, 3000, 8000);
    rig.limit = rig.held;
    take(3000);
}

static void a_small_block_moves_and_a_large_one_is_resized_upstream(void **state)
{
    (void)state;
    unsigned char *const small = take(10);
    unsigned char *grown = hp_debug_resize(&rig.debug, small, 20000, 0, NULL);
    assert_reported(drop(small), HP_MISUSE_DOUBLE_FREE, small, NULL);
    assert_int_equal(rig.resizes, 0);
    memset(grown, 1, 20000);
    const unsigned char *larger = hp_debug_resize(&rig.debug, grown, 20001, 0, NULL);
    assert_int_equal(rig.resizes, 1);
    assert_filled(larger, 20000, 1);
    assert_filled(larger + 20000, 1, HP_DEBUG_NEW_BYTE);
}

static void note_serial(void *context, const struct hp_debug_block *block)
{
    uint64_t *digits = context;
    *digits = *digits * 10 + block->serial;
}

static uint64_t serials_since(const struct hp_debug_snapshot *since)
{
    uint64_t digits = 0;
    hp_debug_walk(&rig.debug, since, note_serial, &digits);
    return digits;
}

static void a_failed_resize_keeps_its_place_while_a_neighbour_is_freed(void **state)
{
    (void)state;
    take(1);
    unsigned char *large = take(20000);
    rig.victim = take(1);
    take(1);
    assert_null(hp_debug_resize(&rig.debug, large, rig.limit, 0, NULL));
    assert_int_equal(serials_since(NULL), 124);
    assert_int_equal(hp_debug_size(&rig.debug, large), 20000);
    assert_int_equal(hp_debug_take_snapshot(&rig.debug).live_bytes, 20002);
}

static void the_upstream_may_trim_while_it_serves_the_only_block(void **state)
{
    (void)state;
    rig.trims = true;
    void *const block = hp_debug_resize(&rig.debug, take(20000), 30000, 0, NULL);
    assert_int_equal(hp_debug_size(&rig.debug, block), 30000);
    drop(block);
}

static void snapshots_compare_and_bound_the_list_of_leaks(void **state)
{
    (void)state;
    take(1);
    unsigned char *early = take(100);
    const struct hp_debug_snapshot before = hp_debug_take_snapshot(&rig.debug);
    drop(take(20));
    hp_debug_alloc(&rig.debug, 30, 0, HP_HERE);
    drop(early);
    const struct hp_debug_snapshot after = hp_debug_take_snapshot(&rig.debug);
    const struct hp_debug_difference change = hp_debug_compare(&before, &after);
    assert_int_equal(change.allocations, 2);
    assert_int_equal(change.frees, 2);
    assert_int_equal(change.live_bytes, -70);
    assert_int_equal(after.peak_bytes, 131);
    assert_int_equal(serials_since(NULL), 14);
    assert_int_equal(serials_since(&after), 0);

    FILE *out = fmemopen(rig.message, sizeof rig.message, "w");
    assert_int_equal(hp_debug_list_leaks(&rig.debug, &before, out), 1);
    assert_int_equal(fclose(out), 0);
    assert_says("heapproof: leak: block #4 (30 bytes at ");
    assert_says("allocated at " __FILE__ ":");
}

static void correct_use_under_a_tight_limit_is_never_reported(void **state)
{
    (void)state;
    enum {
        SLOTS = 500
    };
    static struct {
        unsigned char *block;
        size_t size, alignment;
    } slots[SLOTS];
    unsigned seed = 1;
    rig.limit = 150000;
    for (int step = 0; step < 50000; step++) {
        const int slot = rand_r(&seed) % SLOTS;
        const size_t size = (size_t)rand_r(&seed) % (step % 50 ? 200 : 40000);
        unsigned char *block = slots[slot].block;
        assert_filled(block, slots[slot].size, slot & 0xff);
        if (block && step % 3) {
            hp_debug_free_sized(&rig.debug, block, slots[slot].size, slots[slot].alignment, NULL);
            slots[slot].block = NULL;
            slots[slot].size = 0;
            continue;
        }
        const size_t alignment = (size_t)1 << rand_r(&seed) % 9;
        block = block ? hp_debug_resize(&rig.debug, block, size, alignment, NULL)
                      : hp_debug_alloc(&rig.debug, size, alignment, NULL);
        if (!block)
            continue;
        assert_int_equal((uintptr_t)block % alignment, 0);
        slots[slot].alignment = alignment;
        assert_filled(block, size < slots[slot].size ? size : slots[slot].size, slot & 0xff);
        slots[slot].block = memset(block, slot & 0xff, size);
        slots[slot].size = size;
    }
    hp_debug_check(&rig.debug);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(new_freed_and_guard_bytes_have_their_own_patterns),
        TEST(every_guard_byte_is_watched),
        TEST(a_report_names_the_block_its_site_and_the_byte),
        TEST(damage_to_any_byte_of_the_header_is_an_underrun),
        TEST(a_long_overrun_is_laid_at_the_block_that_ran_over),
        TEST(a_write_after_free_shows_at_a_check_or_on_leaving_quarantine),
        TEST(every_byte_of_a_freed_block_is_watched),
        TEST(a_double_free_is_named_even_above_the_quarantine_size),
        TEST(a_foreign_pointer_is_named_without_being_read),
        TEST(a_sized_free_needs_the_right_size_and_alignment),
        TEST(impossible_requests_fail),
        TEST(the_quarantine_is_bounded_and_yields_to_a_request),
        TEST(a_small_block_moves_and_a_large_one_is_resized_upstream),
        TEST(a_failed_resize_keeps_its_place_while_a_neighbour_is_freed),
        TEST(the_upstream_may_trim_while_it_serves_the_only_block),
        TEST(snapshots_compare_and_bound_the_list_of_leaks),
        TEST(correct_use_under_a_tight_limit_is_never_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
