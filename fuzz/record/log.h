/* The log of allocation calls, in memory that the recorder shares with every recorded process.
 *
 * A writer claims the next event by one atomic addition and never waits. It logs a free before
 * making it and an allocation after, so no address is ever live twice in the log's order. The
 * program can write anywhere in it, so the recorder trusts none of it. */
#ifndef HP_RECORD_LOG_H
#define HP_RECORD_LOG_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Holds a path that opens the log. */
#define HP_LOG_VARIABLE "HEAPPROOF_RECORD_LOG"
#define HP_LOG_MAGIC UINT64_C(0x31676f6c70616568)

enum hp_event_kind {
    HP_EVENT_UNWRITTEN,
    HP_EVENT_ALLOC,  /* `extra` is 0, or 1 more than the logarithm of the alignment */
    HP_EVENT_CALLOC, /* `extra` is the count */
    HP_EVENT_FREE,
    /* A realloc frees and allocates, so it takes two events. `extra` in the second is the index of
     * the first. */
    HP_EVENT_RESIZING,
    HP_EVENT_RESIZED,
    HP_EVENT_NOT_RESIZED,
};

struct hp_event {
    uint64_t address;
    uint64_t size;
    uint32_t extra;
    _Atomic uint32_t tag; /* process * HP_EVENT_KINDS + kind; written last */
};

enum {
    HP_EVENT_KINDS = 8,  /* a power of two, with room for them all */
    HP_LOG_BATCH = 8192, /* events */
    HP_LOG_MAX_BATCHES = 8192,
    HP_LOG_PAGE = 64 << 10, /* the largest that a system has */
};

/* Each batch of events has a home in `events`, but new pages cost more than all the logging. So
 * the recorder lends the places that it has read to batches that have not begun. */
struct hp_log {
    uint64_t magic;
    uint64_t capacity;          /* in events: whole batches */
    _Atomic uint32_t processes; /* how many have taken a number; the first is 1 */
    int32_t map_error;          /* an errno, from a process that could not map the log */
    _Atomic uint8_t is_closed;
    alignas(64) _Atomic uint64_t claimed; /* may pass `capacity` */
    /* 0 until it is settled, and then 1 more than the number of the batch whose home it has. */
    alignas(64) _Atomic uint32_t places[HP_LOG_MAX_BATCHES];
    alignas(HP_LOG_PAGE) struct hp_event events[];
};

_Static_assert(HP_LOG_BATCH * sizeof(struct hp_event) % HP_LOG_PAGE == 0, "a batch is whole pages");

static inline struct hp_event *hp_log_batch_at(struct hp_log *log, uint32_t place)
{
    return &log->events[(size_t)(place - 1) * HP_LOG_BATCH];
}

#endif
