/* A libFuzzer target for the text parser: it never crashes, and what it accepts it can print. */
#include "fingerprint.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Expanding a billion calls is allowed, but would make a slow test. */
static bool is_quick(const struct hp_trace *trace)
{
    for (size_t i = 0; i < trace->length; i++)
        if (trace->ops[i].count > 16 ||
            (trace->ops[i].code == HP_OP_REPEAT && trace->ops[i].size > 16))
            return false;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hp_bytes text = {hp_need(calloc(size + 1, 1)), size};
    struct hp_trace trace = {0};
    struct hp_mistake mistake = {0};
    memcpy(text.data, data, size);
    if (hp_text_parse(&trace, text, &mistake) ? is_quick(&trace) && !survives_as_text(&trace)
                                              : !mistake.cause[0])
        abort();
    hp_trace_clear(&trace);
    return 0;
}
