/* Tests the small-block heap in correct use. */
#define _DEFAULT_SOURCE
#include "heap_fixture.h"

#include "../../src/layers/heap_regions.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    PER_GROUP = 24, /* blocks of the largest small size: three to a page */
    PER_REGION = 32 * PER_GROUP,
};

__attribute__((no_sanitize_address)) static uint32_t word_at(const char *block, ptrdiff_t offset)
{
    return *(const uint32_t *)(block + offset);
}

static const struct hp_group *group_of(const struct hp_heap *heap, const void *block)
{
    return &hp_region_group_of(hp_heap_region_of(heap, block), block)->core;
}

static void fill(struct hp_heap *heap, void **blocks, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        assert_non_null(blocks[i] = hp_heap_alloc(heap, size));
}

static void assert_holds(const struct hp_heap *heap, size_t regions, size_t groups)
{
    assert_int_equal(hp_heap_get_stats(heap).regions, regions);
    assert_int_equal(hp_heap_get_stats(heap).groups, groups);
}

static void a_0x130_block_leaves_0xec0_of_a_fresh_page(void **state)
{
    char *block = hp_heap_alloc(*state, 0x124);
    assert_int_equal((uintptr_t)block % HP_PAGE_SIZE, 16);
    assert_int_equal(word_at(block, -8), 0xffffffff);
    assert_int_equal(word_at(block, -4), 0x131);
    assert_int_equal(word_at(block, 0x130 - 8), 0x131);
    assert_int_equal(word_at(block, 0x130 - 4), 0xec0);
    assert_int_equal(word_at(block, 0xff0 - 8), 0xec0);
    assert_int_equal(word_at(block, 0xff0 - 4), 0xffffffff);

    hp_heap_alloc(*state, 0);
    hp_heap_free(*state, block);
    assert_int_equal(word_at(block, -4), 0x130);
    assert_int_equal(word_at(block, 0x130 - 8), 0x130);
}

static void a_0x240_block_comes_from_list_63_and_goes_to_list_35(void **state)
{
    char *small = hp_heap_alloc(*state, 0x230 - 8);
    hp_heap_alloc(*state, 0);
    hp_heap_free(*state, small);
    const struct hp_group *group = group_of(*state, small);
    assert_int_equal(group->stocked, UINT64_C(1) << 63 | UINT64_C(1) << 34);

    char *block = hp_heap_alloc(*state, 0x240 - 8);
    assert_ptr_equal(block, small + 0x230 + 0x10);
    hp_heap_alloc(*state, 0x240 - 8);
    hp_heap_free(*state, block);
    assert_int_equal(group->stocked, UINT64_C(1) << 63 | UINT64_C(3) << 34);
    assert_int_equal(group->heads[35], hp_region_start_of(block + 0x240));
    assert_ptr_equal(hp_heap_alloc(*state, 0x240 - 8), block);
}

static void sizes_up_to_1016_are_small_and_cost_their_cookies(void **state)
{
    for (size_t size = 0; size <= 1016; size++) {
        char *block = hp_heap_alloc(*state, size);
        assert_true(hp_heap_owns(*state, block));
        assert_int_equal((uintptr_t)block % 16, 0);
        assert_int_equal(hp_heap_block_size(block), (size + 8 + 15) / 16 * 16);
        assert_int_equal(hp_heap_usable_size(*state, block), hp_heap_block_size(block) - 8);
    }
    char *large = hp_heap_alloc(*state, 1017);
    assert_false(hp_heap_owns(*state, large));
    assert_int_equal(hp_heap_usable_size(*state, large), 1017);
}

static void free_merges_with_both_neighbours(void **state)
{
    void *blocks[4];
    fill(*state, blocks, 4, 56);
    hp_heap_free(*state, blocks[0]);
    hp_heap_free(*state, blocks[2]);
    hp_heap_free(*state, blocks[1]);
    assert_int_equal(group_of(*state, blocks[0])->stocked, UINT64_C(1) << 63 | UINT64_C(1) << 11);
    assert_ptr_equal(hp_heap_alloc(*state, 3 * 64 - 8), blocks[0]);
}

