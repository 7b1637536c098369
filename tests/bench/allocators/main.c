/* The allocator benchmark: runs each workload on each allocator in a new process, and prints tables. */
#include "table.h"
#include "traces.h"

#include <err.h>
#include <getopt.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: allocator-bench [OPTION]... [TABLE]...\n"
    "Prints the tables named, or all of them.\n"
    "  -w, --workloads A,B  only these workloads\n"
    "  -s, --subjects A,B   only these allocators\n"
    "  -r, --rounds N       keep the best of N runs\n"
    "  -d, --docs DIR       also put the tables and the chart into DIR/allocator-speed.md\n"
    "tables:";

struct options {
    const char *home; /* the directory of the workers */
    const char *workloads;
    const char *subjects;
    const char *docs;
    unsigned rounds;
};

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *directory, const char *first, const char *second)
{
    struct path path;
    if (snprintf(path.text, PATH_MAX, "%s/%s%s", directory, first, second) >= PATH_MAX)
        errx(2, "the path %s is too long", directory);
    return path;
}

/* Whether `name` is in a list with commas. No list means all. */
static bool is_chosen(const char *list, const char *name)
{
    for (const char *item = list; item != NULL; item++) {
        const size_t length = strcspn(item, ",");
        if (length == strlen(name) && strncmp(item, name, length) == 0)
            return true;
        item += length;
        if (*item == '\0')
            return false;
    }
    return true;
}

/* The environment holds the subject's settings alone, so that the caller's cannot tilt a result. */
static void become_worker(const struct options *options, const struct plan *plan,
                          const struct subject *subject, const char *workload)
{
    clearenv();
    for (const char *const *setting = subject->settings; *setting != NULL; setting++)
        putenv((char *)*setting);
    if (subject->preload != NULL)
        setenv("LD_PRELOAD", subject->preload, 1);
    const struct path worker = path_of(".", "worker-", subject->worker);
    if (chdir(options->home) == 0)
        execl(worker.text, worker.text, workload, plan->max_size,
              plan->threads == NULL ? "1" : plan->threads, (char *)NULL);
    err(2, "%s", worker.text);
}

static void record_figures(struct table *table, size_t column, const char *workload, FILE *lines)
{
    char line[256];
    while (fgets(line, sizeof line, lines) != NULL) {
        char *rest = line;
        const char *unit = strsep(&rest, "\t");
        const char *value = strsep(&rest, "\t");
        const char *label = strsep(&rest, "\n");
        if (label != NULL && strcmp(unit, table->plan->unit) == 0)
            table_record(table, *label == '\0' ? workload : label, column, strtod(value, NULL));
    }
}

static void measure(const struct options *options, struct table *table, size_t column,
                    const char *workload, int input)
{
    int ends[2];
    const pid_t child = fflush(NULL) == 0 && pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        err(2, "starting a worker");
    if (child == 0) {
        dup2(input, STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        become_worker(options, table->plan, table->subjects[column], workload);
    }
    close(ends[1]);
    FILE *lines = fdopen(ends[0], "r");
    if (lines == NULL)
        err(2, "reading from a worker");
    record_figures(table, column, workload, lines);
    fclose(lines);

    int status = 0;
    if (waitpid(child, &status, 0) < 0 || status != 0)
        errx(1, "%s failed on %s: %s", table->subjects[column]->name, workload,
             WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "see above");
}

static void choose_columns(const struct options *options, struct table *table)
{
    for (const struct subject *subject = table->plan->subjects; subject->name != NULL; subject++) {
        if (!is_chosen(options->subjects, subject->name))
            continue;
        /* The loader would go on without a missing library, and the C library would be timed. */
        if (access(path_of(options->home, "worker-", subject->worker).text, X_OK) == 0 &&
            (subject->preload == NULL ||
             access(path_of(options->home, subject->preload, "").text, R_OK) == 0))
            table->subjects[table->columns++] = subject;
        else
            warnx("%s is not built, so it is left out", subject->name);
    }
}

/* Subjects take turns, so that a slow spell of the machine falls on all alike. Each round another
 * goes first, since in a virtual machine the first pays for memory that the host took back. */
static void run_workload(const struct options *options, struct table *table, const char *workload)
{
    const int input = open_workload_input(options->home, workload);
    if (input < 0)
        return;
    const unsigned rounds = options->rounds != 0 ? options->rounds : table->plan->rounds;
    for (unsigned round = 0; round < rounds; round++)
        for (size_t turn = 0; turn < table->columns; turn++)
            measure(options, table, (turn + round) % table->columns, workload, input);
    close(input);
}

static bool run_plan(const struct options *options, const struct plan *plan)
{
    struct table table = {.plan = plan};
    choose_columns(options, &table);
    for (const char *const *workload = plan->workloads; *workload != NULL; workload++)
        if (table.columns != 0 && is_chosen(options->workloads, *workload))
            run_workload(options, &table, *workload);
    if (table.rows == 0)
        return false;

    table_print_markdown(&table, stdout);
    putchar('\n');
    if (options->docs != NULL)
        table_update_docs(&table, options->docs);
    return true;
}

_Noreturn static void exit_with_usage(FILE *out, int status)
{
    fputs(usage, out);
    for (const struct plan *plan = plans; plan->name != NULL; plan++)
        fprintf(out, " %s", plan->name);
    fputc('\n', out);
    exit(status);
}

static unsigned parse_rounds(const char *text)
{
    char *end = NULL;
    const unsigned long rounds = strtoul(text, &end, 10);
    if (*end != '\0' || rounds == 0 || rounds > UINT_MAX)
        errx(2, "--rounds needs a positive number, not '%s'", text);
    return (unsigned)rounds;
}

static struct options parse_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"workloads", required_argument, NULL, 'w'},
        {"subjects", required_argument, NULL, 's'},
        {"rounds", required_argument, NULL, 'r'},
        {"docs", required_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    struct options options = {0};
    for (int letter; (letter = getopt_long(argc, argv, "w:s:r:d:h", known, NULL)) != -1;) {
        if (letter == 'w')
            options.workloads = optarg;
        else if (letter == 's')
            options.subjects = optarg;
        else if (letter == 'r')
            options.rounds = parse_rounds(optarg);
        else if (letter == 'd')
            options.docs = optarg;
        else
            exit_with_usage(letter == 'h' ? stdout : stderr, letter == 'h' ? 0 : 2);
    }
    if (options.docs != NULL && access(options.docs, W_OK) != 0)
        err(2, "%s", options.docs);
    return options;
}

static const struct plan *find_plan(const char *name)
{
    for (const struct plan *plan = plans; plan->name != NULL; plan++)
        if (strcmp(plan->name, name) == 0)
            return plan;
    warnx("no table is called %s", name);
    exit_with_usage(stderr, 2);
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self) == NULL)
        err(2, "/proc/self/exe");
    options.home = dirname(self);
    for (int i = optind; i < argc; i++)
        find_plan(argv[i]);

    bool any = false;
    for (int i = optind; i < argc; i++)
        any |= run_plan(&options, find_plan(argv[i]));
    for (const struct plan *plan = plans; optind == argc && plan->name != NULL; plan++)
        any |= run_plan(&options, plan);
    if (!any)
        errx(2, "no table has those workloads and subjects");
    return 0;
}
