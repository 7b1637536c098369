/* A fuzzing run: its jobs, its folders and what has been found. */
#ifndef HP_CLI_CAMPAIGN_H
#define HP_CLI_CAMPAIGN_H

#include "cli/replayer.h"

struct hp_fuzz_options {
    double seconds;
    uint64_t runs; /* 0 for no limit */
    uint64_t seed;
    size_t jobs;
    bool keep_going;
    const char *out;
    const char **corpora;
    size_t corpus_count;
};

/* libFuzzer writes into `incoming`, and whole files are moved from there into `corpus`. */
struct hp_folders {
    char *findings;
    char *corpus;
    char *incoming;
    size_t kept; /* inputs that this run added */
};

struct hp_job {
    struct hp_launch launch; /* its process is 0 between runs of the fuzzer */
    struct hp_watch watch;
};

struct hp_campaign {
    struct hp_fuzz_options options;
    struct hp_replayer replayer; /* with the subject and the summary */
    struct hp_folders folders;
    struct hp_job *jobs;
    uint64_t starts;
    bool stopping;
};

void hp_folders_make(struct hp_folders *folders, const char *out, const char *target);
void hp_folders_publish(struct hp_folders *folders);

/* Runs the jobs until time, runs or findings end them. */
void hp_campaign_run(struct hp_campaign *campaign);

/* Pursues and reports the finding that this process has just ended with. */
void hp_campaign_follow_up(struct hp_campaign *campaign, const struct hp_launch *failed);

struct hp_tally hp_campaign_tally(const struct hp_campaign *campaign);

/* How many of the compiler's counters any job's inputs have raised. */
size_t hp_campaign_reached(const struct hp_campaign *campaign);

#endif
