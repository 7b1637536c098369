/* A queue of blocks that the caller has freed and the base has not yet been given. */
#ifndef FAULTY_HELD_H
#define FAULTY_HELD_H

#include "heap.h"

/* Linked through the blocks' first words. The caller locks. */
struct held {
    void **oldest, **newest;
    size_t bytes;
};

static inline void held_add(struct held *held, void *block)
{
    if (held->bytes)
        *held->newest = block;
    else
        held->oldest = (void **)block;
    held->newest = (void **)block;
    held->bytes += base_usable(block);
}

/* Frees the oldest blocks until at most `bytes` are held. */
static inline void held_reduce(struct held *held, size_t bytes)
{
    while (held->bytes > bytes) {
        void *block = (void *)held->oldest;
        held->oldest = (void **)*held->oldest;
        held->bytes -= base_usable(block);
        base_free(block);
    }
}

#endif
