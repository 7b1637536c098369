/* The ownership map against a plain list of ranges. */
#include "model/ownership.h"

#include "base/bits.h"
#include "tests.h"

enum {
    RANGES = 64,
    STEPS = 200000,
};

struct range {
    uint64_t start;
    uint64_t size;
};

/* Ends fall near the edges of words and of nodes on every level. */
static uint64_t near_an_edge(uint64_t *random)
{
    static const unsigned edges[] = {0, 3, 6, 13, 14, 26, 39, 52};
    const uint64_t unit = HP_BIT(edges[hp_below(random, HP_COUNT(edges))]);
    return unit * (1 + hp_below(random, 5)) + hp_below(random, 3) - 1;
}

static void it_agrees_with_a_list_of_ranges(void **state)
{
    (void)state;
    struct hp_ownership *ownership = hp_ownership_new();
    struct range held[RANGES] = {0};
    uint64_t random = 1;
    unsigned claims = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        struct range *slot = &held[hp_below(&random, RANGES)];
        hp_ownership_release(ownership, slot->start, slot->size);
        *slot = (struct range){0};
        const uint64_t base = near_an_edge(&random);
        const uint64_t start = base + near_an_edge(&random);
        const uint64_t size = near_an_edge(&random);
        bool taken = false;
        for (size_t i = 0; i < RANGES; i++)
            taken |= size && held[i].size && held[i].start < start + size &&
                     start < held[i].start + held[i].size;
        assert_int_equal(hp_ownership_touches(ownership, start, size), taken);
        if (!taken) {
            assert_true(hp_ownership_claim(ownership, start, size));
            *slot = (struct range){start, size};
            claims++;
        }
    }
    assert_in_range(claims, STEPS / 10, STEPS - STEPS / 10);
}

static void one_shared_byte_fails_a_claim_at_any_scale(void **state)
{
    (void)state;
    for (unsigned log = 1; log < 56; log += 6) {
        const uint64_t start = HP_BIT(log) + 5;
        const uint64_t size = 3 * HP_BIT(log);
        const struct range intruders[] = {
            {start - 4, 5}, {start + size - 1, 9}, {start + size / 2, 1}, {1, 8 * size}};
        for (size_t i = 0; i < HP_COUNT(intruders); i++) {
            struct hp_ownership *ownership = hp_ownership_new();
            assert_true(hp_ownership_claim(ownership, start, size));
            assert_false(hp_ownership_claim(ownership, intruders[i].start, intruders[i].size));
        }
    }
}

HP_RUN_TESTS(cmocka_unit_test(it_agrees_with_a_list_of_ranges),
             cmocka_unit_test(one_shared_byte_fails_a_claim_at_any_scale))
