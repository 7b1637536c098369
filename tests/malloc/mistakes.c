/* Makes the mistake that its argument names, for the drop-in to report. */
#define _GNU_SOURCE
#include "../programs/opaque.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char *make_widget(size_t size)
{
    char *block = call_malloc(size);
    block[0] = 'w';
    return block;
}

/* Long enough for the thread to have a cache. */
static void warm_up(void)
{
    for (int i = 0; i < 100; i++)
        call_free(make_widget(24));
}

static void *free_in_a_thread(void *block)
{
    warm_up();
    call_free(block);
    return NULL;
}

static void double_free(char *block)
{
    char *other = make_widget(24);
    call_free(block);
    call_free(other);
    call_free(block);
}

static void double_free_across_threads(char *block)
{
    call_free(block);
    pthread_t thread;
    if (pthread_create(&thread, NULL, free_in_a_thread, block) == 0)
        pthread_join(thread, NULL);
}

static void double_free_after_many(char *block)
{
    static char *others[3000];
    for (size_t i = 0; i < 3000; i++)
        others[i] = make_widget(24);
    call_free(block);
    for (size_t i = 1000; i < 3000; i++)
        call_free(others[i]);
    call_free(block);
}

/* As a destructor that runs twice does. */
static void double_free_after_a_write(char *block)
{
    call_free(block);
    memset(block, 0, 8);
    call_free(block);
    make_widget(24);
    make_widget(24);
}

static void realloc_after_free(char *block)
{
    call_free(block);
    call_realloc(block, 20);
}

static void inner_pointer(char *block)
{
    memset(block, 0, 24);
    call_free(block + 16);
}

static void overrun(char *block)
{
    block[24] = 0;
    call_free(block);
}

static void underrun(char *block)
{
    block[-1] = 1;
    call_free(block);
}

static void write_after_free(char *block)
{
    call_free(block);
    block[20] = 0;
}

static void sized_free(void *block, size_t size)
{
    void (*function)(void *, size_t) = NULL;
    *(void **)&function = dlsym(RTLD_DEFAULT, "free_sized");
    function(block, size);
}

static void wrong_size(char *block)
{
    sized_free(block, 23);
}

static void leak(char *block)
{
    make_widget(6);
    call_strdup(memcpy(block, "abc", 4));
    puts("done");
}

static atomic_bool is_flushing;

/* Runs while `fflush(NULL)` holds the C library's list of streams. */
static ssize_t write_slowly(void *cookie, const char *bytes, size_t size)
{
    (void)cookie, (void)bytes;
    is_flushing = true;
    usleep(200 * 1000);
    call_free(make_widget(24));
    return (ssize_t)size;
}

static void *flush_every_stream(void *unused)
{
    fflush(NULL);
    pause();
    return unused;
}

static void leak_during_a_flush(char *block)
{
    alarm(20);
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly});
    pthread_t thread;
    if (!stream || fputc(block[0], stream) == EOF ||
        pthread_create(&thread, NULL, flush_every_stream, NULL) != 0)
        _exit(1);
    while (!is_flushing)
        usleep(1000);
}

/* No mistake: whatever `realloc` returns is an ordinary block. */
static void sized_free_after_realloc(char *block)
{
    sized_free(block, 24);
    sized_free(call_realloc(call_aligned_alloc(64, 64), 100), 100);
    sized_free(call_realloc(call_aligned_alloc(64, 64000), 70000), 70000);
}

/* No mistake, though the C library keeps buffers, a locale, a time zone and a thread's stack. */
static void none(char *block)
{
    setlocale(LC_ALL, "C.UTF-8");
    tzset();
    puts(strerror(12345));
    dlopen("libm.so.6", RTLD_NOW);
    if (fflush(stdout) == 0 && fork() == 0)
        exit(0);
    wait(NULL);
    pthread_t thread;
    if (pthread_create(&thread, NULL, free_in_a_thread, block) == 0)
        pthread_join(thread, NULL);
}

static void allocate_and_exit(int signal_number)
{
    call_free(make_widget(700));
    _exit(128 + signal_number);
}

#define MISTAKE(name) {#name, name}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(char *block);
    } mistakes[] = {
        MISTAKE(double_free),
        MISTAKE(double_free_across_threads),
        MISTAKE(double_free_after_many),
        MISTAKE(double_free_after_a_write),
        MISTAKE(realloc_after_free),
        MISTAKE(inner_pointer),
        MISTAKE(overrun),
        MISTAKE(underrun),
        MISTAKE(write_after_free),
        MISTAKE(wrong_size),
        MISTAKE(leak),
        MISTAKE(leak_during_a_flush),
        MISTAKE(sized_free_after_realloc),
        MISTAKE(none),
    };
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = allocate_and_exit}, NULL);
    warm_up();
    for (size_t i = 0; argc == 2 && i < sizeof mistakes / sizeof *mistakes; i++) {
        if (strcmp(argv[1], mistakes[i].name) == 0) {
            mistakes[i].make(make_widget(24));
            return 0;
        }
    }
    return 2;
}
