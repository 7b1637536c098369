/* heapproof fuzz */
#include "cli/campaign.h"
#include "cli/commands.h"
#include "cli/layout.h"
#include "cli/report.h"
#include "engine/process.h"
#include "trace/binary.h"
#include "trace/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TIME = 0x100,
    RUNS,
    JOBS,
    SEED,
    CORPUS,
    OUT,
    KEEP_GOING,
    NO_FEEDBACK,
};

enum {
    DEFAULT_SECONDS = 60,
    MAX_JOBS = 256,
    TELLING_CALLS = 1000, /* among which a working allocator serves at least one */
    INPUT_BYTES = HP_INPUT_OPS * HP_OP_BYTES,
};

static const struct argp_option table[] = {
    {"time", TIME, "SECONDS", 0, "how long to fuzz (60, or no limit with --runs)", 0},
    {"runs", RUNS, "N", 0, "stop after this many inputs", 0},
    {"jobs", JOBS, "N", 0, "fuzzers to run side by side (1)", 0},
    {"seed", SEED, "N", 0, "with one job and the same corpus, a seed fixes the run", 0},
    {"corpus", CORPUS, "DIR", 0,
     "start from this folder or file, not the target's own corpus; only read; may be repeated", 0},
    {"out", OUT, "DIR", 0, "keep new inputs and findings here (" HP_DEFAULT_OUT ")", 0},
    {"keep-going", KEEP_GOING, NULL, 0, "go on after a finding, and report each kind once", 0},
    {"no-feedback", NO_FEEDBACK, NULL, 0,
     "draw every input afresh, to measure what feedback is worth", 0},
    {0},
};

