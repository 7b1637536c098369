/* Tests what the small-block heap tells AddressSanitizer, in a program that has it. */
#include "heap_fixture.h"

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include <stdlib.h>

static void assert_open_for(const char *block, size_t size)
{
    assert_true(__asan_address_is_poisoned(block - 1));
    assert_null(__asan_region_is_poisoned((void *)block, size));
    assert_true(__asan_address_is_poisoned(block + size));
}

static void assert_closed(const char *start, size_t size)
{
    for (size_t i = 0; i < size; i++)
        assert_true(__asan_address_is_poisoned(start + i));
}

static void only_the_bytes_that_were_asked_are_open(void **state)
{
    for (size_t size = 0; size <= 900; size++) {
        assert_open_for(hp_heap_alloc(*state, size), size);
        assert_open_for(hp_heap_alloc_aligned(*state, size, 128), size);
    }
}

static void asking_for_the_usable_size_opens_it(void **state)
{
    const char *block = hp_heap_alloc(*state, 9);
    assert_int_equal(hp_heap_usable_size(*state, block), 24);
    assert_open_for(block, 24);
}

static void resize_moves_the_edge(void **state)
{
    char *block = hp_heap_alloc(*state, 100);
    assert_open_for(hp_heap_resize(*state, block, 501), 501);
    assert_open_for(hp_heap_resize(*state, block, 3), 3);
    assert_closed(block + 3, 600);
    hp_heap_alloc(*state, 1);
    assert_open_for(hp_heap_resize(*state, block, 99), 99);
    assert_closed(block, 8);
}

static void freed_blocks_are_closed_also_once_their_group_has_gone(void **state)
{
    void *blocks[100];
    assert_int_equal(hp_heap_alloc_many(*state, 999, blocks, 100), 100);
    for (size_t i = 0; i < 100; i++)
        assert_open_for(blocks[i], 999);
    hp_heap_free(*state, blocks[1]);
    hp_heap_free_many(*state, blocks + 2, 98);
    for (size_t i = 1; i < 100; i++)
        assert_closed(blocks[i], 999);
    assert_int_equal(hp_heap_alloc_many(*state, 999, blocks, 100), 100);
}

static void released_addresses_are_open_for_their_next_user(void **state)
{
    void *block = hp_heap_alloc(*state, 1);
    hp_heap_destroy(*state);
    assert_null(__asan_region_is_poisoned(block, HP_HEAP_REGION_SIZE - HP_HEAP_GRANULE));
}

static void a_pointer_in_a_small_block_is_no_leak(void **state)
{
    static void **blocks[3000];
    for (size_t i = 0; i < 3000; i++) {
        blocks[i] = (void **)hp_heap_alloc(*state, 1000);
        *blocks[i] = malloc(1);
    }
    assert_int_equal(__lsan_do_recoverable_leak_check(), 0);
    for (size_t i = 0; i < 3000; i++)
        free(*blocks[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(only_the_bytes_that_were_asked_are_open),
        HEAP_TEST(asking_for_the_usable_size_opens_it),
        HEAP_TEST(resize_moves_the_edge),
        HEAP_TEST(freed_blocks_are_closed_also_once_their_group_has_gone),
        HEAP_TEST(released_addresses_are_open_for_their_next_user),
        HEAP_TEST(a_pointer_in_a_small_block_is_no_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
