/* heapproof report, and the same page at the end of a fuzzing run. */
#include "cli/report.h"

#include "cli/case.h"
#include "cli/commands.h"
#include "cli/draw.h"
#include "cli/show.h"
#include "engine/process.h"
#include "record/draft.h"
#include "report/page.h"
#include "trace/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE_NAME "report.html"
#define RUN_SECONDS 0.2     /* for which one finding's trace runs, to be drawn */
#define PICTURE_SECONDS 2.0 /* after which no more pictures are begun */
#define LISTING_SECONDS 5.0 /* and no more traces and programs */

enum {
    OUT = 0x100,
    MOST_TRACE_BYTES = 4 << 20,
    HANG_TIMEOUT_MS = 30,
    PART_SECONDS = 2,
};

struct gathering {
    const struct hp_subject *subject; /* NULL if the runs are those of earlier commands */
    double started;
};

struct brief {
    const struct gathering *gathering;
    const json_t *run;
    const json_t *finding;
    struct hp_trace trace;
};

static bool succeeds(pid_t child)
{
    int status = 1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0;
}

static void write_trace(FILE *out, const struct brief *brief)
{
    hp_text_print(out, &brief->trace, "");
}

static void write_program(FILE *out, const struct brief *brief)
{
    hp_show_program(out, &brief->trace, hp_member_text(brief->finding, "property"),
                    json_string_value(json_object_get(brief->run, "arguments")),
                    json_string_value(json_object_get(brief->run, "functions")));
}

/* No program or library is run merely because a file of results names it. */
static void write_picture(FILE *out, const struct brief *brief)
{
    struct hp_subject subject = brief->gathering->subject
                                    ? *brief->gathering->subject
                                    : hp_show_subject(hp_member_text(brief->run, "arguments"));
    if (!brief->gathering->subject && !subject.built_in)
        _exit(HP_EXIT_TROUBLE);
    if (hp_property_named(hp_member_text(brief->finding, "property")) == HP_NO_HANG)
        subject.settings.timeout_ms = HP_MIN(subject.settings.timeout_ms, HANG_TIMEOUT_MS);
    struct hp_launch server = hp_server_start(&subject, false);
    hp_draw(out, &server, &subject, &brief->trace, hp_now() + RUN_SECONDS);
    hp_launch_end(&server);
}

/* What `write` makes of the finding's trace, or NULL if that fails or takes too long. */
static char *part(void (*write)(FILE *out, const struct brief *brief), struct brief brief)
{
    const int file = memfd_create("part", MFD_CLOEXEC);
    fflush(NULL);
    const pid_t child = file < 0 ? -1 : hp_process_fork();
    if (child == 0) {
        FILE *out = hp_need(fdopen(file, "w"));
        alarm(PART_SECONDS);
        hp_trace_load(&brief.trace, hp_member_text(brief.finding, "file"));
        write(out, &brief);
        _exit(ferror(out) || fclose(out) != 0);
    }
    char *path = hp_format("/proc/self/fd/%d", file);
    char *text = succeeds(child) ? hp_file_read(path).data : NULL;
    free(path);
    close(file);
    return text;
}

static struct hp_dossier gather(void *context, const json_t *run, const json_t *finding)
{
    const struct gathering *gathering = context;
    const struct brief brief = {.gathering = gathering, .run = run, .finding = finding};
    struct hp_dossier dossier = {0};
    struct stat file;
    if (stat(hp_member_text(finding, "file"), &file) != 0 || !S_ISREG(file.st_mode) ||
        file.st_size > MOST_TRACE_BYTES || hp_now() > gathering->started + LISTING_SECONDS)
        return dossier;
    dossier.trace = part(write_trace, brief);
    if (!dossier.trace)
        return dossier;
    dossier.program = part(write_program, brief);
    if (!hp_interrupted && hp_now() < gathering->started + PICTURE_SECONDS)
        dossier.picture = part(write_picture, brief);
    return dossier;
}

static void write_page(struct hp_results results, const struct hp_subject *subject,
                       const char *path)
{
    struct gathering gathering = {subject, hp_now()};
    results.dossier = gather;
    results.context = &gathering;
    signal(SIGXFSZ, SIG_IGN); /* so that a write past `ulimit -f` only fails */
    struct hp_draft draft = hp_draft_open(path);
    hp_page_write(draft.out, &results);
    hp_draft_finish(&draft);
}

char *hp_report_leave(json_t *run, const struct hp_subject *subject, const char *folder)
{
    char *path = hp_format("%s/" PAGE_NAME, folder);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        write_page((struct hp_results){.runs = json_pack("[O]", run)}, subject, path);
        _exit(HP_EXIT_CLEAN);
    }
    if (succeeds(child))
        return path;
    fprintf(stderr, "heapproof: this run leaves no %s\n", path);
    unlink(path); /* an earlier run's would be taken for it */
    free(path);
    return NULL;
}

struct request {
    struct hp_results results;
    const char *folder;
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct request *request = state->input;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a FILE of results, as --json prints them");
    else if (key == OUT && !*argument)
        argp_error(state, "--out takes the name of a folder");
    else if (key == OUT)
        request->folder = argument;
    else if (key == ARGP_KEY_ARG)
        hp_results_read(&request->results, argument);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* Jansson takes lack of memory for a syntax error, or for a member that is missing. */
static void *allocate(size_t size)
{
    return hp_need(malloc(size));
}

int hp_cli_report(int argc, char **argv)
{
    static const struct argp_option table[] = {
        {"out", OUT, "DIR", 0, "write " PAGE_NAME " here (" HP_DEFAULT_OUT ")", 0},
        {0},
    };
    const struct argp command = {
        .options = table,
        .parser = parse_option,
        .args_doc = "FILE...",
        .doc = "Make one HTML page of the JSON results of fuzzing, replays, proofs and coverage.",
    };
    json_set_alloc_funcs(allocate, free);
    struct request request = {{.runs = json_array()}, HP_DEFAULT_OUT};
    argp_parse(&command, argc, argv, 0, NULL, &request);
    hp_folder_make(request.folder);
    char *path = hp_format("%s/" PAGE_NAME, request.folder);
    write_page(request.results, NULL, path);
    printf("report: %s\n", path);
    free(path);
    json_decref(request.results.runs);
    json_decref(request.results.proofs);
    json_decref(request.results.coverage);
    return HP_EXIT_CLEAN;
}
