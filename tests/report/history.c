/* The history keeps what a picture needs, in bounded room. */
#include "model/history.h"
#include "base/die.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/mman.h>

#include <cmocka.h>

static int make_history(void **state)
{
    struct hp_history *history = hp_map(sizeof *history);
    history->wanted = true;
    *state = hp_history_start(history);
    return 0;
}

static int drop_history(void **state)
{
    return munmap(*state, sizeof(struct hp_history));
}

static void none_is_kept_unless_wanted(void **state)
{
    struct hp_history *history = *state;
    history->wanted = false;
    assert_null(hp_history_start(history));
}

static void every_early_step_has_a_milestone(void **state)
{
    struct hp_history *history = *state;
    for (uint32_t call = 0; call < 1000 * HP_EVERY_MILESTONE; call++)
        hp_history_tick(history, call / 1000);
    assert_int_equal(history->milestone_count, HP_EVERY_MILESTONE);
    for (uint32_t op = 0; op < HP_EVERY_MILESTONE; op++) {
        assert_int_equal(history->milestones[op].op, op);
        assert_int_equal(history->milestones[op].moment, 1 + 1000 * op);
    }
}

enum {
    ROUNDS = 1 << 20,
    ROUNDS_A_LONG_BLOCK = ROUNDS / 64,
};

/* Each round takes four moments, and its short block lives for one of them. */
static void a_long_loop_keeps_its_long_blocks_and_a_fair_sample_of_the_short(void **state)
{
    struct hp_history *history = *state;
    uint32_t long_block = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        hp_history_tick(history, 0);
        const uint32_t short_block = hp_history_begin(history, HP_USE_LIVE, 0, 1, 0);
        hp_history_tick(history, 1);
        hp_history_end(history, short_block);
        hp_history_tick(history, 2);
        hp_history_tick(history, 3);
        if (round % ROUNDS_A_LONG_BLOCK == 0) {
            hp_history_end(history, long_block);
            long_block = hp_history_begin(history, HP_USE_LIVE, 1, 1, 3);
        }
    }
    size_t kept[2] = {0};
    for (uint32_t number = 1; number < history->count; number++)
        kept[history->spells[number].start] += history->spells[number].use == HP_USE_LIVE;
    assert_false(history->cut);
    assert_in_range(history->count, 1, ROUNDS / 2);
    assert_int_equal(kept[1], ROUNDS / ROUNDS_A_LONG_BLOCK);
    assert_in_range(kept[0] * history->grain, ROUNDS / 100 * 98, ROUNDS / 100 * 102);
    assert_in_range(history->milestones[history->milestone_count - 1].moment, history->now / 10 * 9,
                    history->now);
}

static void too_many_live_blocks_cut_it_short(void **state)
{
    struct hp_history *history = *state;
    for (uint32_t block = 1; block < HP_MAX_SPELLS; block++)
        hp_history_begin(history, HP_USE_LIVE, block, 1, 0);
    assert_false(history->cut);
    assert_int_equal(hp_history_begin(history, HP_USE_LIVE, 0, 1, 0), 0);
    assert_true(history->cut);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, make_history, drop_history)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(none_is_kept_unless_wanted),
        TEST(every_early_step_has_a_milestone),
        TEST(a_long_loop_keeps_its_long_blocks_and_a_fair_sample_of_the_short),
        TEST(too_many_live_blocks_cut_it_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
