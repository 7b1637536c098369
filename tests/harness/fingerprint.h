/* A hash of the steps that a trace expands to, and a trace's way through the text form. */
#ifndef HP_TESTS_HARNESS_FINGERPRINT_H
#define HP_TESTS_HARNESS_FINGERPRINT_H

#include "base/bits.h"
#include "base/die.h"
#include "trace/expand.h"
#include "trace/text.h"

struct fingerprint {
    uint64_t hash;
    uint64_t steps;
};

static inline void fold_steps(void *context, const struct hp_step *steps, size_t count)
{
    struct fingerprint *print = context;
    for (size_t i = 0; i < count; i++) {
        const uint64_t fields[] = {steps[i].code, steps[i].block, steps[i].size, steps[i].arg};
        for (size_t k = 0; k < HP_COUNT(fields); k++)
            print->hash = hp_mix(print->hash ^ fields[k]);
    }
    print->steps += count;
}

static inline struct fingerprint fingerprint_of(const struct hp_trace *trace)
{
    struct fingerprint print = {0};
    hp_expand_trace(trace, fold_steps, &print);
    return print;
}

/* From malloc. */
static inline struct hp_bytes text_of(const struct hp_trace *trace)
{
    struct hp_bytes text = {0};
    FILE *out = hp_need(open_memstream(&text.data, &text.size));
    hp_text_print(out, trace, "");
    fclose(out);
    return text;
}

/* Whether the trace, tidied, printed and read again, makes the same calls. It is left tidy. */
static inline bool survives_as_text(struct hp_trace *trace)
{
    const struct fingerprint before = fingerprint_of(trace);
    struct hp_trace again = {0};
    struct hp_mistake mistake = {0};
    hp_trace_tidy(trace);
    const bool same = hp_text_parse(&again, text_of(trace), &mistake) &&
                      fingerprint_of(&again).hash == before.hash;
    if (!same) {
        hp_text_print(stderr, trace, "");
        fprintf(stderr, "line %u: %s\n", (unsigned)mistake.line, mistake.cause);
    }
    hp_trace_clear(&again);
    return same;
}

#endif
