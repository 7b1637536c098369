/* Tests that the small-block heap names its callers' mistakes. */
#include "heap_fixture.h"

enum {
    SIZE = 56 /* fills its block up to the back cookie */
};

static void assert_refused(struct fixture *f, void *const *blocks, size_t count)
{
    jmp_buf catcher;
    f->catcher = &catcher;
    if (setjmp(catcher) == 0) {
        if (count == 1)
            hp_heap_free(&f->heap, blocks[0]);
        else
            hp_heap_free_many(&f->heap, blocks, count);
        fail_msg("the free was accepted");
    }
    f->catcher = NULL;
}

static void assert_reported(struct fixture *f, void *freed, enum hp_misuse_kind kind, void *named)
{
    assert_refused(f, &freed, 1);
    assert_int_equal(f->misuse.kind, kind);
    assert_ptr_equal(f->misuse.block, named);
}

__attribute__((no_sanitize_address)) static void flip(char *byte, unsigned bits)
{
    *(unsigned char *)byte ^= (unsigned char)bits;
}

static void fill(struct fixture *f, char **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        blocks[i] = memset(hp_heap_alloc(&f->heap, SIZE), 0x5a, SIZE);
}

static void a_double_free_is_named_after_every_kind_of_merge(void **state)
{
    struct fixture *f = *state;
    for (unsigned merges = 0; merges < 4; merges++) {
        char *blocks[5];
        fill(f, blocks, 5);
        hp_heap_free(&f->heap, merges & 1 ? blocks[1] : NULL);
        hp_heap_free(&f->heap, merges & 2 ? blocks[3] : NULL);
        hp_heap_free(&f->heap, blocks[2]);
        assert_reported(f, blocks[2], HP_MISUSE_DOUBLE_FREE, blocks[2]);
        assert_memory_equal(f->message, "double free: ", 13);
        hp_heap_destroy(&f->heap);
    }
}

static void a_double_free_is_refused_after_the_memory_has_gone_back(void **state)
{
    struct fixture *f = *state;
    void *blocks[25];
    hp_heap_alloc_many(&f->heap, 1016, blocks, 25);
    hp_heap_free(&f->heap, blocks[24]);
    hp_heap_trim(&f->heap);
    assert_reported(f, blocks[24], HP_MISUSE_DOUBLE_FREE, blocks[24]);
    hp_heap_free_many(&f->heap, blocks, 24);
    hp_heap_trim(&f->heap);
    assert_reported(f, blocks[0], HP_MISUSE_FOREIGN_POINTER, blocks[0]);

    void *large = hp_heap_alloc(&f->heap, 5000);
    hp_heap_free(&f->heap, large);
    assert_reported(f, large, HP_MISUSE_FOREIGN_POINTER, large);
}

static void a_double_free_is_named_after_its_page_was_discarded(void **state)
{
    struct fixture *f = *state;
    void *blocks[4];
    hp_heap_set_discard(&f->heap, hp_os_pages.decommit);
    hp_heap_alloc_many(&f->heap, 1016, blocks, 4);
    hp_heap_free(&f->heap, blocks[3]);
    assert_true(hp_heap_trim(&f->heap));
    assert_reported(f, blocks[3], HP_MISUSE_DOUBLE_FREE, blocks[3]);
}

static void a_block_that_stands_twice_in_a_batch_is_a_double_free(void **state)
{
    struct fixture *f = *state;
    for (size_t again = 0; again < 3; again++) {
        char *blocks[4];
        fill(f, blocks, 4);
        void *const batch[] = {blocks[1], blocks[2], blocks[0], blocks[again]};
        assert_refused(f, batch, 4);
        assert_int_equal(f->misuse.kind, HP_MISUSE_DOUBLE_FREE);
        hp_heap_destroy(&f->heap);
    }
}

static void pointers_that_are_no_block_are_foreign(void **state)
{
    struct fixture *f = *state;
    char *block = NULL;
    fill(f, &block, 1);
    char *large = hp_heap_alloc(&f->heap, 5000);
    void *const foreign[] = {f, (void *)16, block + 1, block + 16, block - 16, large + 16};
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        assert_reported(f, foreign[i], HP_MISUSE_FOREIGN_POINTER, foreign[i]);
    hp_heap_free(&f->heap, block);
}

static void assert_every_change_is_named(struct fixture *f, char *const *blocks, size_t count)
{
    for (size_t i = 0; i < count * 8; i++) {
        char *block = blocks[i / 8];
        const bool before = i % 8 < 4;
        char *byte = (before ? block - 4 : block + SIZE) + i % 4;
        for (unsigned bits = 1; bits < 256; bits++) {
            flip(byte, bits);
            assert_reported(f, block, before ? HP_MISUSE_UNDERRUN : HP_MISUSE_OVERRUN, block);
            assert_ptr_equal(f->misuse.byte, byte);
            flip(byte, bits);
        }
    }
}

static void every_change_to_a_cookie_byte_is_named_with_that_byte(void **state)
{
    char *blocks[3];
    fill(*state, blocks, 3);
    assert_every_change_is_named(*state, blocks, 3);
}

static void the_cookies_of_earlier_blocks_do_not_mislead_a_report(void **state)
{
    struct fixture *f = *state;
    for (size_t earlier = 8; earlier < 200; earlier += 16) {
        void *gone[8];
        hp_heap_alloc_many(&f->heap, earlier, gone, 8);
        for (size_t i = 8; i-- > 0;)
            hp_heap_free(&f->heap, gone[i]);
        char *block = hp_heap_alloc(&f->heap, SIZE);
        assert_every_change_is_named(f, &block, 1);
        hp_heap_destroy(&f->heap);
    }
}

static void a_damaged_neighbour_is_named_and_not_merged(void **state)
{
    struct fixture *f = *state;
    char *blocks[3];
    fill(f, blocks, 3);
    for (unsigned bits = 1; bits < 256; bits += 2) {
        flip(blocks[0] + SIZE, bits);
        assert_reported(f, blocks[1], HP_MISUSE_OVERRUN, blocks[0]);
        flip(blocks[0] + SIZE, bits);
        flip(blocks[2] - 4, bits);
        assert_reported(f, blocks[1], HP_MISUSE_UNDERRUN, blocks[2]);
        flip(blocks[2] - 4, bits);
    }
}

static void a_damaged_fence_is_not_merged(void **state)
{
    struct fixture *f = *state;
    char *block = NULL;
    fill(f, &block, 1);
    flip(block - 8, 1);
    assert_reported(f, block, HP_MISUSE_UNDERRUN, block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HEAP_TEST(a_double_free_is_named_after_every_kind_of_merge),
        HEAP_TEST(a_double_free_is_refused_after_the_memory_has_gone_back),
        HEAP_TEST(a_double_free_is_named_after_its_page_was_discarded),
        HEAP_TEST(a_block_that_stands_twice_in_a_batch_is_a_double_free),
        HEAP_TEST(pointers_that_are_no_block_are_foreign),
        HEAP_TEST(every_change_to_a_cookie_byte_is_named_with_that_byte),
        HEAP_TEST(the_cookies_of_earlier_blocks_do_not_mislead_a_report),
        HEAP_TEST(a_damaged_neighbour_is_named_and_not_merged),
        HEAP_TEST(a_damaged_fence_is_not_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
