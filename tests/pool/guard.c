/* Tests that AddressSanitizer reports a program's misuse of pooled blocks, and nothing else. */
#include <heapproof/buffer.h>
#include <heapproof/pool.h>

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static size_t reports;

const char *__asan_default_options(void)
{
    return "halt_on_error=0:suppress_equal_pcs=0:symbolize=0";
}

static void count_report(const char *text)
{
    reports += strstr(text, "use-after-poison") != NULL;
}

static void a_write_after_free_and_an_overrun_are_reported(void **state)
{
    (void)state;
    __asan_set_error_report_callback(count_report);
    struct hp_pool pool;
    hp_pool_init(&pool, NULL);
    volatile char *first = hp_pool_alloc(&pool, 24);
    volatile char *second = hp_pool_alloc(&pool, 24);
    assert_true(__asan_address_is_poisoned(second + 400)); /* never handed out */
    first[23] = second[0] = 1;
    assert_int_equal(reports, 0);
    first[24] = 1;
    assert_int_equal(reports, 1);
    hp_pool_free(&pool, (void *)second, 24);
    second[8] = 1;
    assert_int_equal(reports, 2);
    hp_pool_destroy(&pool);
}

static void exactly_the_bytes_asked_for_are_open(void **state)
{
    (void)state;
    struct hp_pool pool;
    assert_true(hp_pool_init_with(&pool, &(struct hp_pool_options){.list_cap = 2}));
    for (size_t size = 0; size <= 300; size++) {
        char *blocks[30];
        const size_t alignment = (size_t)1 << size % 7;
        for (size_t i = 0; i < 30; i++)
            blocks[i] = hp_pool_alloc_aligned(&pool, size, alignment);
        for (size_t i = 0; i < 30; i++) {
            assert_null(__asan_region_is_poisoned(blocks[i], size));
            for (size_t past = 0; past < 16; past++)
                assert_true(__asan_address_is_poisoned(blocks[i] + size + past));
            char *moved = hp_pool_resize_aligned(&pool, blocks[i], size, size + 1, alignment);
            assert_null(__asan_region_is_poisoned(moved, size + 1));
            assert_true(__asan_address_is_poisoned(blocks[i]));
            hp_pool_free_aligned(&pool, moved, size + 1, alignment);
            assert_true(__asan_address_is_poisoned(moved + size));
        }
    }
    hp_pool_trim(&pool);
    assert_int_equal(hp_pool_stats(&pool).held, 0);
}

static void memory_goes_back_unpoisoned(void **state)
{
    (void)state;
    static _Alignas(16) char memory[16384];
    struct hp_buffer buffer;
    hp_buffer_init(&buffer, memory, sizeof memory);
    const struct hp_allocator upstream = hp_buffer_allocator(&buffer);
    struct hp_pool pool;
    hp_pool_init(&pool, &upstream);
    for (size_t size = 1; hp_pool_alloc(&pool, size) != NULL; size += 7)
        assert_non_null(__asan_region_is_poisoned(memory, sizeof memory));
    hp_pool_destroy(&pool);
    assert_null(__asan_region_is_poisoned(memory, sizeof memory));
}

static void a_pointer_in_a_pooled_block_is_no_leak(void **state)
{
    (void)state;
    struct hp_pool pool;
    hp_pool_init(&pool, NULL);
    static void **blocks[40000];
    for (size_t i = 0; i < 40000; i++) {
        blocks[i] = (void **)hp_pool_alloc(&pool, 64);
        *blocks[i] = malloc(1);
    }
    assert_int_equal(__lsan_do_recoverable_leak_check(), 0);
    for (size_t i = 0; i < 40000; i++)
        free(*blocks[i]);
    hp_pool_destroy(&pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_the_bytes_asked_for_are_open),
        cmocka_unit_test(memory_goes_back_unpoisoned),
        cmocka_unit_test(a_pointer_in_a_pooled_block_is_no_leak),
        cmocka_unit_test(a_write_after_free_and_an_overrun_are_reported),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    return failed != 0 || reports != 2;
}
