/* Keeps the tree of a buffer's free extents. */
#include "extents.h"

/* NOLINTBEGIN(misc-no-recursion): the depth is the tree's, about twice the log of its size. */

/* A node outranks all in its subtree. Each step is invertible, so no two ranks are equal. */
static uint32_t rank(uint32_t at)
{
    const uint64_t golden_ratio = 0x9e3779b1;
    for (int round = 0; round < 3; round++)
        at = (uint32_t)((at ^ at >> 15) * golden_ratio);
    return at;
}

static uint32_t max(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static uint32_t refresh(struct hp_extent *grains, uint32_t at)
{
    struct hp_extent *node = &grains[at];
    node->longest = max(node->length, max(hp_extents_longest(grains, node->below),
                                          hp_extents_longest(grains, node->above)));
    return at;
}

/* Makes two trees of one: the extents before `at`, and the rest. */
static struct hp_neighbours split(struct hp_extent *grains, uint32_t root, uint32_t at)
{
    if (root == HP_NO_EXTENT)
        return (struct hp_neighbours){HP_NO_EXTENT, HP_NO_EXTENT};
    struct hp_extent *node = &grains[root];
    struct hp_neighbours halves = split(grains, root < at ? node->above : node->below, at);
    if (root < at) {
        node->above = halves.below;
        halves.below = refresh(grains, root);
    } else {
        node->below = halves.above;
        halves.above = refresh(grains, root);
    }
    return halves;
}

/* Makes one tree of two, where all of `low` lies before all of `high`. */
static uint32_t join(struct hp_extent *grains, uint32_t low, uint32_t high)
{
    if (low == HP_NO_EXTENT)
        return high;
    if (high == HP_NO_EXTENT)
        return low;
    if (rank(low) > rank(high)) {
        grains[low].above = join(grains, grains[low].above, high);
        return refresh(grains, low);
    }
    grains[high].below = join(grains, low, grains[high].below);
    return refresh(grains, high);
}

uint32_t hp_extents_insert(struct hp_extent *grains, uint32_t root, uint32_t at, uint32_t length)
{
    if (root == HP_NO_EXTENT || rank(at) > rank(root)) {
        const struct hp_neighbours halves = split(grains, root, at);
        grains[at] = (struct hp_extent){length, length, halves.below, halves.above};
        return refresh(grains, at);
    }
    if (at < root)
        grains[root].below = hp_extents_insert(grains, grains[root].below, at, length);
    else
        grains[root].above = hp_extents_insert(grains, grains[root].above, at, length);
    return refresh(grains, root);
}

uint32_t hp_extents_remove(struct hp_extent *grains, uint32_t root, uint32_t at)
{
    if (at == root)
        return join(grains, grains[at].below, grains[at].above);
    if (at < root)
        grains[root].below = hp_extents_remove(grains, grains[root].below, at);
    else
        grains[root].above = hp_extents_remove(grains, grains[root].above, at);
    return refresh(grains, root);
}

uint32_t hp_extents_first_fit(const struct hp_extent *grains, uint32_t root, uint32_t from,
                              uint32_t length)
{
    if (root == HP_NO_EXTENT || grains[root].longest < length)
        return HP_NO_EXTENT;
    if (root >= from) {
        const uint32_t earlier = hp_extents_first_fit(grains, grains[root].below, from, length);
        if (earlier != HP_NO_EXTENT)
            return earlier;
        if (grains[root].length >= length)
            return root;
    }
    return hp_extents_first_fit(grains, grains[root].above, from, length);
}

/* NOLINTEND(misc-no-recursion) */

struct hp_neighbours hp_extents_around(const struct hp_extent *grains, uint32_t root, uint32_t at)
{
    struct hp_neighbours around = {HP_NO_EXTENT, HP_NO_EXTENT};
    while (root != HP_NO_EXTENT) {
        if (root < at) {
            around.below = root;
            root = grains[root].above;
        } else {
            around.above = root;
            root = grains[root].below;
        }
    }
    return around;
}
