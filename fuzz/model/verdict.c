/* Records a finding, and stops the run over it. */
#include "model/verdict.h"

#include "base/bits.h"
#include "trace/trace.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*stop_hook)(const struct hp_finding *finding);

void hp_verdict_on_stop(void (*stop)(const struct hp_finding *finding))
{
    stop_hook = stop;
}

/* Damage is noticed by whichever call comes next, so only a wrong answer depends on the call. */
static unsigned family(enum hp_property property, enum hp_code code)
{
    const struct hp_op_kind *kind = &hp_op_kinds[code];
    if (property != HP_ALIGNED && property != HP_SIZE_HONOURED && property != HP_CLEAN_FAILURE)
        return 0;
    return 2 * kind->role + (kind->arg == HP_ARG_ALIGNMENT && code != HP_OP_ALLOC);
}

void hp_verdict_note(struct hp_verdict *verdict, enum hp_property property, const char *format, ...)
{
    struct hp_finding *finding = &verdict->finding;
    finding->property = (uint8_t)property;
    finding->hook = verdict->hook;
    finding->op = verdict->op;
    finding->signature =
        (uint32_t)hp_scale(hp_mix(hp_hash(format, strlen(format)) + property +
                                  (uint64_t)HP_PROPERTIES * family(property, verdict->code)),
                           HP_BIT(32));
    bool counts = !(verdict->ignored & HP_BIT(property));
    for (uint32_t i = 0; i < verdict->known_count; i++)
        counts &= verdict->known[i] != finding->signature;
    if (counts) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(finding->message, sizeof finding->message, format, arguments);
        va_end(arguments);
    }
    finding->found = counts;
}

void hp_verdict_exhibit(struct hp_verdict *verdict, const char *role, uint32_t op, uint64_t start,
                        uint64_t size)
{
    struct hp_finding *finding = &verdict->finding;
    if (finding->exhibit_count == HP_COUNT(finding->exhibits))
        return;
    struct hp_exhibit *exhibit = &finding->exhibits[finding->exhibit_count++];
    *exhibit = (struct hp_exhibit){.op = op, .start = start, .size = size};
    snprintf(exhibit->role, sizeof exhibit->role, "%s", role);
}

void hp_verdict_stop(const struct hp_verdict *verdict)
{
    if (stop_hook)
        stop_hook(&verdict->finding);
    abort();
}

void hp_verdict_settle(struct hp_verdict *verdict)
{
    if (verdict->finding.found)
        hp_verdict_stop(verdict);
    verdict->finding.exhibit_count = 0;
}
