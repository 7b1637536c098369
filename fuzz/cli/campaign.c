/* Runs the fuzzer's jobs, watches them, and follows up what they find. */
#include "cli/campaign.h"

#include "engine/process.h"
#include "trace/binary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SHRINK_SECONDS = 3,
    MAX_LOG = 1 << 20,
    MAX_SAMPLES = 256,
};

#define CHORE_SECONDS 0.1
#define LOGGED_PROGRESS_SECONDS 5.0

/* A seed fixes a run only with use_cmp and reload off. The watch, not libFuzzer, minds crashes,
 * time and memory, and the journal on the board stands in for its artifacts. */
static const char *const fixed_flags[] = {
    "-len_control=0",
    "-use_cmp=0",
    "-reload=0",
    "-reduce_inputs=0",
    "-verbosity=0",
    "-print_funcs=0",
    "-timeout=0",
    "-rss_limit_mb=0",
    "-detect_leaks=0",
    "-handle_segv=0",
    "-handle_bus=0",
    "-handle_abrt=0",
    "-handle_ill=0",
    "-handle_fpe=0",
    "-handle_int=0",
    "-handle_term=0",
    "-handle_xfsz=0",
    "-malloc_limit_mb=0",
    "-report_slow_units=999999",
    "-exact_artifact_path=/dev/null",
};

static uint64_t runs_left(const struct hp_campaign *campaign, const struct hp_job *job)
{
    const struct hp_fuzz_options *options = &campaign->options;
    const uint64_t share = (options->runs + options->jobs - 1) / options->jobs;
    return share - HP_MIN(share, job->launch.client.board->verdict.tally.inputs);
}

static void start_job(struct hp_campaign *campaign, struct hp_job *job)
{
    const struct hp_fuzz_options *options = &campaign->options;
    const uint64_t seed =
        1 + hp_scale(hp_mix(hp_mix(options->seed) + campaign->starts++), INT32_MAX);
    char **arguments = (char **)hp_need(
        calloc(HP_COUNT(fixed_flags) + options->corpus_count + 8, sizeof *arguments));
    char **next = arguments + 1;
    for (size_t i = 0; i < HP_COUNT(fixed_flags); i++)
        *next++ = hp_format("%s", fixed_flags[i]);
    *next++ = hp_format("-seed=%" PRIu64, seed);
    *next++ = hp_format("-max_len=%d", HP_INPUT_OPS * HP_OP_BYTES);
    *next++ = hp_format("-runs=%" PRId64, options->runs ? (int64_t)runs_left(campaign, job) : -1);
    *next++ = hp_format("%s", campaign->folders.incoming);
    *next++ = hp_format("%s/..", campaign->folders.incoming);
    for (size_t i = 0; i < options->corpus_count; i++)
        *next++ = hp_format("%s%s", *options->corpora[i] == '-' ? "./" : "", options->corpora[i]);
    job->watch = (struct hp_watch){0};
    hp_board_load(job->launch.client.board, &(struct hp_trace){0}, false);
    hp_launch_start(&job->launch, campaign->replayer.subject, arguments, false);
    while (--next > arguments)
        free(*next);
    free((void *)arguments);
}

static void add_known(struct hp_board *board, uint32_t signature)
{
    struct hp_verdict *verdict = &board->verdict;
    if (verdict->known_count < HP_MAX_KNOWN)
        verdict->known[verdict->known_count++] = signature;
}

static void make_known(struct hp_campaign *campaign, uint32_t signature)
{
    add_known(campaign->replayer.server.client.board, signature);
    for (size_t i = 0; i < campaign->options.jobs; i++)
        add_known(campaign->jobs[i].launch.client.board, signature);
}

static void stop(struct hp_campaign *campaign)
{
    campaign->stopping = true;
    for (size_t i = 0; i < campaign->options.jobs; i++)
        campaign->jobs[i].launch.client.board->stop = true;
}

void hp_campaign_follow_up(struct hp_campaign *campaign, const struct hp_launch *failed)
{
    struct hp_replayer *replayer = &campaign->replayer;
    const struct hp_verdict *verdict = &failed->client.board->verdict;
    const uint32_t signature = verdict->finding.signature;
    for (uint32_t i = 0; i < verdict->known_count; i++)
        if (verdict->known[i] == signature) /* two jobs met it at once */
            return;
    /* With --ignore it may turn out to be one that is passed over, and the run then goes on. */
    if (!replayer->subject->settings.carries_on || verdict->known_count + 2 > HP_MAX_KNOWN)
        stop(campaign);
    struct hp_case found = hp_case_from(failed);
    found.seconds = hp_now() - replayer->summary.started;
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    if (hp_case_pursue(&found, replayer->subject, failed->client.board, campaign->folders.findings,
                       SHRINK_SECONDS)) {
        hp_summary_add(&replayer->summary, &found, true);
        if (!campaign->options.keep_going)
            stop(campaign);
    }
    make_known(campaign, signature);
    if (found.finding.signature != signature)
        make_known(campaign, found.finding.signature);
    hp_case_clear(&found);
}

