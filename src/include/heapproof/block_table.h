/* A part of the heap and of the debug heap, which is here only because they embed it. */
#ifndef HEAPPROOF_BLOCK_TABLE_H
#define HEAPPROOF_BLOCK_TABLE_H

#include <stddef.h>

/* Blocks by their address. All zeros is an empty table. The fields are private. */
struct hp_block_table {
    struct hp_block_entry *slots;
    size_t capacity, count;
};

#endif
