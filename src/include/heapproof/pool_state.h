/* What a `struct hp_pool` holds, so that a caller can own one. Every field is private. */
#ifndef HEAPPROOF_POOL_STATE_H
#define HEAPPROOF_POOL_STATE_H

#include <heapproof/allocator.h>
#include <heapproof/core/pool_types.h>

#define HP_POOL_OWN_BUCKETS 16

struct hp_chunk;
struct hp_large;

/* A pool's chunks, oldest first, and a hash table that finds one from an address inside it. */
struct hp_chunks {
    struct hp_chunk **table; /* NULL while `own_table` serves */
    size_t mask;             /* buckets less one */
    uint32_t orders;         /* bit n: some chunk has at most 2^n bytes, and over half of that */
    uint32_t top_order;
    struct hp_chunk *oldest;
    struct hp_chunk *newest;
    size_t count;
    size_t grains; /* that can be handed out */
    size_t bytes;  /* from the upstream, with headers, bitmaps and the table */
    struct hp_allocator upstream;
    struct hp_chunk *own_table[HP_POOL_OWN_BUCKETS];
};

/* How far one class has searched the bitmaps. */
struct hp_cursor {
    struct hp_chunk *chunk; /* NULL once the pass is over */
    size_t grain;
    uint64_t began; /* `spilled` when the pass began */
};

/* The blocks that are too large, or too strictly aligned, for a class. */
struct hp_first_level {
    struct hp_large *newest;
    size_t live;  /* bytes that were asked for */
    size_t bytes; /* from the upstream */
    struct hp_allocator upstream;
};

/* Nothing points into a pool, so it may be moved. */
struct hp_pool {
    /* The inline calls use lists[0]. A guarded pool leaves that empty and without room, and uses
     * lists[1], so that every call reaches the library however the caller was compiled. */
    struct hp_lists lists[2];
    bool guarded;
    uint64_t spilled;  /* grains that ever went into the bitmaps */
    uint64_t unmarked; /* and that ever came out */
    size_t list_cap;   /* the least cap of any list */
    size_t chunk_limit;
    struct hp_chunks chunks;
    struct hp_cursor cursors[HP_CLASSES + 1];
    struct hp_first_level first_level;
    struct hp_oom_handler oom;
};

#endif
