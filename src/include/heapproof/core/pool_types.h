/* The data that the pool's proved core works on. Not for direct use: see <heapproof/pool.h>. */
#ifndef HEAPPROOF_CORE_POOL_TYPES_H
#define HEAPPROOF_CORE_POOL_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_GRAIN 8    /* bytes */
#define HP_CLASSES 16 /* a block of class k has k grains */
#define HP_RESERVE 0  /* the reserve is kept as the run of class 0 */
#define HP_POOL_MAX_SMALL 128

#define HP_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* One grain. The fast path is inlined into code that keeps other types here, hence `may_alias`. */
struct __attribute__((may_alias, aligned(HP_GRAIN))) hp_cell {
    struct hp_cell *link;
};

struct hp_span {
    struct hp_cell *start;
    size_t grains;
};

/* Grains [from, to) of a chunk. */
struct hp_range {
    size_t from;
    size_t to;
};

/* Each class has a LIFO list of at most `cap[k]` blocks, and under it a run, [next, end), of touching
 * blocks that have no links yet. The fields are separate arrays so that a class indexes each. */
struct hp_lists {
    struct hp_cell *head[HP_CLASSES + 1];
    struct hp_cell *next[HP_CLASSES + 1];
    struct hp_cell *end[HP_CLASSES + 1];
    size_t room[HP_CLASSES + 1]; /* `cap` less the length of the list */
    size_t cap[HP_CLASSES + 1];
};

/* A bit for each grain of a chunk, set when the grain is free and on no list and in no run. */
struct hp_bitmap {
    struct hp_cell *cells;
    size_t grains;
    uint64_t *words;
};

#endif
