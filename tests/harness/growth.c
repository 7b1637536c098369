/* Telling a leak from a cache, on made-up curves. */
#include "model/growth.h"

#include "tests.h"

#define MIB (UINT64_C(1) << 20)

/* Memory that grows by `rate` a round, in whole chunks, up to `level`. */
static enum hp_trend trend_of(uint64_t rate, uint64_t chunk, uint64_t level)
{
    struct hp_growth growth = {
        .floor = 384 * MIB,
        .patience = 4096,
        .budget = 1 << 24,
        .least_rounds = {4096},
        .decisive_gauges = 1,
    };
    enum hp_trend trend = HP_TREND_UNKNOWN;
    while (trend == HP_TREND_UNKNOWN) {
        const uint64_t rounds = hp_growth_next(&growth);
        const uint64_t bytes = HP_MIN(rate * rounds / chunk * chunk, level);
        trend = hp_growth_mark(&growth, (struct hp_mark){rounds, {100 * MIB + bytes}});
    }
    return trend;
}

static void steady_growth_past_the_floor_is_a_leak(void **state)
{
    (void)state;
    assert_int_equal(trend_of(48, 4096, UINT64_MAX), HP_TREND_LEAKING);
    assert_int_equal(trend_of(4096, 4 * MIB, UINT64_MAX), HP_TREND_LEAKING);
    assert_int_equal(trend_of(MIB, MIB, UINT64_MAX), HP_TREND_LEAKING);
}

static void a_cache_below_the_floor_is_not(void **state)
{
    (void)state;
    assert_int_equal(trend_of(0, 1, 0), HP_TREND_HARMLESS);
    assert_int_equal(trend_of(4096, 4096, 380 * MIB), HP_TREND_HARMLESS);
}

static void nor_is_a_large_cache_of_a_thousand_blocks(void **state)
{
    (void)state;
    assert_int_equal(trend_of(4 * MIB, MIB, 4000 * MIB), HP_TREND_HARMLESS);
}

static void growth_too_slow_to_reach_the_floor_is_given_up(void **state)
{
    (void)state;
    assert_int_equal(trend_of(8, 4096, UINT64_MAX), HP_TREND_HARMLESS);
}

HP_RUN_TESTS(cmocka_unit_test(steady_growth_past_the_floor_is_a_leak),
             cmocka_unit_test(a_cache_below_the_floor_is_not),
             cmocka_unit_test(nor_is_a_large_cache_of_a_thousand_blocks),
             cmocka_unit_test(growth_too_slow_to_reach_the_floor_is_given_up))
