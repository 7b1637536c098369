/* A sparse bitmap in levels. A node has UNITS bits. At level 0 a unit is a byte, and above that it
 * is the span of a node one level down. Its bit is set when one range covers it whole, or when that
 * node exists, which it does only while it has a bit set. */
#include "model/ownership.h"

#include "base/bits.h"
#include "base/die.h"

#include <stddef.h>

enum {
    UNIT_BITS = 13,
    UNITS = 1 << UNIT_BITS,
    TOP_LEVEL = 4, /* one node spans all 64 bits */
    LEVEL_BITS = 3,
    BUCKET_BITS = 20,
    NODES_PER_MAPPING = 1 << 14,
};

struct node {
    uint64_t key; /* index among its level's nodes, above the level */
    struct node *next;
    uint64_t set;
    uint64_t words[UNITS / 64 + 1]; /* one spare, so that a short range needs no branch */
};

struct hp_ownership {
    struct node *spare;
    struct node *fresh;
    size_t fresh_left;
    struct node *buckets[1 << BUCKET_BITS];
};

/* NOLINTBEGIN(misc-no-recursion): each step goes up a level, and there are five */
static bool claim(struct hp_ownership *ownership, unsigned level, uint64_t low, uint64_t high);
static void release(struct hp_ownership *ownership, unsigned level, uint64_t low, uint64_t high);

struct hp_ownership *hp_ownership_new(void)
{
    return hp_map(sizeof(struct hp_ownership));
}

/* Neighbours get neighbouring buckets, so a small heap touches few pages of the table. */
static inline struct node **link_to(struct hp_ownership *ownership, unsigned level, uint64_t index)
{
    const uint64_t bucket = index + ((index >> BUCKET_BITS) + level) * 0x9e377;
    struct node **link = &ownership->buckets[bucket % HP_BIT(BUCKET_BITS)];
    while (*link && (*link)->key != (index << LEVEL_BITS | level))
        link = &(*link)->next;
    return link;
}

static struct node *add_node(struct hp_ownership *ownership, unsigned level, uint64_t index)
{
    if (level < TOP_LEVEL && !claim(ownership, level + 1, index, index + 1))
        return NULL;
    struct node *node = ownership->spare;
    if (node) {
        ownership->spare = node->next;
    } else {
        if (ownership->fresh_left == 0) {
            ownership->fresh = hp_map(NODES_PER_MAPPING * sizeof *node);
            ownership->fresh_left = NODES_PER_MAPPING;
        }
        node = &ownership->fresh[--ownership->fresh_left];
    }
    node->key = index << LEVEL_BITS | level;
    node->next = NULL;
    *link_to(ownership, level, index) = node;
    return node;
}

static void drop_node(struct hp_ownership *ownership, unsigned level, struct node **link)
{
    struct node *node = *link;
    *link = node->next;
    node->next = ownership->spare;
    ownership->spare = node;
    const uint64_t index = node->key >> LEVEL_BITS;
    if (level < TOP_LEVEL)
        release(ownership, level + 1, index, index + 1);
}

/* Flips `count` bits from `first`, and returns nonzero if any was set. */
static inline uint64_t flip(struct node *node, uint64_t first, uint64_t count)
{
    uint64_t *word = &node->words[first / 64];
    const unsigned shift = first % 64;
    uint64_t seen = 0;
    uint64_t carry = 0;
    for (; count > 64; count -= 64) {
        const uint64_t mask = carry | UINT64_MAX << shift;
        seen |= *word & mask;
        *word++ ^= mask;
        carry = HP_BIT(shift) - 1;
    }
    const uint64_t ones = UINT64_MAX >> (64 - count);
    const uint64_t mask = carry | ones << shift;
    const uint64_t spill = ones >> 1 >> (63 - shift);
    seen |= (word[0] & mask) | (word[1] & spill);
    word[0] ^= mask;
    word[1] ^= spill;
    return seen;
}

