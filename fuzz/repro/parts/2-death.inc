
static const char *volatile blame = "no_crash"; /* what a crash now would break */

static void on_signal(int number)
{
    fprintf(stderr, "%s broken at step %td: signal %d\n", blame, now - trace + 1, number);
    raise(number);
}

static void on_early_exit(void)
{
    BROKEN(blame, "%s", "the allocator called exit");
}

static void catch_crashes(void)
{
    static char stack[1 << 17];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
    const struct sigaction action = {.sa_handler = on_signal,
                                     .sa_flags = (int)(SA_RESETHAND | SA_ONSTACK)};
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    atexit(on_early_exit);
}
#if VITALS

struct vitals {
    char state;
    unsigned long ticks, bytes[2]; /* mapped and resident */
};

static struct vitals vitals_of(pid_t process)
{
    struct vitals is = {0};
    char path[32], text[1024] = ")";
    unsigned long user = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    const int file = open(path, O_RDONLY);
    if (read(file, text, sizeof text - 1) > 0)
        sscanf(strrchr(text, ')'),
               ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lu %lu %*s %*s %*s %*s %*s %*s %*s "
               "%lu %lu",
               &is.state, &user, &is.ticks, &is.bytes[0], &is.bytes[1]);
    close(file);
    is.ticks += user;
    is.bytes[1] *= (unsigned long)getpagesize();
    return is;
}
#endif
#if WATCH

static volatile struct {
    const struct step *now;
    uint64_t calls;
    size_t due; /* the most memory that the live blocks have explained */
    int giant;  /* to touch all of a giant block is no fault, but too much for the machine */
} *progress;

#if THREADS
/* The first thread sleeps while another has its turn, and that one may be waiting for a core. */
static int all_asleep(pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process);
    DIR *tasks = opendir(path);
    const struct dirent *task = tasks ? readdir(tasks) : NULL;
    while (task && (task->d_name[0] == '.' || vitals_of(atoi(task->d_name)).state == 'S'))
        task = readdir(tasks);
    if (tasks)
        closedir(tasks);
    return !task;
}

#endif
/* A child ends this process if a call hangs or eats all memory. Waiting for a core is no hang. */
static pid_t watch(void)
{
    const pid_t runner = getpid();
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    progress->now = now;
    const pid_t child = fork();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const size_t half_the_machine = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize() / 2;
    const size_t limit = ((size_t)MEMORY_MIB << 20) + sizeof trace;
    struct vitals was = {0};
    uint64_t calls = 0, stalled_ms = 0;
    for (; getppid() == runner; usleep(10000)) {
        const struct vitals is = vitals_of(runner);
#if THREADS
        stalled_ms += all_asleep(runner) ? 10 : (is.ticks - was.ticks) * 10;
#else
        stalled_ms += is.state == 'S' ? 10 : (is.ticks - was.ticks) * 10;
#endif
        if (progress->calls != calls || is.bytes[1] > was.bytes[1] + (64 << 10))
            stalled_ms = 0;
        calls = progress->calls;
        was = is;
        const int unexplained = is.bytes[1] > limit + progress->due;
        const int too_much = unexplained || (is.bytes[1] > limit && is.bytes[1] > half_the_machine);
        if (stalled_ms <= TIMEOUT_MS && !too_much)
            continue;
        fprintf(stderr, "%s at step %td: %s\n",
                stalled_ms > TIMEOUT_MS           ? "no_hang broken"
                : unexplained && !progress->giant ? "bounded_growth broken"
                                                  : "gave up",
                progress->now - trace + 1,
                stalled_ms > TIMEOUT_MS ? "the call does not return" : "too much memory is in use");
        kill(runner, SIGKILL);
        break;
    }
    _exit(0);
}
#endif
#if REFUSE

#insert syscalls

static uint64_t grants_left, refusals_left, refused;

static bool refuses(void *context)
{
    (void)context;
    if (!refusals_left || (grants_left && grants_left--))
        return false;
    refusals_left--;
    refused++;
    return true;
}
#endif
