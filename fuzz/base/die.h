/* Giving up when the harness itself cannot go on, and the allocations that end that way. */
#ifndef HP_BASE_DIE_H
#define HP_BASE_DIE_H

#include <stddef.h>

#define HP_COUNT(array) (sizeof(array) / sizeof *(array))
#define HP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define HP_PRINTF(text, first) __attribute__((format(printf, text, first)))

enum hp_exit {
    HP_EXIT_CLEAN,
    HP_EXIT_FINDING,
    HP_EXIT_TROUBLE,
};

enum {
    HP_MESSAGE_SIZE = 1024
};

/* Prints the cause and exits with HP_EXIT_TROUBLE. */
_Noreturn void hp_die(const char *format, ...) HP_PRINTF(1, 2);

/* From now on `hp_die` writes into these HP_MESSAGE_SIZE bytes instead, for another process. */
void hp_die_into(char *message);

/* From now on `hp_die` prints this line after the cause; NULL for none. */
void hp_die_adding(const char *line);

/* Zeroed pages that cost nothing until touched. They come from no allocator under test. */
void *hp_map(size_t size);

void *hp_need(void *allocated);
char *hp_format(const char *format, ...) HP_PRINTF(1, 2);

#endif
