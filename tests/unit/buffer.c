/* Tests the fixed-buffer upstream. */
#include <heapproof/buffer.h>

#include "../../src/layers/extents.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    SIZE = 1024
};

struct fixture {
    alignas(SIZE) char memory[SIZE];
    struct hp_buffer buffer;
    struct hp_allocator from;
};

static void start(struct fixture *f)
{
    hp_buffer_init(&f->buffer, f->memory, SIZE);
    f->from = hp_buffer_allocator(&f->buffer);
}

static char *take(struct fixture *f, size_t size, size_t alignment)
{
    return f->from.alloc(f->from.context, size, alignment);
}

static void give(struct fixture *f, void *block, size_t size)
{
    f->from.free(f->from.context, block, size, 1);
}

static char *resize(struct fixture *f, void *block, size_t old_size, size_t new_size)
{
    return f->from.resize(f->from.context, block, old_size, new_size, 1);
}

static void a_block_costs_its_size_in_grains(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    assert_ptr_equal(take(&f, 0, 1), f.memory);
    assert_ptr_equal(take(&f, 16, 1), f.memory + 16);
    assert_ptr_equal(take(&f, 17, 1), f.memory + 32);
    assert_ptr_equal(take(&f, SIZE - 64, 1), f.memory + 64);
    assert_int_equal(hp_buffer_largest(&f.buffer), 0);
    assert_null(take(&f, 0, 1));
}

static void only_whole_aligned_grains_are_used(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    hp_buffer_init(&f.buffer, f.memory + 1, 62);
    assert_int_equal(hp_buffer_largest(&f.buffer), 32);
    assert_ptr_equal(take(&f, 1, 1), f.memory + 16);
    for (size_t size = 0; size < 31; size++) {
        hp_buffer_init(&f.buffer, f.memory + 1, size);
        assert_null(take(&f, 0, 1));
    }
    hp_buffer_init(&f.buffer, NULL, 0);
    assert_null(take(&f, 0, 1));
}

static void impossible_requests_fail_and_change_nothing(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    char *block = take(&f, 16, 1);
    for (size_t huge = SIZE; huge != 0; huge *= 2) {
        assert_null(take(&f, huge + 16, 1));
        assert_null(take(&f, 16, huge));
        assert_null(resize(&f, block, 16, huge + 16));
    }
    assert_null(take(&f, SIZE_MAX, 64));
    assert_null(resize(&f, block, 16, SIZE_MAX));
    assert_int_equal(hp_buffer_largest(&f.buffer), SIZE - 16);
}

static void a_freed_block_merges_both_ways(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    char *low = take(&f, 256, 1);
    char *middle = take(&f, 256, 1);
    give(&f, low, 256);
    assert_int_equal(hp_buffer_largest(&f.buffer), 512);
    give(&f, middle, 256);
    assert_ptr_equal(take(&f, SIZE, 1), f.memory);
}

static void an_aligned_exact_fit_is_found_and_its_gap_is_kept(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    assert_ptr_equal(take(&f, 16, 1), f.memory);
    assert_ptr_equal(take(&f, 512, 512), f.memory + 512);
    assert_ptr_equal(take(&f, 496, 1), f.memory + 16);
}

static void resize_stays_then_slides_then_moves(void **state)
{
    (void)state;
    struct fixture f;
    start(&f);
    char *low = take(&f, 32, 1);
    char *block = take(&f, 100, 1);
    memcpy(block, "contents", sizeof "contents");
    assert_ptr_equal(resize(&f, block, 100, 20), block);
    assert_ptr_equal(resize(&f, block, 20, 64), block);
    assert_ptr_equal(take(&f, 16, 1), block + 64);

    give(&f, low, 32);
    assert_ptr_equal(resize(&f, block, 64, 96), low);
    assert_string_equal(low, "contents");

    char *moved = resize(&f, low, 96, 97);
    assert_ptr_equal(moved, f.memory + 112);
    assert_string_equal(moved, "contents");
    assert_ptr_equal(take(&f, 96, 1), low);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static unsigned depth(const struct hp_extent *grains, uint32_t at)
{
    if (at == HP_NO_EXTENT)
        return 0;
    const unsigned below = depth(grains, grains[at].below);
    const unsigned above = depth(grains, grains[at].above);
    return 1 + (below > above ? below : above);
}

static void evenly_spaced_holes_make_a_shallow_tree(void **state)
{
    (void)state;
    enum {
        HOLES = 1 << 14
    };
    for (size_t size = 16; size <= 256; size += 48) {
        char *memory = aligned_alloc(HP_BUFFER_GRAIN, size * 2 * HOLES);
        struct hp_buffer buffer;
        hp_buffer_init(&buffer, memory, size * 2 * HOLES);
        const struct hp_allocator from = hp_buffer_allocator(&buffer);
        for (size_t i = 0; i / 2 < HOLES; i++)
            assert_ptr_equal(from.alloc(from.context, size, 1), memory + i * size);
        for (size_t i = 0; i < HOLES; i++)
            from.free(from.context, memory + 2 * i * size, size, 1);
        assert_in_range(depth(buffer.grains, buffer.root), 15, 45);
        for (size_t i = 0; i < HOLES; i++)
            from.free(from.context, memory + (2 * i + 1) * size, size, 1);
        assert_int_equal(hp_buffer_largest(&buffer), size * 2 * HOLES);
        free(memory);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_costs_its_size_in_grains),
        cmocka_unit_test(only_whole_aligned_grains_are_used),
        cmocka_unit_test(impossible_requests_fail_and_change_nothing),
        cmocka_unit_test(a_freed_block_merges_both_ways),
        cmocka_unit_test(an_aligned_exact_fit_is_found_and_its_gap_is_kept),
        cmocka_unit_test(resize_stays_then_slides_then_moves),
        cmocka_unit_test(evenly_spaced_holes_make_a_shallow_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