struct parsed {
    struct hp_fuzz_options options;
    bool no_feedback;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct parsed *parsed = state->input;
    struct hp_fuzz_options *options = &parsed->options;
    if (key == TIME)
        options->seconds = hp_option_seconds(state, "--time", argument);
    else if (key == RUNS)
        options->runs = hp_option_count(state, "--runs", argument, 1, INT32_MAX);
    else if (key == JOBS)
        options->jobs = hp_option_count(state, "--jobs", argument, 1, MAX_JOBS);
    else if (key == SEED)
        options->seed = hp_option_count(state, "--seed", argument, 0, INT64_MAX);
    else if (key == CORPUS)
        options->corpora[options->corpus_count++] = argument;
    else if (key == OUT && !*argument)
        argp_error(state, "--out takes the name of a folder");
    else if (key == OUT)
        options->out = argument;
    else if (key == KEEP_GOING)
        options->keep_going = true;
    else if (key == NO_FEEDBACK)
        parsed->no_feedback = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void seed_from(const struct hp_campaign *campaign, const struct hp_trace *trace)
{
    uint8_t bytes[INPUT_BYTES];
    const size_t size = hp_binary_encode(trace, bytes, sizeof bytes);
    char *path = hp_format("%s/%016" PRIx64, campaign->folders.corpus, hp_hash(bytes, size));
    if (size)
        hp_file_write(path, (struct hp_bytes){(char *)bytes, size});
    free(path);
}

/* libFuzzer reads only folders, and only the start of a long file, and has no words for a mistake in
 * a text trace. So such files are first run whole, here. */
static void run_first(struct hp_campaign *campaign, const struct hp_paths *files, bool in_folder)
{
    for (size_t i = 0; i < files->count && !campaign->stopping && !hp_interrupted; i++) {
        const struct hp_bytes contents = hp_file_read(files->path[i]);
        if (in_folder && contents.size <= INPUT_BYTES &&
            !hp_trace_file_is_text(files->path[i], contents)) {
            free(contents.data);
            continue;
        }
        struct hp_trace trace = {0};
        hp_trace_adopt(&trace, files->path[i], contents);
        if (!hp_replayer_passes(&campaign->replayer, &trace))
            hp_campaign_follow_up(campaign, &campaign->replayer.server);
        else if (!in_folder)
            seed_from(campaign, &trace);
        hp_trace_clear(&trace);
    }
}

/* Leaves only the folders in the options. */
static void read_corpora(struct hp_campaign *campaign)
{
    struct hp_fuzz_options *options = &campaign->options;
    size_t folders = 0;
    for (size_t i = 0; i < options->corpus_count; i++) {
        struct hp_paths files = {0};
        struct stat about;
        hp_paths_add(&files, options->corpora[i]);
        const bool is_folder = stat(options->corpora[i], &about) == 0 && S_ISDIR(about.st_mode);
        run_first(campaign, &files, is_folder);
        if (is_folder)
            options->corpora[folders++] = options->corpora[i];
        hp_paths_clear(&files);
    }
    options->corpus_count = folders;
}

static void name_unchecked(uint32_t checked)
{
    const char *lead = "not checked:";
    for (unsigned property = 0; property < HP_PROPERTIES; property++) {
        if (!(checked & HP_BIT(property))) {
            fprintf(stderr, "%s %s", lead, hp_property_names[property]);
            lead = "";
        }
    }
    if (!*lead)
        fputc('\n', stderr);
}

static void introduce(const struct hp_campaign *campaign, const struct hp_description *description)
{
    const char *word = campaign->replayer.subject->word;
    if (!description->can_fuzz)
        hp_die("%s can only replay, since it was built without libFuzzer: build it with clang and "
               "`pkg-config heapproof-fuzz`",
               word);
    fprintf(stderr, "fuzzing %s with seed %" PRIu64 ", %s coverage guidance\ncalling: %s\n", word,
            campaign->options.seed, description->counters ? "with" : "without",
            description->functions);
    name_unchecked(description->properties & ~campaign->replayer.subject->ignored);
    if (!(description->repertoire.codes & HP_BIT(HP_OP_REFUSE)))
        fputs("memory is never refused here: that needs Linux 5.11 on x86-64\n", stderr);
}

static int conclude(struct hp_campaign *campaign, const struct hp_description *description)
{
    struct hp_summary *summary = &campaign->replayer.summary;
    const struct hp_tally tally = hp_campaign_tally(campaign);
    json_object_set_new(summary->object, "counters",
                        json_pack("{s:I, s:I}", "reached",
                                  (json_int_t)hp_campaign_reached(campaign), "total",
                                  (json_int_t)description->counters));
    uint64_t skipped = 0;
    for (size_t i = 0; i < campaign->options.jobs; i++) {
        skipped += campaign->jobs[i].launch.client.board->giants.skipped;
        hp_launch_end(&campaign->jobs[i].launch);
    }
    hp_summary_count(summary, description, &tally, skipped);
    json_object_update_new(
        summary->object,
        json_pack("{s:I, s:I, s:I, s:s, s:b}", "seed", (json_int_t)campaign->options.seed, "jobs",
                  (json_int_t)campaign->options.jobs, "kept", (json_int_t)campaign->folders.kept,
                  "functions", description->functions, "interrupted", hp_interrupted != 0));
    hp_launch_end(&campaign->replayer.server);
    if (tally.blocks == 0 && tally.calls >= TELLING_CALLS && !json_array_size(summary->findings))
        hp_die("%s: nothing was tested, since none of %" PRIu64
               " calls gave a block: is the allocator initialised?",
               summary->subject->word, tally.calls);
    char *page = hp_report_leave(summary->object, summary->subject, campaign->options.out);
    json_object_set_new(summary->object, "report", page ? hp_json_text(page) : json_null());
    const int status = hp_summary_print(summary);
    if (page)
        fprintf(hp_summary_stream(summary), "report: %s\n", page);
    free(page);
    return status;
}

int hp_cli_fuzz(int argc, char **argv)
{
    const struct argp command = {
        .options = table,
        .parser = parse_option,
        .args_doc = "TARGET",
        .doc = "Search for a trace that breaks a property; confirm, shrink and save it.",
    };
    struct parsed parsed = {
        .options = {
            .seed = hp_scale(hp_mix((uint64_t)(hp_now() * 1e9)), HP_BIT(30)),
            .jobs = 1,
            .out = HP_DEFAULT_OUT,
            .corpora = (const char **)hp_need(calloc((size_t)argc + 1, sizeof(char *))),
        }};
    struct hp_subject subject = hp_subject_parse(&command, &parsed, 0, 0, argc, argv);
    struct hp_campaign campaign = {.options = parsed.options};
    struct hp_fuzz_options *options = &campaign.options;
    subject.settings.no_feedback = parsed.no_feedback;
    subject.settings.carries_on |= options->keep_going;
    if (options->seconds == 0)
        options->seconds = options->runs ? HUGE_VAL : (double)DEFAULT_SECONDS;
    if (subject.built_in && options->corpus_count == 0) {
        options->corpora[0] = hp_layout_corpus(subject.word);
        options->corpus_count = options->corpora[0] != NULL;
    }

    campaign.replayer = hp_replayer_start(&subject);
    const struct hp_description *description = &campaign.replayer.server.client.board->description;
    introduce(&campaign, description);
    hp_folders_make(&campaign.folders, options->out, description->name);
    campaign.jobs = hp_need(calloc(options->jobs, sizeof *campaign.jobs));
    for (size_t i = 0; i < options->jobs; i++)
        campaign.jobs[i].launch = hp_launch_prepare(&subject);
    hp_catch_interrupts();
    campaign.replayer.server.client.interrupted = &hp_interrupted;
    read_corpora(&campaign);
    hp_campaign_run(&campaign);
    const int status = conclude(&campaign, description);
    free(campaign.jobs);
    free((void *)options->corpora);
    return status;
}
