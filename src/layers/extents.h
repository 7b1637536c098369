/* The free extents of a buffer, as a search tree that lives in the extents themselves.
 *
 * The tree is a treap: ordered by address, and balanced by a hash of the address. Positions and
 * lengths are in grains, and `grains[at]` is the node of the extent that starts at `at`. */
#ifndef HEAPPROOF_EXTENTS_H
#define HEAPPROOF_EXTENTS_H

#include <stdint.h>

#define HP_NO_EXTENT UINT32_MAX

struct __attribute__((may_alias)) hp_extent {
    uint32_t length;
    uint32_t longest; /* in this subtree */
    uint32_t below;
    uint32_t above;
};

struct hp_neighbours {
    uint32_t below; /* the last extent that starts before a position */
    uint32_t above; /* the first that starts at it or after */
};

static inline uint32_t hp_extents_longest(const struct hp_extent *grains, uint32_t root)
{
    return root == HP_NO_EXTENT ? 0 : grains[root].longest;
}

/* These two return the new root. */
uint32_t hp_extents_insert(struct hp_extent *grains, uint32_t root, uint32_t at, uint32_t length);
uint32_t hp_extents_remove(struct hp_extent *grains, uint32_t root, uint32_t at);

struct hp_neighbours hp_extents_around(const struct hp_extent *grains, uint32_t root, uint32_t at);

/* The first extent that starts at `from` or after and has `length` grains or more. */
uint32_t hp_extents_first_fit(const struct hp_extent *grains, uint32_t root, uint32_t from,
                              uint32_t length);

#endif
