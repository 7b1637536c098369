/* Turns the events of a log into a text trace, in which blocks have names and no addresses. */
#ifndef HP_RECORD_WRITER_H
#define HP_RECORD_WRITER_H

#include "record/log.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum hp_writer_state {
    HP_WRITER_OPEN,
    HP_WRITER_OPERATION_LIMIT,
    HP_WRITER_LIVE_LIMIT,
    HP_WRITER_LOG_FULL,
    HP_WRITER_LOG_DAMAGED,
    HP_WRITER_OUT_OF_MEMORY,
};

/* Set the first two members, and zero the rest. Its table lasts as long as the process. */
struct hp_writer {
    FILE *out;
    uint64_t max_operations;

    enum hp_writer_state state;
    uint64_t operations;
    struct hp_named_block *slots; /* the live blocks, hashed by process and address */
    size_t capacity, live;
    uint32_t *spare_names; /* of freed blocks; a stack, which follows the slots */
    uint32_t spare_count;
};

/* `batch` holds the events with indices from `first` to before `end`. Returns the index of the
 * first that it did not take: an unwritten one, or the one at which `state` changed. */
uint64_t hp_writer_take(struct hp_writer *writer, const struct hp_event *batch, uint64_t first,
                        uint64_t end);

#endif
