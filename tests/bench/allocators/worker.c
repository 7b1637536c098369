/* Runs one workload on the allocator that it is linked with, and prints each figure as a line:
 * unit, value and label, with tabs between. */
#define _DEFAULT_SOURCE
#include "worker.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 64

struct job {
    const struct workload *workload;
    pthread_t thread;
    struct run run;
};

/* A field of /proc/self/status, read without allocating. */
static size_t status_bytes(const char *field)
{
    char text[8192] = "";
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, text, sizeof text - 1) < 0)
        err(2, "/proc/self/status");
    close(file);
    const char *line = strstr(text, field);
    if (line == NULL)
        errx(2, "/proc/self/status has no %s", field);
    return strtoul(line + strlen(field), NULL, 10) << 10;
}

static size_t resident_bytes(void)
{
    return status_bytes("RssAnon:");
}

void *scratch(struct run *run, size_t count, size_t size)
{
    const size_t before = resident_bytes();
    const size_t bytes = count * size;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        err(2, "mapping %zu bytes", bytes);
    (void)madvise(memory, bytes, MADV_HUGEPAGE);
    memset(memory, 0, bytes);
    run->baseline += resident_bytes() - before;
    return memory;
}

const struct call *read_calls(struct run *run, size_t *count)
{
    const off_t size = lseek(STDIN_FILENO, 0, SEEK_END);
    if (size < (off_t)sizeof(struct call))
        errx(2, "standard input is not a file of calls");
    struct call *calls = scratch(run, (size_t)size, 1);
    if (pread(STDIN_FILENO, calls, (size_t)size, 0) != size)
        err(2, "reading the calls");
    *count = (size_t)size / sizeof *calls;
    return calls;
}

/* CPU time hides other programs, but it would also hide the time that threads wait for a lock. */
static double now(const struct run *run)
{
    struct timespec time;
    clock_gettime(run->threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

void start_clock(struct run *run)
{
    run->started = now(run);
}

void stop_clock(struct run *run, size_t pairs)
{
    run->nanoseconds += now(run) - run->started;
    run->pairs += pairs;
}

void report_resident(const struct run *run, const char *label)
{
    printf("MiB\t%f\t%s\n", ((double)resident_bytes() - (double)run->baseline) / (1 << 20), label);
}

void report_peak(const struct run *run, size_t live_bytes)
{
    const size_t peak = status_bytes("VmHWM:") - status_bytes("RssFile:") - run->baseline;
    printf("%%\t%f\t\n", 100 * (double)peak / (double)live_bytes);
}

/* Sizes up to 128 are spread evenly. Over a wider range each doubling is as likely as the next,
 * since programs make far more small requests than large ones. */
static void choose_sizes(struct run *run)
{
    size_t total = 0;
    for (size_t i = 0; i < SIZE_CHOICES; i++) {
        const uint64_t random = next_random(&run->random);
        const double fraction = (double)pick_index(random, 1001) / 1000;
        const size_t size = run->max_size <= 128
                                ? 8 + pick_index(random, run->max_size - 7)
                                : (size_t)lround(8 * pow((double)run->max_size / 8, fraction));
        run->sizes[i] = (uint16_t)size;
        total += size;
    }
    run->mean_size = total / SIZE_CHOICES;
}

static const struct workload *find_workload(const char *name)
{
    for (const struct workload *workload = workloads; workload->name != NULL; workload++)
        if (strcmp(workload->name, name) == 0)
            return workload;
    errx(2, "no workload is called %s", name);
}

static unsigned number(const char *text, unsigned least, unsigned most)
{
    char *end = NULL;
    const unsigned long value = strtoul(text, &end, 10);
    if (*end != '\0' || value < least || value > most)
        errx(2, "'%s' is not a number from %u to %u", text, least, most);
    return (unsigned)value;
}

static void *work(void *context)
{
    struct job *job = context;
    choose_sizes(&job->run);
    job->run.baseline = resident_bytes();
    job->workload->run(&job->run);
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: %s WORKLOAD[:ARGUMENT] MAX-SIZE THREADS", argv[0]);
    char *argument = argv[1];
    const struct workload *workload = find_workload(strsep(&argument, ":"));
    const size_t max_size = number(argv[2], 128, UINT16_MAX);
    const unsigned threads = number(argv[3], 1, MAX_THREADS);
    (void)setvbuf(stdout, NULL, _IONBF, 0); /* a buffer would come from the allocator under test */

    static struct job jobs[MAX_THREADS];
    for (unsigned i = threads; i-- > 0;) {
        jobs[i].workload = workload;
        jobs[i].run = (struct run){.argument = argument == NULL ? "" : argument,
                                   .max_size = max_size,
                                   .random = i + 1,
                                   .threads = threads};
        if (i > 0 && pthread_create(&jobs[i].thread, NULL, work, &jobs[i]) != 0)
            errx(2, "cannot start a thread");
    }
    work(&jobs[0]);

    double nanoseconds = 0;
    size_t pairs = 0;
    for (unsigned i = 0; i < threads; i++) {
        if (i > 0)
            pthread_join(jobs[i].thread, NULL);
        nanoseconds += jobs[i].run.nanoseconds;
        pairs += jobs[i].run.pairs;
    }
    if (pairs != 0)
        printf("ns\t%f\t\n", nanoseconds / (double)pairs);
    return 0;
}
