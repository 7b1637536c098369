#define _GNU_SOURCE
#if WATCH && THREADS
#include <dirent.h>
#endif
#if LOOKUP
#include <dlfcn.h>
#endif
#if STRICT && clean_failure || POSIX_MEMALIGN && clean_failure
#include <errno.h>
#endif
#if VITALS
#include <fcntl.h>
#endif
#include <malloc.h>
#if THREADS
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#endif
#if TABLE
#include <signal.h>
#endif
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#if WATCH
#include <sys/mman.h>
#include <sys/prctl.h>
#endif
#if WATCH && AGAIN
#include <sys/wait.h>
#endif
#if AGAIN
#include <time.h>
#endif
#include <unistd.h>

/* Through these pointers the compiler cannot know a result, or leave a call out. */
#insert functions
#if LOOKUP

__attribute__((unused)) static void *look_up(const char *symbol, int required)
{
    void *function = dlsym(RTLD_DEFAULT, symbol);
    if (!function && required) {
        fprintf(stderr, "no library defines %s: name one in LD_PRELOAD\n", symbol);
        _exit(2);
    }
    return function;
}
#endif
#if AGAIN

/* A fault may depend on where the system places mappings, which changes with each start. */
static void finish(int argc, char **argv)
{
    if (argc > 0 && clock() < CLOCKS_PER_SEC / 2)
        execv("/proc/self/exe", argv);
    _exit(0);
}
#endif
