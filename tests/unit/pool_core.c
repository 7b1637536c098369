/* Tests the pool's core on its own: the textbook walk-through, and the bitmap against a model. */
#include "../../src/core/pool_bitmap.h"
#include "../../src/core/pool_reserve.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    BUDGET = 10000,
    FAILS = -1,
};

/* The classic shell, over an upstream that refuses once its total would pass BUDGET bytes. */
struct classic {
    _Alignas(16) struct hp_cell chunks[3][1024];
    struct hp_lists lists;
    size_t count;
    size_t held;  /* grains */
    size_t asked; /* bytes, by the last request */
};

static struct hp_cell *classic_alloc(struct classic *pool, size_t k)
{
    struct hp_lists *lists = &pool->lists;
    pool->asked = 0;
    while (!hp_lists_has(lists, k)) {
        assert_int_equal(hp_reserve_settle(lists, k).grains, 0);
        if (hp_reserve_refill(lists, k, HP_BATCH))
            break;
        const size_t grains = hp_reserve_want(k, pool->held);
        pool->asked = grains * HP_GRAIN;
        if ((pool->held + grains) * HP_GRAIN <= BUDGET) {
            hp_run_place(lists, HP_RESERVE, pool->chunks[pool->count++], grains);
            pool->held += grains;
        } else if (!hp_reserve_raid(lists, k)) {
            return NULL;
        }
    }
    return hp_lists_take(lists, k);
}

static void the_textbook_walk_through(void **state)
{
    (void)state;
    static const struct {
        size_t size;
        int chunk;
        size_t offset, asked, reserve;
    } steps[] = {
        {32, 0, 0, 1280, 640},   {64, 0, 640, 0, 0},       {96, 1, 0, 3920, 2000},
        {88, 1, 1920, 0, 240},   {88, 1, 2008, 0, 240},    {88, 1, 2096, 0, 240},
        {88, 1, 2184, 0, 240},   {8, 1, 3680, 0, 80},      {104, 2, 0, 4488, 2408},
        {112, 2, 2080, 0, 168},  {48, 2, 4320, 0, 24},     {72, 1, 3840, 3488, 8},
        {72, 1, 2272, 3488, 16}, {120, FAILS, 0, 5408, 0},
    };
    static struct classic pool;
    hp_lists_init(&pool.lists, 16384);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        const struct hp_cell *block = classic_alloc(&pool, hp_class_of(steps[i].size));
        if (steps[i].chunk == FAILS)
            assert_null(block);
        else
            assert_ptr_equal(block, (char *)pool.chunks[steps[i].chunk] + steps[i].offset);
        assert_int_equal(pool.asked, steps[i].asked);
        assert_int_equal(hp_run_grains(&pool.lists, HP_RESERVE) * HP_GRAIN, steps[i].reserve);
    }
    /* The last remnant, 16 bytes at offset 2344, is not 16-aligned, and so became two blocks. */
    assert_false(hp_lists_has(&pool.lists, 2));
    assert_ptr_equal(hp_lists_take(&pool.lists, 1), (char *)pool.chunks[1] + 2352);
    assert_ptr_equal(hp_lists_take(&pool.lists, 1), (char *)pool.chunks[1] + 2344);
}

static void sizes_round_up_to_their_class(void **state)
{
    (void)state;
    assert_int_equal(hp_class_of(0), 1);
    for (size_t size = 1; size <= HP_POOL_MAX_SMALL; size++)
        assert_in_range(hp_class_of(size) * HP_GRAIN, size, size + HP_GRAIN - 1);
}

static void a_full_list_takes_only_blocks_that_touch_the_run(void **state)
{
    (void)state;
    static _Alignas(16) struct hp_cell cells[32];
    struct hp_lists lists;
    hp_lists_init(&lists, 1);
    hp_run_place(&lists, 3, cells + 9, 3);
    assert_true(hp_lists_give(&lists, 3, cells + 24));
    assert_false(hp_lists_give(&lists, 3, cells));
    assert_true(hp_lists_give(&lists, 3, cells + 12));
    assert_true(hp_lists_give(&lists, 3, cells + 6));
    static const size_t order[] = {24, 6, 9, 12};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++)
        assert_ptr_equal(hp_lists_take(&lists, 3), cells + order[i]);
    assert_false(hp_lists_has(&lists, 3));
}

enum {
    GRAINS = 333
};

static size_t next_random(uint64_t *seed, size_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % below;
}

/* The first place at `from` or above where a block of class k fits, or GRAINS. */
static size_t first_fit(const bool *is_free, size_t from, size_t k)
{
    for (size_t start = from; start + k <= GRAINS; start++) {
        size_t length = 0;
        while (length < k && is_free[start + length])
            length++;
        if (length == k && (k % 2 == 1 || start % 2 == 0))
            return start;
    }
    return GRAINS;
}

static void the_bitmap_agrees_with_an_array_of_flags(void **state)
{
    (void)state;
    static struct hp_cell cells[GRAINS];
    uint64_t words[(GRAINS + 63) / 64];
    const struct hp_bitmap bitmap = {cells, GRAINS, words};
    bool is_free[GRAINS] = {false};
    uint64_t seed = 1;
    hp_bitmap_clear(&bitmap);
    for (int round = 0; round < 20000; round++) {
        const size_t start = next_random(&seed, GRAINS);
        const size_t most = 1 + next_random(&seed, round % 16 == 0 ? GRAINS : 8);
        size_t grains = 0;
        while (grains < most && start + grains < GRAINS && !is_free[start + grains])
            is_free[start + grains++] = true;
        if (grains != 0)
            hp_bitmap_put(&bitmap, cells + start, grains);

        const size_t from = next_random(&seed, GRAINS);
        const size_t k = 1 + next_random(&seed, HP_CLASSES);
        const size_t fit = first_fit(is_free, from, k);
        const struct hp_span run = hp_bitmap_take(&bitmap, from, k);
        assert_int_equal(run.grains == 0, fit == GRAINS);
        if (run.grains == 0)
            continue;
        const size_t first = (size_t)(run.start - cells);
        assert_in_range(fit, first, first + 1);
        assert_true(first + run.grains == GRAINS || !is_free[first + run.grains]);
        for (size_t i = first; i < first + run.grains; i++) {
            assert_true(is_free[i]);
            is_free[i] = false;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_textbook_walk_through),
        cmocka_unit_test(sizes_round_up_to_their_class),
        cmocka_unit_test(a_full_list_takes_only_blocks_that_touch_the_run),
        cmocka_unit_test(the_bitmap_agrees_with_an_array_of_flags),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