static void one_empty_group_is_kept_until_a_second_empties(void **state)
{
    void *blocks[3 * PER_GROUP];
    fill(*state, blocks, 3 * PER_GROUP, 1016);
    assert_holds(*state, 1, 3);
    hp_heap_free_many(*state, blocks, PER_GROUP);
    assert_holds(*state, 1, 3);
    hp_heap_free_many(*state, blocks + PER_GROUP, PER_GROUP - 1);
    assert_holds(*state, 1, 3);
    hp_heap_free(*state, blocks[2 * PER_GROUP - 1]);
    assert_holds(*state, 1, 2);
    hp_heap_trim(*state);
    assert_holds(*state, 1, 1);
}

static void a_kept_group_that_is_in_use_again_stays(void **state)
{
    void *blocks[2 * PER_GROUP];
    fill(*state, blocks, 2 * PER_GROUP, 1016);
    hp_heap_free_many(*state, blocks, PER_GROUP);
    char *tenant = hp_heap_alloc(*state, 1016);
    memset(tenant, 7, 1016);
    hp_heap_free_many(*state, blocks + PER_GROUP, PER_GROUP);
    assert_holds(*state, 1, 2);
    assert_int_equal(tenant[1015], 7);
}

static void an_empty_region_is_released(void **state)
{
    void *blocks[2 * PER_REGION + 1];
    fill(*state, blocks, 2 * PER_REGION + 1, 1016);
    assert_holds(*state, 3, 65);
    hp_heap_free_many(*state, blocks, 2 * PER_REGION + 1);
    assert_holds(*state, 1, 1);
    assert_false(hp_heap_owns(*state, blocks[0]));
    hp_heap_trim(*state);
    assert_holds(*state, 0, 0);
}

static void count_discarded(void *context, void *start, size_t size)
{
    ((struct fixture *)context)->discarded += size;
    memset(start, 0x5a, size);
}

/* Leaves a group with two live blocks, in its third page, and the others discarded. */
static void hollow_out(struct fixture *f, void **blocks)
{
    hp_heap_set_discard(&f->heap, count_discarded);
    fill(&f->heap, blocks, PER_GROUP, 1016);
    hp_heap_free_many(&f->heap, blocks, 6);
    hp_heap_free_many(&f->heap, blocks + 8, PER_GROUP - 8);
    f->discarded = 0;
    assert_true(hp_heap_trim(&f->heap));
    assert_false(hp_heap_trim(&f->heap));
    assert_int_equal(f->discarded, 7 * HP_PAGE_SIZE);
}

static void discarded_pages_serve_again_with_no_request_to_refuse(void **state)
{
    struct fixture *f = *state;
    void *blocks[PER_GROUP];
    hollow_out(f, blocks);
    const size_t requests = f->requests;
    fill(&f->heap, blocks, PER_GROUP - 2, 1016);
    assert_int_equal(f->requests, requests);
}

static void a_block_among_discarded_pages_takes_every_call(void **state)
{
    struct fixture *f = *state;
    void *blocks[PER_GROUP];
    for (int first_call = 0; first_call < 3; first_call++) {
        hollow_out(f, blocks);
        assert_int_equal(hp_heap_usable_size(&f->heap, blocks[6]), 1016);
        if (first_call == 0)
            assert_ptr_equal(hp_heap_resize(&f->heap, blocks[6], 8), blocks[6]);
        if (first_call == 1) {
            hp_heap_free(&f->heap, blocks[6]);
            blocks[6] = NULL;
        }
        hp_heap_free_many(&f->heap, blocks + 6, 2);
        assert_true(hp_heap_trim(&f->heap));
        assert_holds(&f->heap, 0, 0);
    }
}

static void pages_of_the_callers_own_are_discarded_only_once_it_says_how(void **state)
{
    struct fixture *f = *state;
    hp_heap_alloc(&f->heap, 1);
    assert_false(hp_heap_trim(&f->heap));
    hp_heap_set_discard(&f->heap, count_discarded);
    hp_heap_destroy(&f->heap);
    hp_heap_alloc(&f->heap, 1);
    assert_true(hp_heap_trim(&f->heap));
}

static void a_survivor_keeps_one_of_the_systems_pages(void **state)
{
    (void)state;
    if ((size_t)getpagesize() != HP_PAGE_SIZE)
        skip();
    for (int is_cached = 0; is_cached < 2; is_cached++) {
        struct hp_heap heap;
        hp_heap_init(&heap, is_cached ? NULL : &hp_os_pages, NULL, NULL);
        void *block = hp_heap_alloc(&heap, 1);
        hp_heap_trim(&heap);
        unsigned char resident[HP_GROUP_PAGES];
        assert_int_equal(mincore(hp_region_pages_of(block), HP_HEAP_GROUP_SIZE, resident), 0);
        for (size_t page = 0; page < HP_GROUP_PAGES; page++)
            assert_int_equal(resident[page] & 1, page == 0);
        hp_heap_destroy(&heap);
    }
}