static inline bool claim_part(struct hp_ownership *ownership, unsigned level, uint64_t low,
                              uint64_t high)
{
    struct node *node = *link_to(ownership, level, low / UNITS);
    if (!node)
        node = add_node(ownership, level, low / UNITS);
    if (!node)
        return false;
    node->set += high - low;
    return flip(node, low % UNITS, high - low) == 0;
}

static inline void release_part(struct hp_ownership *ownership, unsigned level, uint64_t low,
                                uint64_t high)
{
    struct node **link = link_to(ownership, level, low / UNITS);
    flip(*link, low % UNITS, high - low);
    (*link)->set -= high - low;
    if ((*link)->set == 0)
        drop_node(ownership, level, link);
}

/* A range is a head, whole nodes from `first` up to `last`, and a tail. */
struct cut {
    uint64_t first;
    uint64_t last;
};

static inline struct cut cut_of(uint64_t low, uint64_t high)
{
    return (struct cut){low / UNITS + (low % UNITS != 0), high / UNITS};
}

static bool claim(struct hp_ownership *ownership, unsigned level, uint64_t low, uint64_t high)
{
    const struct cut cut = cut_of(low, high);
    if (cut.first > cut.last)
        return claim_part(ownership, level, low, high);
    return (low % UNITS == 0 || claim_part(ownership, level, low, cut.first * UNITS)) &&
           (high % UNITS == 0 || claim_part(ownership, level, cut.last * UNITS, high)) &&
           (cut.first == cut.last || claim(ownership, level + 1, cut.first, cut.last));
}

static void release(struct hp_ownership *ownership, unsigned level, uint64_t low, uint64_t high)
{
    const struct cut cut = cut_of(low, high);
    if (cut.first > cut.last) {
        release_part(ownership, level, low, high);
        return;
    }
    if (low % UNITS != 0)
        release_part(ownership, level, low, cut.first * UNITS);
    if (high % UNITS != 0)
        release_part(ownership, level, cut.last * UNITS, high);
    if (cut.first != cut.last)
        release(ownership, level + 1, cut.first, cut.last);
}

/* Where there is no node, the level above knows whether its span is covered or empty. */
static bool touches_part(struct hp_ownership *ownership, unsigned level, uint64_t low,
                         uint64_t high)
{
    struct node *node = *link_to(ownership, level, low / UNITS);
    if (!node)
        return level < TOP_LEVEL &&
               touches_part(ownership, level + 1, low / UNITS, low / UNITS + 1);
    const uint64_t seen = flip(node, low % UNITS, high - low);
    flip(node, low % UNITS, high - low);
    return seen != 0;
}

static bool touches(struct hp_ownership *ownership, unsigned level, uint64_t low, uint64_t high)
{
    const struct cut cut = cut_of(low, high);
    if (cut.first > cut.last)
        return touches_part(ownership, level, low, high);
    return (low % UNITS != 0 && touches_part(ownership, level, low, cut.first * UNITS)) ||
           (high % UNITS != 0 && touches_part(ownership, level, cut.last * UNITS, high)) ||
           (cut.first != cut.last && touches(ownership, level + 1, cut.first, cut.last));
}

/* NOLINTEND(misc-no-recursion) */

static inline bool inside_one_node(uint64_t start, uint64_t size)
{
    return size - 1 < UNITS - 1 - start % UNITS;
}

bool hp_ownership_claim(struct hp_ownership *ownership, uint64_t start, uint64_t size)
{
    if (inside_one_node(start, size))
        return claim_part(ownership, 0, start, start + size);
    return size == 0 || claim(ownership, 0, start, start + size);
}

void hp_ownership_release(struct hp_ownership *ownership, uint64_t start, uint64_t size)
{
    if (inside_one_node(start, size))
        release_part(ownership, 0, start, start + size);
    else if (size != 0)
        release(ownership, 0, start, start + size);
}

bool hp_ownership_touches(struct hp_ownership *ownership, uint64_t start, uint64_t size)
{
    return size != 0 && touches(ownership, 0, start, start + size);
}
