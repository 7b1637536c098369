/* How an allocator tells of a caller's mistake. */
#ifndef HEAPPROOF_MISUSE_H
#define HEAPPROOF_MISUSE_H

#include <stddef.h>

/* Stored traces hold these numbers, so new kinds go at the end. */
enum hp_misuse_kind {
    HP_MISUSE_DOUBLE_FREE,
    HP_MISUSE_FOREIGN_POINTER,
    HP_MISUSE_UNDERRUN, /* a byte before the block changed: a guard or the front cookie */
    HP_MISUSE_OVERRUN,  /* a byte past the block changed: a guard or the back cookie */
    HP_MISUSE_WRITE_AFTER_FREE,
    HP_MISUSE_WRONG_SIZE,
    HP_MISUSE_KINDS
};

struct hp_misuse {
    enum hp_misuse_kind kind;
    const void *block;   /* the pointer that the caller held */
    const void *byte;    /* the first damaged byte, or NULL when that is not known */
    const char *message; /* one line, valid during the report */
};

/* `report` does not return to the allocator. */
struct hp_misuse_handler {
    void *context;
    void (*report)(void *context, const struct hp_misuse *misuse);
};

#ifdef __cplusplus
extern "C" {
#endif

/* The default `report`: writes the message to standard error and aborts. It never allocates. */
void hp_misuse_abort(void *context, const struct hp_misuse *misuse);

#ifdef __cplusplus
}
#endif

#endif