static void a_hole_in_any_region_is_used_before_a_new_group(void **state)
{
    void *blocks[3 * PER_REGION];
    fill(*state, blocks, 3 * PER_REGION, 1016);
    for (size_t i = 0; i < 3 * PER_REGION; i += 99) {
        hp_heap_free(*state, blocks[i]);
        assert_ptr_equal(hp_heap_alloc(*state, 1016), blocks[i]);
    }
    assert_holds(*state, 3, 96);
}

static void a_heap_owns_its_regions_and_nothing_else(void **state)
{
    assert_false(hp_heap_owns(*state, NULL));
    const uintptr_t base = (uintptr_t)hp_heap_alloc(*state, 1) & ~(HP_HEAP_REGION_SIZE - 1);
    assert_true(hp_heap_owns(*state, (void *)base));
    assert_true(hp_heap_owns(*state, (void *)(base + HP_HEAP_REGION_SIZE - 1)));
    assert_false(hp_heap_owns(*state, (void *)(base - 1)));
    for (uintptr_t bit = HP_HEAP_REGION_SIZE; bit != 0; bit <<= 1)
        assert_false(hp_heap_owns(*state, (void *)(base ^ bit)));
}

static void aligned_blocks_keep_no_padding(void **state)
{
    for (size_t alignment = 1; alignment <= 8192; alignment *= 2) {
        for (size_t size = 0; size < 1100; size += 73) {
            char *block = hp_heap_alloc_aligned(*state, size, alignment);
            assert_non_null(block);
            assert_int_equal((uintptr_t)block % alignment, 0);
            assert_int_equal(hp_heap_owns(*state, block),
                             size + (alignment > 16 ? alignment - 16 : 0) <= 1016);
            assert_in_range(hp_heap_usable_size(*state, block), size, size + 15);
        }
    }
}

static void impossible_requests_fail(void **state)
{
    char *block = hp_heap_alloc(*state, 8);
    for (size_t less = 0; less < 64; less++) {
        assert_null(hp_heap_alloc(*state, SIZE_MAX - less));
        assert_null(hp_heap_alloc_aligned(*state, SIZE_MAX - less, 64));
        assert_null(hp_heap_resize(*state, block, SIZE_MAX - less));
    }
    assert_null(hp_heap_alloc_aligned(*state, 8, 0));
    assert_null(hp_heap_alloc_aligned(*state, 8, 48));
    assert_null(hp_heap_resize_aligned(*state, block, 8, 48));
    assert_int_equal(hp_heap_usable_size(*state, block), 8);
}

static void resize_stays_in_place_where_the_block_above_allows(void **state)
{
    void *blocks[3];
    fill(*state, blocks, 3, 120);
    assert_ptr_equal(hp_heap_resize(*state, blocks[2], 1016), blocks[2]);
    hp_heap_free(*state, blocks[1]);
    assert_ptr_equal(hp_heap_resize(*state, blocks[0], 248), blocks[0]);
    assert_ptr_equal(hp_heap_resize(*state, blocks[0], 0), blocks[0]);
    assert_int_equal(hp_heap_usable_size(*state, blocks[0]), 8);
    assert_ptr_not_equal(hp_heap_resize(*state, blocks[0], 249), blocks[0]);
}

static void resize_keeps_contents_and_alignment_across_the_threshold(void **state)
{
    const struct hp_allocator heap = hp_heap_allocator(*state);
    const size_t sizes[] = {10, 500, 1016, 1017, 100000, 2000, 900, 10};
    char *block = heap.alloc(heap.context, sizes[0], 64);
    memcpy(block, "heapproof", 10);
    for (size_t i = 1; i < sizeof sizes / sizeof *sizes; i++) {
        hp_heap_alloc(*state, 1016);
        block = heap.resize(heap.context, block, sizes[i - 1], sizes[i], 64);
        assert_string_equal(block, "heapproof");
        assert_int_equal((uintptr_t)block % 64, 0);
    }
    assert_true(hp_heap_owns(*state, block));
    heap.free(heap.context, block, 10, 64);
    assert_int_equal(hp_heap_block_size(block), 0);
}

