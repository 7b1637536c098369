/* Pages and locks. No call here changes errno. */
#ifndef FAULTY_OS_H
#define FAULTY_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE (4 * KIB)
#define GRAIN ((size_t)16) /* the alignment of every block */

static inline size_t round_up(size_t value, size_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* Bytes from `address` up to the next multiple. */
static inline size_t gap_to(const void *address, size_t power_of_two)
{
    return -(uintptr_t)address & (power_of_two - 1);
}

static inline void *align_down(void *address, size_t power_of_two)
{
    return (char *)address - ((uintptr_t)address & (power_of_two - 1));
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline unsigned floor_log2(size_t value)
{
    return 63U - (unsigned)__builtin_clzll(value);
}

/* Each returns zeroed pages, or NULL if the system refuses. */
char *os_map(size_t length);
char *os_map_aligned(size_t length, size_t alignment, size_t offset); /* aligned at `offset` */

char *os_remap(char *start, size_t old_length, size_t length); /* NULL: nothing has changed */
void os_unmap(char *start, size_t length);
void os_zero(char *start, size_t length);

/* Taken in this order. None is held in the child of a fork. */
enum lock {
    LOCK_FRONT, /* for a heap that wraps or replaces the base */
    LOCK_ORPHANS,
    LOCK_SPANS,
    LOCK_MAPPINGS,
    LOCKS,
};

void os_lock(enum lock lock);
void os_unlock(enum lock lock);

#endif
