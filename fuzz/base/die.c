/* Giving up when the harness itself cannot go on, and the allocations that end that way. */
#include "base/die.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *mailbox;
static const char *last_words;

void hp_die_adding(const char *line)
{
    last_words = line;
}

void hp_die_into(char *message)
{
    mailbox = message;
}

void hp_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (mailbox) {
        vsnprintf(mailbox, HP_MESSAGE_SIZE, format, arguments);
    } else {
        fflush(stdout);
        fputs("heapproof: ", stderr);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
        if (last_words)
            fprintf(stderr, "heapproof: %s\n", last_words);
    }
    va_end(arguments);
    _exit(HP_EXIT_TROUBLE); /* libFuzzer would take `exit` for a crash */
}

void *hp_map(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        hp_die("cannot reserve %zu MiB of address space (see ulimit -v): %s", size >> 20,
               strerror(errno));
    return pages;
}

void *hp_need(void *allocated)
{
    if (!allocated)
        hp_die("out of memory");
    return allocated;
}

char *hp_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return hp_need(length < 0 ? NULL : text);
}
