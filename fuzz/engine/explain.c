/* Puts a finding into words. */
#include "engine/explain.h"

#include "trace/text.h"

#include <inttypes.h>

enum {
    SHOWN_WHOLE = 48,
    SHOWN_BEFORE = 12,
};

static const char *const hooks[HP_HOOKS] = {
    [HP_HOOK_INIT] = "init",
    [HP_HOOK_DESTROY] = "destroy",
    [HP_HOOK_WALK] = "walk",
    [HP_HOOK_CHECK] = "check",
};

static void print_exhibit(FILE *out, const struct hp_exhibit *exhibit, const struct hp_trace *trace)
{
    char room[HP_NAME_SIZE];
    const bool named = exhibit->op < trace->length && hp_op_has_size(&trace->ops[exhibit->op]);
    fprintf(out, "%-14s ", exhibit->role);
    if (named)
        fprintf(out, "%s = ", hp_text_name(trace, trace->ops[exhibit->op].name, room));
    fprintf(out, "[0x%" PRIx64 ", 0x%" PRIx64 "), %" PRIu64 " byte%s", exhibit->start,
            exhibit->start + exhibit->size, exhibit->size, exhibit->size == 1 ? "" : "s");
    if (named)
        fprintf(out, ", from step %" PRIu32, exhibit->op + 1);
    fputc('\n', out);
}

void hp_explain(FILE *out, const struct hp_finding *finding, const struct hp_trace *trace,
                const char *target, const char *prefix)
{
    fprintf(out, "%s broken ", hp_property_names[finding->property]);
    if (finding->op == HP_NO_OP)
        fprintf(out, "by step %zu", trace->length);
    else if (finding->op >= trace->length)
        fprintf(out, "at the end, after step %zu,", trace->length);
    else
        fprintf(out, "at step %" PRIu32 " of %zu", finding->op + 1, trace->length);
    if (finding->op < trace->length && trace->ops[finding->op].line)
        fprintf(out, " (line %" PRIu32 ")", trace->ops[finding->op].line);
    fprintf(out, " in %s\n%s", target, prefix);
    for (const char *next = finding->message; *next; next++)
        fputc(*next == '\n' || *next == '\r' ? ' ' : *next, out);
    fputc('\n', out);
    if (hooks[finding->hook] && finding->property != HP_LISTS_INTACT) /* which says so itself */
        fprintf(out, "%sduring the adapter's `%s`\n", prefix, hooks[finding->hook]);
    for (uint32_t i = 0; i < finding->exhibit_count; i++) {
        fputs(prefix, out);
        print_exhibit(out, &finding->exhibits[i], trace);
    }
}

void hp_explain_trace(FILE *out, const struct hp_finding *finding, const struct hp_trace *trace)
{
    if (trace->length <= SHOWN_WHOLE) {
        hp_text_print(out, trace, "  ");
        return;
    }
    const size_t end = HP_MIN((size_t)finding->op + 1, trace->length);
    const size_t begin = end - HP_MIN(end, SHOWN_BEFORE);
    if (begin)
        fprintf(out, "  # %zu steps, then\n", begin);
    for (size_t i = begin; i < end; i++) {
        fputs("  ", out);
        hp_text_print_op(out, trace, i);
        fputc('\n', out);
    }
}
