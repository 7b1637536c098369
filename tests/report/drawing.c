/* Escaping, the scales and the shading. */
#include "base/bits.h"
#include "base/file.h"
#include "report/markup.h"
#include "report/scales.h"
#include "report/shading.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define WIDTH 654.0
#define UNKNOWN "\xef\xbf\xbd"

static void assert_marked_up(const char *text, size_t limit, const char *expected)
{
    struct hp_bytes got = {0};
    FILE *out = open_memstream(&got.data, &got.size);
    hp_markup_some(out, text, limit);
    fclose(out);
    assert_string_equal(got.data, expected);
    free(got.data);
}

static void any_bytes_stay_text(void **state)
{
    (void)state;
    assert_marked_up("<a b='c'>&\"", SIZE_MAX, "&#60;a b=&#39;c&#39;&#62;&#38;&#34;");
    assert_marked_up("größe\n\xf0\x9f\x98\x80", SIZE_MAX, "größe\n\xf0\x9f\x98\x80");
    assert_marked_up("\x1b|\xff|\xc3<", SIZE_MAX, UNKNOWN "|" UNKNOWN "|" UNKNOWN "&#60;");
    assert_marked_up("\xef\xbf\xbf|\xed\xa0\x80", SIZE_MAX, UNKNOWN "|" UNKNOWN UNKNOWN UNKNOWN);
    assert_marked_up("größe", 3, "grö");
}

static void figures_are_readable(void **state)
{
    (void)state;
    assert_string_equal(hp_figure_exact(0).text, "0");
    assert_string_equal(hp_figure_exact(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(hp_figure_short(1234567).text, "1.23 M");
    assert_string_equal(hp_figure_bytes(1023).text, "1023 B");
    assert_string_equal(hp_figure_bytes(UINT64_MAX).text, "16 EiB");
}

static double width_of(const struct hp_address_scale *scale, const struct hp_spell *spell)
{
    return hp_address_place(scale, hp_spell_end(spell)) - hp_address_place(scale, spell->start);
}

static void a_small_block_is_seen_beside_a_gigabyte(void **state)
{
    (void)state;
    const struct hp_spell spells[] = {
        {.start = 0x1000, .size = 16, .use = HP_USE_LIVE},
        {.start = 0x1010, .size = HP_BIT(30), .use = HP_USE_LIVE},
        {.start = HP_BIT(46), .size = 16, .use = HP_USE_LIVE},
    };
    struct hp_address_scale scale = hp_address_scale_make(spells, 3, WIDTH);
    assert_int_equal(scale.band_count, 2);
    for (size_t i = 0; i < 3; i++)
        assert_true(width_of(&scale, &spells[i]) >= 4);
    assert_true(width_of(&scale, &spells[1]) > width_of(&scale, &spells[0]));
    hp_address_scale_clear(&scale);
}

static void addresses_keep_their_order_within_the_width(void **state)
{
    (void)state;
    uint64_t random = 7;
    for (size_t count = 1; count <= 200; count++) {
        struct hp_spell spells[200];
        for (size_t i = 0; i < count; i++)
            spells[i] = (struct hp_spell){.start = hp_mix(random++) >> (count + i) % 64,
                                          .size = hp_mix(count * i) >> (63 - hp_below(&random, 64)),
                                          .use = (uint32_t)(HP_USE_LIVE + i % 3)};
        struct hp_address_scale scale = hp_address_scale_make(spells, count, WIDTH);
        assert_true(scale.places[0] == 0 && scale.places[scale.count - 1] < WIDTH + 1e-6);
        for (size_t i = 1; i < scale.count; i++)
            assert_true(scale.edges[i - 1] < scale.edges[i] &&
                        scale.places[i - 1] < scale.places[i]);
        hp_address_scale_clear(&scale);
    }
}

static void a_cell_is_shaded_by_how_full_it_is(void **state)
{
    (void)state;
    struct hp_bytes got = {0};
    FILE *out = open_memstream(&got.data, &got.size);
    struct hp_shading shading = hp_shading_make(30, 30);
    hp_shading_add(&shading, HP_USE_LIVE, (struct hp_box){3, 6, 7, 12});
    hp_shading_add(&shading, HP_USE_FREE, (struct hp_box){27, 27, 30, 30});
    hp_shading_finish(&shading, out);
    fclose(out);
    assert_non_null(strstr(got.data, "'live' opacity='1' d='M0 0M1 2v2'"));
    assert_non_null(strstr(got.data, "'live' opacity='0.5' d='M0 0M2 2v2'"));
    assert_non_null(strstr(got.data, "'free' opacity='1' d='M0 0M9 9v1'"));
    free(got.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_stay_text),
        cmocka_unit_test(figures_are_readable),
        cmocka_unit_test(a_small_block_is_seen_beside_a_gigabyte),
        cmocka_unit_test(addresses_keep_their_order_within_the_width),
        cmocka_unit_test(a_cell_is_shaded_by_how_full_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