static void null_is_no_block(void **state)
{
    hp_heap_free(*state, NULL);
    assert_int_equal(hp_heap_usable_size(*state, NULL), 0);
    assert_int_equal(hp_heap_usable_size(*state, hp_heap_resize(*state, NULL, 24)), 24);
}

static void every_refused_reserve_and_commit_leaves_the_heap_working(void **state)
{
    struct fixture *f = *state;
    size_t failures = 1;
    for (f->refused = 1; failures != 0; f->refused++) {
        failures = 0;
        f->requests = 0;
        for (size_t i = 0; i <= PER_REGION + 1; i++)
            failures += hp_heap_alloc(&f->heap, 1016) == NULL;
        assert_int_equal(failures, f->requests >= f->refused);
        assert_holds(&f->heap, 2, 33);
        hp_heap_destroy(&f->heap);
        assert_int_equal(f->reserved, 0);
    }
    assert_true(f->refused > 33);
}

static void many_large_blocks_keep_their_sizes(void **state)
{
    enum {
        COUNT = 3001
    };
    static void *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = hp_heap_alloc(*state, 1017 + i);
    assert_int_equal(hp_heap_get_stats(*state).large_blocks, COUNT);
    for (size_t step = 0; step < COUNT; step++) {
        const size_t i = step * 1009 % COUNT;
        assert_int_equal(hp_heap_usable_size(*state, blocks[i]), 1017 + i);
        hp_heap_free(*state, blocks[i]);
        hp_heap_free(*state, hp_heap_alloc(*state, 5000));
    }
    assert_int_equal(hp_heap_get_stats(*state).large_bytes, 0);
}

static void batches_are_single_blocks_in_any_order(void **state)
{
    struct fixture *f = *state;
    void *blocks[203] = {NULL};
    assert_int_equal(hp_heap_alloc_many(&f->heap, 40, blocks, 200), 200);
    assert_int_equal(hp_heap_alloc_many(&f->heap, 2000, blocks + 201, 2), 2);
    const struct hp_group *group = group_of(&f->heap, blocks[0]);
    assert_int_equal(group->live, 200);
    for (size_t i = 0; i < 200; i++)
        assert_int_equal(hp_heap_block_size(blocks[i]), 48);
    for (size_t i = 0; i < 50; i++) {
        void *swapped = blocks[i];
        blocks[i] = blocks[120 - i];
        blocks[120 - i] = swapped;
    }
    hp_heap_free_many(&f->heap, blocks, 203);
    for (size_t i = 0; i < 200; i++)
        assert_int_equal(hp_heap_block_size(blocks[i]), 0);
    assert_int_equal(group->live, 0);
    assert_int_equal(group->stocked, UINT64_C(1) << 63);

    f->refused = f->requests + 1;
    assert_int_equal(hp_heap_alloc_many(&f->heap, 1016, blocks, 200), PER_GROUP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(a_0x130_block_leaves_0xec0_of_a_fresh_page),
        HEAP_TEST(a_0x240_block_comes_from_list_63_and_goes_to_list_35),
        HEAP_TEST(sizes_up_to_1016_are_small_and_cost_their_cookies),
        HEAP_TEST(free_merges_with_both_neighbours),
        HEAP_TEST(one_empty_group_is_kept_until_a_second_empties),
        HEAP_TEST(a_kept_group_that_is_in_use_again_stays),
        HEAP_TEST(an_empty_region_is_released),
        HEAP_TEST(discarded_pages_serve_again_with_no_request_to_refuse),
        HEAP_TEST(a_block_among_discarded_pages_takes_every_call),
        HEAP_TEST(pages_of_the_callers_own_are_discarded_only_once_it_says_how),
        cmocka_unit_test(a_survivor_keeps_one_of_the_systems_pages),
        HEAP_TEST(a_hole_in_any_region_is_used_before_a_new_group),
        HEAP_TEST(a_heap_owns_its_regions_and_nothing_else),
        HEAP_TEST(aligned_blocks_keep_no_padding),
        HEAP_TEST(impossible_requests_fail),
        HEAP_TEST(resize_stays_in_place_where_the_block_above_allows),
        HEAP_TEST(resize_keeps_contents_and_alignment_across_the_threshold),
        HEAP_TEST(null_is_no_block),
        HEAP_TEST(every_refused_reserve_and_commit_leaves_the_heap_working),
        HEAP_TEST(many_large_blocks_keep_their_sizes),
        HEAP_TEST(batches_are_single_blocks_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
