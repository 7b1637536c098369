/* The history keeps what a picture needs, in bounded room. */
#include "model/history.h"
#include "base/bits.h"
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
    SLOTS = 100,
    CALLS = 3000000,
};

/* Each call replaces one of so many blocks, so exactly that many are live at every sample. */
static void a_long_run_is_exact_at_each_sample(void **state)
{
    struct hp_history *history = *state;
    uint32_t spells[SLOTS];
    uint64_t random = 1;
    hp_history_tick(history, 0);
    for (size_t slot = 0; slot < SLOTS; slot++)
        spells[slot] = hp_history_begin(history, HP_USE_LIVE, slot, 1, 0);
    for (uint32_t call = 1; call < CALLS; call++) {
        const size_t slot = hp_below(&random, SLOTS);
        hp_history_tick(history, call);
        hp_history_end(history, spells[slot]);
        spells[slot] = hp_history_begin(history, HP_USE_LIVE, slot, 1, call);
    }
    assert_false(history->cut);
    assert_in_range(history->count, SLOTS, CALLS / 4);
    assert_in_range(history->grain, 2, CALLS / 256);
    assert_in_range(history->milestones[history->milestone_count - 1].moment, CALLS / 10 * 9,
                    CALLS);
    for (uint64_t sample = history->grain; sample <= CALLS; sample = 3 * sample + history->grain) {
        size_t live = 0;
        for (const struct hp_spell *spell = history->spells;
             spell < history->spells + history->count; spell++)
            live += spell->use == HP_USE_LIVE && spell->from <= sample && sample < spell->until;
        assert_int_equal(live, SLOTS);
    }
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
        TEST(a_long_run_is_exact_at_each_sample),
        TEST(too_many_live_blocks_cut_it_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
