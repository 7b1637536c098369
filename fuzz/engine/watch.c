/* Watches the runner. Time counts only while it computes or sleeps, so a busy machine or a stopped
 * job is never taken for a hang. */
#include "engine/watch.h"

#include "engine/process.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GIANT_TOUCH = 32 << 20,
    THOROUGH_GIANT_TOUCH = 512 << 20,
    WORKING = 4 << 20, /* this much more resident memory is progress of a kind */
};

#define VAST HP_BIT(35)

static uint64_t half_the_machine(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
}

void hp_watch_look(struct hp_watch *watch, struct hp_board *board, unsigned interval_ms)
{
    const volatile struct hp_board *live = board;
    const pid_t runner = live->runner;
    if (!runner || !live->running || watch->alarm != HP_ALARM_NONE)
        return;
    const uint64_t progress = live->verdict.beats + live->verdict.tally.calls + 1;
    const bool giant = live->giants.kind != HP_GIANT_NONE;
    const struct hp_vitals vitals = hp_process_vitals(runner);
    const bool stalled = progress == watch->progress;
    if (!stalled)
        watch->resident_at_call = vitals.resident;
    if (!stalled || vitals.resident > watch->resident + WORKING)
        *watch = (struct hp_watch){HP_ALARM_NONE,   progress, vitals.cpu_ms,
                                   vitals.resident, 0,        watch->resident_at_call};
    else if (vitals.sleeping && hp_process_all_asleep(runner))
        watch->asleep_ms += interval_ms;

    const uint64_t touch = board->settings.thorough ? THOROUGH_GIANT_TOUCH : GIANT_TOUCH;
    const bool too_large = vitals.resident > board->settings.memory_limit + live->due;
    if (giant && stalled && (too_large || vitals.resident > watch->resident_at_call + touch))
        watch->alarm = HP_ALARM_GIANT;
    else if (too_large && !giant)
        watch->alarm = HP_ALARM_MEMORY;
    else if (vitals.resident > board->settings.memory_limit && vitals.resident > half_the_machine())
        watch->alarm = HP_ALARM_MACHINE;
    else if (vitals.cpu_ms > watch->cpu_ms + board->settings.timeout_ms ||
             watch->asleep_ms > board->settings.timeout_ms)
        watch->alarm = HP_ALARM_HANG;
    if (watch->alarm != HP_ALARM_NONE)
        kill(runner, SIGKILL);
}

static void note_death(struct hp_verdict *verdict, int status)
{
    static const char *const places[HP_PROPERTIES] = {
        [HP_NO_CRASH] = "in the allocator",
        [HP_LISTS_INTACT] = "in the walker",
        [HP_IN_BOUNDS] = "on first touching the new block",
        [HP_CONTENTS_KEPT] = "on reading a live block",
        [HP_CLEAN_FAILURE] = "on reading the block that a failed resize left",
    };
    const char *doing = places[verdict->blame];
    if (WIFSIGNALED(status))
        hp_verdict_note(verdict, verdict->blame, "the process died of signal %d (%s) %s",
                        WTERMSIG(status), strsignal(WTERMSIG(status)), doing);
    else
        hp_verdict_note(verdict, verdict->blame, "the process exited with status %d %s",
                        WEXITSTATUS(status), doing);
}

static void skip_from_now_on(struct hp_giants *giants)
{
    /* Mere bookkeeping for a vast block may be too much, where 4 GiB is fine. */
    const uint64_t from = giants->size >= VAST ? VAST : HP_GIANT;
    uint64_t *limit = &giants->skipped_from[giants->kind % HP_GIANT_KINDS];
    if (*limit == 0 || *limit > from)
        *limit = from;
    else if (giants->kind != HP_GIANT_NONE) /* an impossible size passes limits: make no giants */
        giants->skipped_from[HP_GIANT_FREE] = HP_GIANT;
}

enum hp_outcome hp_watch_conclude(const struct hp_watch *watch, struct hp_board *board, int status)
{
    struct hp_verdict *verdict = &board->verdict;
    struct hp_giants *giants = &board->giants;
    const bool running = board->running;
    board->running = false;
    board->runner = 0;
    board->due = 0;
    if (watch->alarm == HP_ALARM_MACHINE)
        snprintf(board->trouble, sizeof board->trouble,
                 "the trace's own blocks need over half of this machine's memory: raise --memory");
    if (board->trouble[0])
        return HP_OUTCOME_TROUBLE;
    if (verdict->finding.found)
        return HP_OUTCOME_FINDING;
    if (board->abandoned)
        return HP_OUTCOME_PASSED_OVER;
    if (watch->alarm == HP_ALARM_GIANT) {
        skip_from_now_on(giants);
        return HP_OUTCOME_TOO_GIANT;
    }
    if (watch->alarm == HP_ALARM_HANG)
        hp_verdict_note(verdict, HP_NO_HANG, "the call did not return within %" PRIu32 " ms",
                        board->settings.timeout_ms);
    else if (watch->alarm == HP_ALARM_MEMORY)
        hp_verdict_note(verdict, HP_BOUNDED_GROWTH,
                        "resident memory passed what the live blocks explain by %" PRIu64 " MiB",
                        board->settings.memory_limit >> 20);
    else if (!running)
        return status == 0 ? HP_OUTCOME_CLEAN : HP_OUTCOME_TROUBLE;
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        return HP_OUTCOME_TROUBLE; /* from outside */
    else
        note_death(verdict, status);
    return verdict->finding.found ? HP_OUTCOME_FINDING : HP_OUTCOME_PASSED_OVER;
}
