/* The two forms of a trace, its expansion, the mutator and the shrinker. */
#include "fingerprint.h"
#include "tests.h"
#include "trace/binary.h"
#include "trace/generate.h"
#include "trace/shrink.h"

#include <stdlib.h>
#include <string.h>

static bool read_text(struct hp_trace *trace, const char *text, struct hp_mistake *mistake)
{
    return hp_text_parse(trace, (struct hp_bytes){hp_format("%s", text), strlen(text)}, mistake);
}

static struct hp_trace parsed(const char *text)
{
    struct hp_trace trace = {0};
    struct hp_mistake mistake;
    if (!read_text(&trace, text, &mistake))
        fail_msg("line %u: %s", (unsigned)mistake.line, mistake.cause);
    return trace;
}

static void assert_prints(struct hp_trace *trace, const char *expected)
{
    const struct hp_bytes text = text_of(trace);
    assert_string_equal(text.data, expected);
    free(text.data);
    hp_trace_clear(trace);
}

static void assert_flat(const char *text, const char *expected)
{
    struct hp_trace trace = parsed(text);
    struct hp_trace flat = {0};
    assert_true(hp_trace_flatten(&trace, &flat, 100));
    hp_trace_tidy(&flat);
    assert_prints(&flat, expected);
    hp_trace_clear(&trace);
}

static void text_as_people_save_it_reads_the_same(void **state)
{
    (void)state;
    static const char clean[] = "a = alloc 32\nb = alloc 24 align 64\nc = calloc 10 8\n"
                                "a = realloc a 256\nrefuse 1\nfree b\n";
    static const char *const forms[] = {
        clean,
        "\xef\xbb\xbf# caf\xc3\xa9\r\na = alloc 32\r\n\r\nb = alloc 24 align 64\r\nc = calloc 10 "
        "8\r\n"
        "a = realloc a 0x100\r\nrefuse 1   # the next fails\r\nfree b",
        "\ta\t=\tALLOC\t032 \rb=Alloc 24 ALIGN 0X40\rc =calloc 10 8\ra= REALLOC a 256\rREFUSE "
        "1\rFree b\r",
    };
    for (size_t i = 0; i < HP_COUNT(forms); i++) {
        struct hp_trace trace = parsed(forms[i]);
        assert_true(hp_text_recognise((const uint8_t *)forms[i], strlen(forms[i])));
        assert_prints(&trace, clean);
    }
}

static void a_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t line;
        const char *cause;
    } mistakes[] = {
        {"\r\n\r\na = allocate 3", 3, "unknown operation 'allocate'"},
        {"a = alloc", 1, "expected a number"},
        {"a = alloc -1", 1, "not '-1'"},
        {"a = alloc 1k", 1, "not '1k'"},
        {"a = alloc 18446744073709551616", 1, "64 bits"},
        {"a = alloc 8 align 24", 1, "power of two"},
        {"a = alloc 8 9", 1, "unexpected '9'"},
        {"a = alloc 9..8", 1, "must rise"},
        {"alloc 8", 1, "needs a name"},
        {"= alloc 8", 1, "one name"},
        {"a =", 1, "an operation"},
        {"a-b = alloc 8", 1, "cannot be a name"},
        {"a = alloc 8\nb = free a", 2, "no block to name"},
        {"free a", 1, "'a' names no live block"},
        {"a = alloc 8\nfree a\nfree a", 3, "freed already"},
        {"a = alloc 8\nb = realloc a 9\nfree a", 3, "'a' names no live block"},
        {"a = alloc 8\na = alloc 8", 2, "'a' is still live"},
        {"repeat 2\na = alloc 8\nend", 2, "'a' is still live"},
        {"repeat 2\ntrim", 1, "has no 'end'"},
        {"repeat 2\nrepeat 2\nend", 2, "cannot hold"},
        {"end", 1, "closes no"},
        {"thread 4", 1, "limits of 0 to 3"},
        {"a = alloc 8\nmisuse a sneeze", 2, "kind of misuse"},
        {"a = alloc 8 times 4194305", 1, "limits of 1 to 4194304"},
        {"a = alloc 8 times 4194304\n\nb = alloc 8 times 200", 3, "4194304 live blocks"},
        {"repeat 1073741824\ntrim\ntrim\nend", 3, "1073741824 calls"},
    };
    for (size_t i = 0; i < HP_COUNT(mistakes); i++) {
        struct hp_trace trace = {0};
        struct hp_mistake mistake = {0};
        if (read_text(&trace, mistakes[i].text, &mistake) || mistake.line != mistakes[i].line ||
            !strstr(mistake.cause, mistakes[i].cause))
            fail_msg("%s: line %u: %s", mistakes[i].text, (unsigned)mistake.line, mistake.cause);
        hp_trace_clear(&trace);
    }
}

static void bulk_operations_take_the_blocks_that_they_say(void **state)
{
    (void)state;
#define THREE "b0 = alloc 8\nb1 = alloc 8\nb2 = alloc 8\n"
    assert_flat("a = alloc 8 times 3\nfree a newest 2", THREE "free b2\nfree b1\nfree b0\n");
    assert_flat("a = alloc 8 times 3\nfree a every 2", THREE "free b0\nfree b2\nfree b1\n");
    assert_flat("repeat 3\na += alloc 8\nend\na = realloc a 9 oldest 1\nfree a",
                THREE "b0 = realloc b0 9\nfree b0\nfree b1\nfree b2\n");
    assert_flat("a = alloc 8\nb = realloc a 9\na = alloc 7\nfree b",
                "b0 = alloc 8\nb0 = realloc b0 9\nb1 = alloc 7\nfree b0\nfree b1\n");
}

