/* The simulated upstream: it hands out blocks and pages, keeps books on them, and refuses when told.
 * It is as awkward as its contract allows: junk inside, poison around, no more alignment than asked. */
#ifndef HP_MODEL_UPSTREAM_H
#define HP_MODEL_UPSTREAM_H

#include "model/ownership.h"
#include "model/verdict.h"

#include <heapproof/allocator.h>

/* Which requests for memory fail: after `after` more have passed, the next `count`. */
struct hp_refusal {
    uint64_t after;
    uint64_t count;
    uint64_t refused; /* so far */
};

static inline bool hp_refusal_strikes(struct hp_refusal *refusal)
{
    if (refusal->count == 0)
        return false;
    if (refusal->after > 0) {
        refusal->after--;
        return false;
    }
    refusal->count--;
    refusal->refused++;
    return true;
}

enum {
    HP_CELL = 256, /* grants start in a cell of their own */
    HP_GRANT_CLASSES = 256,
};

enum hp_grant_kind {
    HP_GRANT_SPARE,
    HP_GRANT_BLOCK,
    HP_GRANT_PAGES,
    HP_GRANT_LOAN, /* the harness's own: a heap's state or buffer */
};

struct hp_grant {
    unsigned char *start;
    size_t size;
    size_t alignment;
    uint64_t fetch; /* the value of `fetches` that it brought */
    uint32_t first_cell;
    uint32_t next_spare;
    uint8_t size_class;
    uint8_t kind;
};

struct hp_upstream {
    struct hp_verdict *verdict;
    struct hp_ownership *ownership;
    struct hp_refusal *refusal;
    size_t held;          /* bytes in blocks and committed pages */
    size_t open_grants;   /* blocks and reservations */
    uint64_t fetches;     /* requests granted so far */
    size_t least_refused; /* since the executor last reset it */

    unsigned char *arena;
    size_t arena_size; /* 0 until `hp_upstream_open` */
    uint32_t cells_used;
    uint32_t cells_poisoned; /* below this, all that is not held is poisoned */
    uint32_t grant_count;
    uint32_t spare[HP_GRANT_CLASSES];
    struct hp_grant *grants; /* from 1 */
    uint32_t *grant_of_cell; /* may be stale: the grant itself is the authority */
    uint64_t *fetch_of_page; /* 0 unless committed */
};

void hp_upstream_open(struct hp_upstream *upstream);

/* Takes everything back, so that the next heap is given the same addresses. */
void hp_upstream_reset(struct hp_upstream *upstream);

struct hp_allocator hp_upstream_allocator(struct hp_upstream *upstream);
struct hp_pages hp_upstream_pages(struct hp_upstream *upstream);
void *hp_upstream_lend(struct hp_upstream *upstream, size_t size, size_t alignment);

/* A block or reservation that was not given back, or NULL. */
const struct hp_grant *hp_upstream_unreturned(const struct hp_upstream *upstream);

static inline bool hp_upstream_spans(const struct hp_upstream *upstream, const void *start)
{
    return (uintptr_t)start - (uintptr_t)upstream->arena < upstream->arena_size;
}

/* The latest fetch that brought any of these bytes, or 0 unless all of them are held. */
static inline uint64_t hp_upstream_fetch_of(const struct hp_upstream *upstream, const void *start,
                                            size_t size)
{
    const size_t offset = (uintptr_t)start - (uintptr_t)upstream->arena;
    if (offset >= upstream->arena_size)
        return 0;
    const struct hp_grant *grant = &upstream->grants[upstream->grant_of_cell[offset / HP_CELL]];
    const size_t inside = (uintptr_t)start - (uintptr_t)grant->start;
    if (inside > grant->size || size > grant->size - inside)
        return 0;
    if (grant->kind != HP_GRANT_PAGES)
        return grant->fetch;
    uint64_t latest = 0;
    for (size_t page = offset / HP_PAGE_SIZE; page * HP_PAGE_SIZE < offset + size; page++) {
        if (upstream->fetch_of_page[page] == 0)
            return 0;
        latest = HP_MAX(latest, upstream->fetch_of_page[page]);
    }
    return latest;
}

#endif
