/* How a group of the small-block heap lies in memory.
 *
 * Its eight pages are an array of 16-byte granules. A block runs from a `start` granule to an `end`
 * granule and shares each with a neighbour, so its size is `end - start` granules:
 *
 *            start                 start + 1 ... end - 1                 end
 *     | .... .... back FRONT |     payload               | payload   payload BACK front |   live
 *     | .... .... back FRONT |                           | next     previous BACK front |   free
 *
 * A free block is known by its end. So it keeps its place on a list while blocks are cut from its
 * start or merged into it. A page's first `back` and last `front` are fences. */
#ifndef HEAPPROOF_CORE_GROUP_LAYOUT_H
#define HEAPPROOF_CORE_GROUP_LAYOUT_H

#include <stdint.h>

#define HP_GRANULE_BYTES 16U
#define HP_PAGE_GRANULES 256U
#define HP_GROUP_PAGES 8U
#define HP_GROUP_GRANULES 2048U
#define HP_GROUP_LISTS 64U

/* A cookie is the block's size in bytes, plus this while it is live. A fence looks live. */
#define HP_COOKIE_LIVE 1U
#define HP_COOKIE_FENCE 0xffffffffU

struct __attribute__((may_alias)) hp_granule {
    uint32_t next, previous; /* the ends of list neighbours; 0, where no block ends, for none */
    uint32_t back;           /* the cookie of the block that ends here */
    uint32_t front;          /* the cookie of the block that starts here */
};

struct hp_group_pages {
    struct hp_granule at[HP_GROUP_GRANULES];
};

/* List i holds the free blocks of i + 1 granules, and the last list all larger ones too. */
struct hp_group {
    uint64_t stocked; /* bit i: list i has a block */
    uint32_t live;    /* how many blocks are */
    uint16_t heads[HP_GROUP_LISTS];
};

#endif