static void any_bytes_decode_to_a_bounded_trace_that_survives_as_text(void **state)
{
    (void)state;
    uint64_t random = 2;
    struct hp_trace trace = {0};
    for (unsigned i = 0; i < 300; i++) {
        uint8_t bytes[32 * HP_OP_BYTES];
        for (size_t k = 0; k < sizeof bytes; k++) {
            const uint64_t limits[] = {HP_OP_CODES + 1, 3, 256}; /* code, name, the rest */
            const uint64_t limit = limits[HP_MIN(k % HP_OP_BYTES, 2)];
            bytes[k] =
                k % HP_OP_BYTES > 2 && hp_below(&random, 4) ? 0 : (uint8_t)hp_below(&random, limit);
        }
        hp_binary_decode(&trace, bytes, hp_below(&random, sizeof bytes + 1));
        assert_in_range(fingerprint_of(&trace).steps, 1, 2 * HP_INPUT_WORK + 1);
        assert_true(survives_as_text(&trace));
    }
    hp_trace_clear(&trace);
}

static void mutated_inputs_survive_as_text_and_use_every_operation(void **state)
{
    (void)state;
    static const struct hp_lessons lessons;
    const struct hp_repertoire everything = {UINT32_MAX, 3, HP_BIT(63), UINT64_MAX};
    struct hp_trace trace = {0};
    uint8_t bytes[HP_INPUT_OPS * HP_OP_BYTES];
    uint64_t used = HP_BIT(HP_OP_NONE) | HP_BIT(HP_OP_SOAK);
    for (uint64_t seed = 0; seed < 1000; seed++) {
        hp_mutate(&trace, &everything, &lessons, seed, false);
        hp_binary_decode(&trace, bytes, hp_binary_encode(&trace, bytes, sizeof bytes));
        assert_true(survives_as_text(&trace));
        for (size_t i = 0; i < trace.length; i++)
            used |= HP_BIT(trace.ops[i].code);
    }
    assert_int_equal(used, HP_BIT(HP_OP_CODES) - 1);
    hp_trace_clear(&trace);
}

/* Fails once a block of at least 1000 bytes is made after a free. */
static void look_for_pattern(void *context, const struct hp_step *steps, size_t count)
{
    int *stage = context;
    for (size_t i = 0; i < count; i++)
        *stage += (*stage == 0 && steps[i].code == HP_OP_FREE) ||
                  (*stage == 1 && steps[i].code <= HP_OP_CALLOC && steps[i].size >= 1000);
}

static enum hp_trial has_pattern(void *context, const struct hp_trace *candidate)
{
    (void)context;
    int stage = 0;
    hp_expand_trace(candidate, look_for_pattern, &stage);
    return stage == 2 ? HP_TRIAL_FAILS : HP_TRIAL_PASSES;
}

static void shrinking_reaches_the_plainest_trace(void **state)
{
    (void)state;
    struct hp_trace trace = parsed("trim\nx = calloc 3 50 times 40\nrepeat 90\nfree x random 1\n"
                                   "x += calloc 1 900..5000\nrefuse 2\nend\ny = alloc 5");
    hp_shrink(&trace, has_pattern, NULL);
    assert_prints(&trace, "b0 = alloc 8\nfree b0\nb1 = alloc 1000\n");
}

static enum hp_trial passes_if_valid(void *context, const struct hp_trace *candidate)
{
    ++*(int *)context;
    const struct hp_bytes text = text_of(candidate);
    struct hp_trace again = parsed(text.data);
    hp_trace_clear(&again);
    free(text.data);
    return HP_TRIAL_PASSES;
}

static void shrinking_tries_only_valid_traces(void **state)
{
    (void)state;
    const char *const texts[] = {
        "a = alloc 8\nrepeat 9\ntrim\ntrim\nend\nb = realloc a 9\ntrim", /* renames, if `end` goes */
        "repeat 3\na = alloc 8 times 1500000\nfree a\nend", /* too many, if `free` goes */
    };
    for (size_t i = 0; i < HP_COUNT(texts); i++) {
        struct hp_trace trace = parsed(texts[i]);
        int trials = 0;
        hp_shrink(&trace, passes_if_valid, &trials);
        assert_true(trials > 0);
        hp_trace_clear(&trace);
    }
}

HP_RUN_TESTS(cmocka_unit_test(text_as_people_save_it_reads_the_same),
             cmocka_unit_test(a_mistake_is_named_with_its_line),
             cmocka_unit_test(bulk_operations_take_the_blocks_that_they_say),
             cmocka_unit_test(any_bytes_decode_to_a_bounded_trace_that_survives_as_text),
             cmocka_unit_test(mutated_inputs_survive_as_text_and_use_every_operation),
             cmocka_unit_test(shrinking_reaches_the_plainest_trace),
             cmocka_unit_test(shrinking_tries_only_valid_traces))
