/* Ends the program over a caller's mistake. */
#define _POSIX_C_SOURCE 200809L
#include <heapproof/misuse.h>

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

void hp_misuse_abort(void *context, const struct hp_misuse *misuse)
{
    (void)context;
    char prefix[] = "heapproof: ";
    char newline[] = "\n";
    const struct iovec line[] = {
        {prefix, sizeof prefix - 1},
        {(char *)misuse->message, strlen(misuse->message)},
        {newline, sizeof newline - 1},
    };
    const ssize_t written = writev(STDERR_FILENO, line, sizeof line / sizeof *line);
    (void)written; /* there is nowhere left to complain */
    abort();
}
