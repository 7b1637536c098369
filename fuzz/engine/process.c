/* Starts processes, and reads what the kernel says of them. */
#include "engine/process.h"

#include "base/die.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

/* As proc(5) numbers the fields of /proc/PID/stat. */
enum {
    FIRST_NUMBER = 4,
    MINOR_FAULTS = 10,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    MAPPED_BYTES = 23,
    RESIDENT_PAGES = 24,
};

struct hp_vitals hp_process_vitals(pid_t process)
{
    char text[1024];
    snprintf(text, sizeof text, "/proc/%d/stat", process);
    const int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (struct hp_vitals){0};
    const ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[HP_MAX(length, 0)] = '\0';
    char *next = strrchr(text, ')'); /* the name before it may hold anything */
    if (!next)
        return (struct hp_vitals){0};
    const char state = next[2];
    next += 3;
    uint64_t fields[RESIDENT_PAGES + 1] = {0};
    for (size_t i = FIRST_NUMBER; i < HP_COUNT(fields); i++)
        fields[i] = strtoull(next, &next, 10);
    return (struct hp_vitals){
        .sleeping = state == 'S',
        .cpu_ms =
            (fields[USER_TICKS] + fields[SYSTEM_TICKS]) * 1000 / (uint64_t)sysconf(_SC_CLK_TCK),
        .page_faults = fields[MINOR_FAULTS],
        .mapped = fields[MAPPED_BYTES],
        .resident = fields[RESIDENT_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE),
    };
}

bool hp_process_all_asleep(pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *threads = opendir(path);
    if (!threads)
        return false;
    const struct dirent *entry = readdir(threads);
    while (entry && (entry->d_name[0] == '.' ||
                     hp_process_vitals((pid_t)strtol(entry->d_name, NULL, 10)).sleeping))
        entry = readdir(threads);
    closedir(threads);
    return !entry;
}

pid_t hp_process_fork(void)
{
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        hp_die("cannot start a process: %s", strerror(errno));
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(HP_EXIT_TROUBLE);
    return child;
}

double hp_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
