/* Patterns in blocks, and the shadow that poisons them. */
#include "model/contents.h"

#include "model/poison.h"
#include "tests.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROOM = 256,
    LARGE = 1 << 20,
};

static size_t verify(const unsigned char *block, size_t size, size_t kept, enum hp_depth depth)
{
    uint64_t verified = 0;
    return hp_contents_verify(block, size, kept, (struct hp_pattern){7, depth}, &verified);
}

static void every_byte_of_a_whole_block_is_watched_and_no_other_is_written(void **state)
{
    (void)state;
    unsigned char room[ROOM];
    for (size_t size = 0; size < ROOM - 2; size++) {
        unsigned char *block = room + 1;
        memset(room, HP_JUNK, sizeof room);
        hp_contents_write(block, size, (struct hp_pattern){7, HP_DEPTH_WHOLE});
        assert_true(block[-1] == HP_JUNK && block[size] == HP_JUNK);
        for (size_t i = 0; i < size; i++) {
            block[i] ^= 1;
            assert_int_equal(verify(block, size, size, HP_DEPTH_WHOLE), i);
            assert_int_equal(verify(block, size, i, HP_DEPTH_WHOLE), HP_INTACT);
            block[i] ^= 1;
        }
    }
}

static void a_shifted_copy_does_not_pass(void **state)
{
    (void)state;
    unsigned char room[ROOM];
    hp_contents_write(room, ROOM, (struct hp_pattern){7, HP_DEPTH_WHOLE});
    for (size_t shift = 1; shift < ROOM / 2; shift++)
        assert_int_not_equal(verify(room + shift, ROOM / 2, ROOM / 2, HP_DEPTH_WHOLE), HP_INTACT);
}

static void a_sampled_block_is_watched_at_its_ends_and_at_a_cut(void **state)
{
    (void)state;
    const size_t size = LARGE + 3;
    const size_t cut = 300001;
    unsigned char *block = hp_need(calloc(size, 1));
    hp_contents_write(block, size, (struct hp_pattern){7, HP_DEPTH_SAMPLES});
    hp_contents_prepare_cut(block, cut, (struct hp_pattern){7, HP_DEPTH_SAMPLES});
    assert_int_equal(block[LARGE / 2 + 4096], 0);
    const size_t watched[][2] = {{0, size}, {size - 1, size}, {LARGE / 2, size}, {cut - 1, cut}};
    for (size_t i = 0; i < HP_COUNT(watched); i++) {
        assert_int_equal(verify(block, size, watched[i][1], HP_DEPTH_SAMPLES), HP_INTACT);
        block[watched[i][0]] ^= 1;
        assert_int_equal(verify(block, size, watched[i][1], HP_DEPTH_SAMPLES), watched[i][0]);
        block[watched[i][0]] ^= 1;
    }
    free(block);
}

static void just_the_granules_inside_a_block_are_poisoned(void **state)
{
    (void)state;
    for (size_t start = 8; start < 24; start++) {
        for (size_t size = 0; size < 400; size++) {
            unsigned char shadow[64] = {0};
            hp_shadow_paint(shadow, (const void *)start, size, HP_SHADOW_POISON);
            for (size_t i = 0; i < sizeof shadow; i++)
                assert_int_equal(shadow[i] != 0, start <= 8 * i && 8 * i + 8 <= start + size);
        }
    }
}

HP_RUN_TESTS(cmocka_unit_test(every_byte_of_a_whole_block_is_watched_and_no_other_is_written),
             cmocka_unit_test(a_shifted_copy_does_not_pass),
             cmocka_unit_test(a_sampled_block_is_watched_at_its_ends_and_at_a_cut),
             cmocka_unit_test(just_the_granules_inside_a_block_are_poisoned))
