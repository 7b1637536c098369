/* Tests the typed array macros. */
#include <heapproof/array.h>
#include <heapproof/buffer.h>

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

struct point {
    int x, y, z;
};

struct line {
    alignas(64) char bytes[64];
};

static int start(void **state)
{
    static struct hp_pool pool;
    hp_pool_init(&pool, NULL);
    *state = &pool;
    return 0;
}

/* Every test frees all that it allocates, so a wrong size at a free shows here. */
static int finish(void **state)
{
    const size_t live = hp_pool_stats(*state).live;
    hp_pool_destroy(*state);
    return live == 0 ? 0 : -1;
}

static void an_array_costs_its_elements_and_nothing_else(void **state)
{
    struct point *first = HP_NEW_ARRAY(*state, struct point, 6);
    struct point *second = HP_NEW_ARRAY(*state, struct point, 6);
    assert_ptr_equal(second, first + 6);
    HP_FREE_ARRAY(*state, struct point, first, 6);
    HP_FREE_ARRAY(*state, struct point, second, 6);
    HP_FREE(*state, struct point, NULL);
}

static void arrays_of_every_length_are_aligned_for_their_type(void **state)
{
    for (size_t count = 0; count < 20; count++) {
        char *odd = HP_NEW(*state, char);
        long double *wide = HP_NEW_ARRAY(*state, long double, count);
        struct line *lines = HP_NEW_ARRAY(*state, struct line, count);
        assert_true(wide != NULL && (uintptr_t)wide % alignof(long double) == 0);
        assert_true(lines != NULL && (uintptr_t)lines % 64 == 0);
        lines = HP_RESIZE_ARRAY(*state, struct line, lines, count, 100 * count);
        assert_true(lines != NULL && (uintptr_t)lines % 64 == 0);
        HP_FREE_ARRAY(*state, struct line, lines, 100 * count);
        HP_FREE_ARRAY(*state, long double, wide, count);
        HP_FREE(*state, char, odd);
    }
}

static void a_count_that_wraps_to_a_small_size_fails(void **state)
{
    const size_t wraps = SIZE_MAX / sizeof(uint64_t) + 2;
    const uint64_t seven = 7;
    uint64_t *array = HP_COPY_ARRAY(*state, uint64_t, &seven, 1);
    assert_null(HP_NEW_ARRAY(*state, uint64_t, wraps));
    assert_null(HP_COPY_ARRAY(*state, uint64_t, array, wraps));
    assert_null(HP_FILL_ARRAY(*state, uint64_t, array, wraps));
    assert_null(HP_RESIZE_ARRAY(*state, uint64_t, array, 1, wraps));
    assert_int_equal(*array, 7);
    HP_FREE(*state, uint64_t, array);
}

static void fill_copy_and_resize_carry_the_elements(void **state)
{
    const struct point point = {1, 2, 3};
    struct point *filled = HP_FILL_ARRAY(*state, struct point, &point, 5);
    filled[4].z = 4;
    struct point *copy = HP_COPY_ARRAY(*state, struct point, filled, 5);
    copy = HP_RESIZE_ARRAY(*state, struct point, copy, 5, 500);
    for (size_t i = 0; i < 4; i++)
        assert_memory_equal(&copy[i], &point, sizeof point);
    assert_int_equal(copy[4].z, 4);
    HP_FREE_ARRAY(*state, struct point, copy, 500);
    HP_FREE_ARRAY(*state, struct point, filled, 5);
}

static void each_argument_is_evaluated_once(void **state)
{
    size_t count = 1;
    int *arrays[2] = {NULL, NULL};
    int **next = arrays;
    arrays[1] = HP_RESIZE_ARRAY(*state, int, *next++, 0, count++);
    assert_non_null(arrays[1]);
    HP_FREE_ARRAY(*state, int, *next++, --count);
    assert_ptr_equal(next, arrays + 2);
    assert_int_equal(count, 1);
}

static void the_type_may_be_an_array_or_a_pointer_to_a_function(void **state)
{
    int(*rows)[4] = HP_NEW_ARRAY(*state, int[4], 3);
    int (**steps)(void **) = HP_NEW(*state, int (*)(void **));
    assert_int_equal(hp_pool_stats(*state).live, 3 * sizeof(int[4]) + 8);
    HP_FREE_ARRAY(*state, int[4], rows, 3);
    HP_FREE(*state, int (*)(void **), steps);
}

static void nothing_is_written_when_memory_is_out(void **state)
{
    (void)state;
    struct hp_buffer empty;
    hp_buffer_init(&empty, NULL, 0);
    const struct hp_allocator upstream = hp_buffer_allocator(&empty);
    struct hp_pool pool;
    hp_pool_init(&pool, &upstream);
    const int value = 1;
    assert_null(HP_COPY_ARRAY(&pool, int, &value, 1));
    assert_null(HP_FILL_ARRAY(&pool, int, &value, 3));
    hp_pool_destroy(&pool);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_array_costs_its_elements_and_nothing_else),
        TEST(arrays_of_every_length_are_aligned_for_their_type),
        TEST(a_count_that_wraps_to_a_small_size_fails),
        TEST(fill_copy_and_resize_carry_the_elements),
        TEST(each_argument_is_evaluated_once),
        TEST(the_type_may_be_an_array_or_a_pointer_to_a_function),
        cmocka_unit_test(nothing_is_written_when_memory_is_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
