/* Runs one trigger twice: it must pass on the base, and break a listed property on the module. */
#include "trigger.h"

#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the child: what it is to be reported as if it ends now. */
static const char *volatile *verdict;
static const char sound[] = "sound";

void require(bool holds, const char *property)
{
    if (!holds) {
        *verdict = property;
        _exit(0);
    }
}

void *filled_block(size_t size)
{
    void *block = lib.malloc(size);
    require(block != NULL, "no_needless_failure");
    return memset(block, PATTERN, size);
}

void require_aligned(const void *block, size_t alignment)
{
    require((uintptr_t)block % alignment == 0, "aligned");
}

void require_usable(void *block, size_t size)
{
    require(!block || lib.malloc_usable_size(block) >= size, "size_honoured");
}

void require_zeroed(size_t size)
{
    const void *block = lib.calloc(1, size);
    require(!block || is_filled(block, size, 0), "zeroed");
}

void require_disjoint(void *first, void *second)
{
    require((uintptr_t)first + lib.malloc_usable_size(first) <= (uintptr_t)second ||
                (uintptr_t)second + lib.malloc_usable_size(second) <= (uintptr_t)first,
            "no_overlap");
}

void require_many_keep_contents(size_t count, size_t size)
{
    enum {
        MOST = 4096,
        BYTES = 251
    };
    static void *blocks[MOST];
    if (count > MOST)
        errx(2, "at most %d blocks", MOST);
    for (size_t i = 0; i < count; i++)
        blocks[i] = memset(filled_block(size), (int)(i % BYTES), size);
    for (size_t i = 0; i < count; i++) {
        require(is_filled(blocks[i], size, (unsigned char)(i % BYTES)), "contents_kept");
        lib.free(blocks[i]);
    }
}

void require_levels_off(void (*round)(void), int rounds)
{
    size_t mapped[3];
    for (int window = 0; window < 3; window++) {
        for (int i = 0; i < rounds; i++)
            round();
        mapped[window] = mapped_bytes();
    }
    require(mapped[1] < mapped[0] + MIB || mapped[2] < mapped[1] + MIB, "bounded_growth");
}

static void *call(void *work)
{
    (*(void (**)(void))work)();
    return NULL;
}

void on_new_thread(void (*work)(void))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, call, (void *)&work) != 0 || pthread_join(thread, NULL) != 0)
        errx(2, "cannot run a thread");
}

static const char *run(void (*trigger)(void), const char *path, unsigned seconds)
{
    *verdict = "no_crash";
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        load_library(path, "");
        alarm(seconds);
        trigger();
        require(false, sound);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        err(2, "cannot run a process");
    if (WIFEXITED(status) && WEXITSTATUS(status) != 0)
        exit(2);
    return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM ? "no_hang" : *verdict;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        errx(2, "usage: faulty-trigger NAME PROPERTY[,PROPERTY...] BASE.so MODULE.so");
    char symbol[128];
    (void)snprintf(symbol, sizeof symbol, "trigger_%s", argv[1]);
    void (*trigger)(void) = NULL;
    *(void **)&trigger = dlsym(RTLD_DEFAULT, symbol);
    if (!trigger)
        errx(2, "there is no TRIGGER(%s)", argv[1]);
    void *shared =
        mmap(NULL, sizeof *verdict, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        err(2, "mmap");
    verdict = (const char *volatile *)shared;

    const char *on_base = run(trigger, argv[3], 60);
    const char *on_module = run(trigger, argv[4], strstr(argv[2], "no_hang") ? 1 : 60);
    printf("base: %s\n%s: %s\n", on_base, argv[1], on_module);
    return on_base == sound && strstr(argv[2], on_module) ? 0 : 1;
}
