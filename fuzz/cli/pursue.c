/* Confirms a finding in fresh processes and shrinks it. Trials run under tighter limits than the
 * user's, to be quick, so the result is confirmed once more under the real ones. */
#include "cli/case.h"
#include "engine/process.h"
#include "trace/shrink.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ATTEMPTS = 3,
    SECONDS_AFTER_INTERRUPT = 5,
    TRIAL_TIMEOUT_MS = 250,
    HANG_TRIAL_TIMEOUT_MS = 30,
    TRIAL_MEMORY = 192 << 20,
    TRIAL_FLOOR_SHARE = 32,
    TRIAL_PATIENCE = 1 << 17,
};

volatile sig_atomic_t hp_interrupted;

static void on_interrupt(int signal)
{
    hp_interrupted = signal;
}

void hp_catch_interrupts(void)
{
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < HP_COUNT(signals); i++) {
        struct sigaction before;
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, &before);
        if (signals[i] == SIGHUP && before.sa_handler == SIG_IGN) /* nohup */
            sigaction(SIGHUP, &before, NULL);
    }
}

struct pursuit {
    struct hp_subject *subject;
    struct hp_launch server;
    enum hp_property property;
    double deadline;
};

static struct hp_launch start_like(struct hp_subject *subject, const struct hp_board *failed,
                                   bool symbolize)
{
    struct hp_launch server = hp_server_start(subject, symbolize);
    struct hp_board *board = server.client.board;
    board->giants = failed->giants;
    board->verdict.known_count = failed->verdict.known_count;
    memcpy(board->verdict.known, failed->verdict.known, sizeof board->verdict.known);
    return server;
}

static bool soaks(const struct hp_trace *trace)
{
    for (size_t i = 0; i < trace->length; i++)
        if (trace->ops[i].code == HP_OP_SOAK)
            return true;
    return false;
}

static void tighten(struct hp_board *board, const struct hp_board *failed,
                    const struct hp_case *found)
{
    struct hp_settings *settings = &board->settings;
    const enum hp_property property = found->finding.property;
    board->soak.patience = HP_MAX(failed->soak.patience, TRIAL_PATIENCE);
    if (property == HP_NO_HANG)
        settings->timeout_ms = HP_MIN(settings->timeout_ms, HANG_TRIAL_TIMEOUT_MS);
    else if (settings->timeout_ms == HP_DEFAULT_SETTINGS.timeout_ms)
        settings->timeout_ms = TRIAL_TIMEOUT_MS;
    if (property == HP_BOUNDED_GROWTH && soaks(&found->trace))
        settings->growth_floor /= TRIAL_FLOOR_SHARE;
    else if (property == HP_BOUNDED_GROWTH)
        settings->memory_limit = HP_MIN(settings->memory_limit, TRIAL_MEMORY);
}

static enum hp_trial try_candidate(void *context, const struct hp_trace *candidate)
{
    struct pursuit *pursuit = context;
    struct hp_board *board = pursuit->server.client.board;
    if (hp_interrupted || hp_now() > pursuit->deadline)
        return HP_TRIAL_TOO_LATE;
    const uint64_t before = board->effort;
    if (hp_server_run(&pursuit->server, pursuit->subject, candidate) != HP_OUTCOME_FINDING ||
        board->verdict.finding.property != pursuit->property)
        return HP_TRIAL_PASSES;
    /* A shorter trace that leaks much more slowly is no gain. */
    const uint64_t budget = (board->effort - before) * 3 / 2 + 1;
    if (pursuit->property == HP_BOUNDED_GROWTH &&
        (!board->soak.budget || budget < board->soak.budget))
        board->soak.budget = budget;
    return HP_TRIAL_FAILS;
}

static enum hp_outcome attempt(struct hp_launch *server, const struct hp_subject *subject,
                               const struct hp_trace *trace)
{
    enum hp_outcome outcome = hp_server_run(server, subject, trace);
    for (int i = 1; i < ATTEMPTS && outcome == HP_OUTCOME_CLEAN && !hp_interrupted; i++)
        outcome = hp_server_run(server, subject, trace);
    return outcome;
}

/* Shrinks the last input if that fails alone, and else the whole journal. */
static void shrink(struct pursuit *pursuit, const struct hp_case *found,
                   const struct hp_board *failed, struct hp_trace *shrunk)
{
    struct hp_launch *server = &pursuit->server;
    server->client.interrupted = &hp_interrupted;
    tighten(server->client.board, failed, found);
    hp_trace_splice(shrunk, 0, 0, failed->ops + failed->begin, failed->length - failed->begin);
    if (failed->begin == 0 ||
        hp_server_run(server, pursuit->subject, shrunk) != HP_OUTCOME_FINDING) {
        hp_trace_splice(shrunk, 0, shrunk->length, found->trace.ops, found->trace.length);
        if (attempt(server, pursuit->subject, shrunk) != HP_OUTCOME_FINDING)
            return;
    }
    /* A replay checks more, and may meet an earlier breach. */
    pursuit->property = server->client.board->verdict.finding.property;
    server->client.deadline = pursuit->deadline;
    hp_shrink(shrunk, try_candidate, pursuit);
}

static enum hp_outcome confirm(struct hp_launch *server, const struct hp_subject *subject,
                               struct hp_case *found, const struct hp_trace *trace)
{
    const enum hp_outcome outcome = attempt(server, subject, trace);
    if (outcome == HP_OUTCOME_FINDING) {
        struct hp_case confirmed = hp_case_from(server);
        confirmed.confirmed = true;
        confirmed.seconds = found->seconds;
        hp_case_clear(found);
        *found = confirmed;
    }
    return outcome;
}

bool hp_case_pursue(struct hp_case *found, struct hp_subject *subject,
                    const struct hp_board *failed, const char *folder, double seconds)
{
    /* Tidying renumbers the steps that the evidence names. */
    hp_trace_tidy(&found->trace);
    found->finding.op = HP_NO_OP;
    for (size_t i = 0; i < HP_COUNT(found->finding.exhibits); i++)
        found->finding.exhibits[i].op = HP_NO_OP;
    const bool draft_is_ours = hp_case_save(found, subject, folder);
    char *draft = hp_format("%s", found->file);
    char *pointer = hp_format("an unconfirmed finding is saved in %s", draft);
    hp_die_adding(pointer);

    struct pursuit pursuit = {subject, start_like(subject, failed, false), HP_PROPERTIES,
                              hp_now() + seconds};
    struct hp_trace shrunk = {0};
    shrink(&pursuit, found, failed, &shrunk);
    hp_launch_end(&pursuit.server);
    hp_trace_tidy(&shrunk);

    struct hp_launch server = start_like(subject, failed, true);
    if (hp_interrupted) /* what shrinking has gained is still worth one run */
        server.client.deadline = hp_now() + (double)SECONDS_AFTER_INTERRUPT;
    enum hp_outcome outcome = confirm(&server, subject, found, &shrunk);
    if (outcome != HP_OUTCOME_FINDING)
        outcome = confirm(&server, subject, found, &found->trace);
    hp_launch_end(&server);
    hp_trace_clear(&shrunk);

    const bool counts = outcome != HP_OUTCOME_PASSED_OVER;
    if (counts)
        hp_case_save(found, subject, folder);
    if (draft_is_ours && (!counts || strcmp(draft, found->file) != 0))
        unlink(draft);
    hp_die_adding(NULL);
    free(pointer);
    free(draft);
    return counts;
}