/* Returns whether the job is still running. */
static bool tend(struct hp_campaign *campaign, struct hp_job *job)
{
    struct hp_board *board = job->launch.client.board;
    int status = 0;
    if (job->launch.process == 0)
        return false;
    if (waitpid(job->launch.process, &status, WNOHANG) == 0) {
        if (board->description.in_process) /* otherwise the fuzzer watches its own workers */
            hp_watch_look(&job->watch, board, HP_WATCH_MS);
        return true;
    }
    job->launch.process = 0;
    const enum hp_outcome outcome = hp_watch_conclude(&job->watch, board, status);
    if (outcome == HP_OUTCOME_TROUBLE) {
        hp_folders_publish(&campaign->folders);
        hp_launch_die(&job->launch, campaign->replayer.subject, status);
    }
    if (outcome == HP_OUTCOME_FINDING)
        hp_campaign_follow_up(campaign, &job->launch);
    if (outcome == HP_OUTCOME_CLEAN || campaign->stopping ||
        (campaign->options.runs && runs_left(campaign, job) == 0))
        return false;
    start_job(campaign, job);
    return true;
}

struct hp_tally hp_campaign_tally(const struct hp_campaign *campaign)
{
    struct hp_tally sum = campaign->replayer.server.client.board->verdict.tally;
    for (size_t i = 0; i < campaign->options.jobs; i++) {
        const struct hp_tally *tally = &campaign->jobs[i].launch.client.board->verdict.tally;
        sum.inputs += tally->inputs;
        sum.calls += tally->calls;
        sum.blocks += tally->blocks;
        sum.block_bytes += tally->block_bytes;
        sum.verified_bytes += tally->verified_bytes;
    }
    return sum;
}

size_t hp_campaign_reached(const struct hp_campaign *campaign)
{
    size_t count = 0;
    for (size_t i = 0; i < campaign->replayer.server.client.board->description.counters; i++) {
        uint8_t reached = 0;
        for (size_t job = 0; job < campaign->options.jobs && !reached; job++)
            reached = campaign->jobs[job].launch.client.board->reached[i];
        count += reached != 0;
    }
    return count;
}

struct progress {
    json_t *samples;
    double sample_seconds;
    double next_sample;
    double next_line;
};

static void show_progress(const struct hp_campaign *campaign, struct progress *progress,
                          double seconds)
{
    const struct hp_tally tally = hp_campaign_tally(campaign);
    const bool terminal = isatty(STDERR_FILENO);
    if (terminal || seconds >= progress->next_line) {
        fprintf(stderr, "%s%5.0f s  %" PRIu64 " inputs  %.1f M operations  %.1f M/s  %zu kept%s",
                terminal ? "\r" : "", seconds, tally.inputs, (double)tally.calls / 1e6,
                (double)tally.calls / 1e6 / seconds, campaign->folders.kept,
                terminal ? "\033[K" : "\n");
        progress->next_line = HP_MIN(2 * seconds, seconds + LOGGED_PROGRESS_SECONDS);
    }
    if (seconds < progress->next_sample)
        return;
    json_array_append_new(progress->samples,
                          json_pack("{s:f, s:I, s:I, s:I}", "seconds", seconds, "operations",
                                    (json_int_t)tally.calls, "kept",
                                    (json_int_t)campaign->folders.kept, "reached",
                                    (json_int_t)hp_campaign_reached(campaign)));
    progress->next_sample = seconds + progress->sample_seconds;
    if (json_array_size(progress->samples) == MAX_SAMPLES) {
        for (size_t i = 0; i < MAX_SAMPLES / 2; i++)
            json_array_remove(progress->samples, i);
        progress->sample_seconds *= 2;
    }
}

static void do_chores(struct hp_campaign *campaign)
{
    hp_folders_publish(&campaign->folders);
    for (size_t i = 0; i < campaign->options.jobs; i++) {
        const struct hp_launch *launch = &campaign->jobs[i].launch;
        struct stat log;
        if (fstat(launch->log, &log) == 0 && log.st_size > MAX_LOG)
            hp_launch_clear_log(launch);
    }
}

void hp_campaign_run(struct hp_campaign *campaign)
{
    struct hp_summary *summary = &campaign->replayer.summary;
    struct progress progress = {json_array(), CHORE_SECONDS, 0, 1};
    json_object_set_new(summary->object, "progress", progress.samples);
    for (size_t i = 0; i < campaign->options.jobs && !campaign->stopping; i++)
        start_job(campaign, &campaign->jobs[i]);
    double next_chores = CHORE_SECONDS;
    for (bool running = true; running;) {
        usleep(HP_WATCH_MS * 1000);
        const double seconds = hp_now() - summary->started;
        if (hp_interrupted || seconds >= campaign->options.seconds)
            stop(campaign);
        running = false;
        for (size_t i = 0; i < campaign->options.jobs; i++)
            running |= tend(campaign, &campaign->jobs[i]);
        if (running && seconds >= next_chores) {
            do_chores(campaign);
            show_progress(campaign, &progress, hp_now() - summary->started);
            next_chores = seconds + CHORE_SECONDS;
        }
    }
    hp_folders_publish(&campaign->folders);
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
