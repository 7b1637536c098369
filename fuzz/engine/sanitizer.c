/* The hooks that the sanitizers look for: their settings, and the start of a report. */
#include "engine/sanitizer.h"

#include "engine/executor.h"
#include "model/poison.h"

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the sanitizers' names */
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
void __asan_on_error(void);
void __ubsan_on_report(void);
void *__asan_get_report_address(void) __attribute__((weak));
int __asan_get_report_access_type(void) __attribute__((weak));
const char *__asan_get_report_description(void) __attribute__((weak));

static struct hp_executor *listener;

void hp_sanitizer_report_to(struct hp_executor *executor)
{
    listener = executor;
}

/* The quarantine holds only the fuzzer's own garbage, and a fake stack would map memory in the
 * middle of a call. An impossible size is an ordinary request here. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=8:malloc_context_size=8:"
           "detect_stack_use_after_return=0:print_legend=0";
}

/* Without ASan there is no line to report, and the signal says more than an exit status. */
const char *__ubsan_default_options(void)
{
    return hp_has_asan() ? "halt_on_error=1"
                         : "halt_on_error=1:handle_segv=0:handle_sigbus=0:handle_sigfpe=0";
}

/* The sanitizer goes on to print its report and exit, unless the finding is passed over. */
static void settle(const struct hp_verdict *verdict)
{
    if (!verdict->finding.found)
        hp_verdict_stop(verdict);
}

void __asan_on_error(void)
{
    if (!listener || !listener->board->running)
        return;
    struct hp_model *model = &listener->model;
    struct hp_verdict *verdict = model->verdict;
    const void *address = __asan_get_report_address();
    const char *verb = __asan_get_report_access_type() ? "wrote" : "read";
    const bool in_call = verdict->blame == HP_NO_CRASH;
    if (in_call && hp_model_exhibit_live(model, "the block", (uintptr_t)address, 1))
        hp_verdict_note(verdict, HP_CONTENTS_KEPT, "the allocator %s at %p, in a live block", verb,
                        address);
    else if (in_call && hp_upstream_spans(&model->upstream, address))
        hp_verdict_note(verdict, HP_IN_BOUNDS,
                        "the allocator %s at %p, in memory that it does not hold", verb, address);
    else
        hp_verdict_note(verdict, verdict->blame, "AddressSanitizer stopped the process: %s",
                        address ? __asan_get_report_description() : "see its report");
    settle(verdict);
}

void __ubsan_on_report(void)
{
    if (!listener || !listener->board->running)
        return;
    hp_verdict_note(listener->model.verdict, listener->model.verdict->blame,
                    "UndefinedBehaviorSanitizer stopped the process");
    settle(listener->model.verdict);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
