/* The simulated upstream. Grants are cut from one arena, and used again by class of size. */
#include "model/upstream.h"

#include "base/bits.h"
#include "model/contents.h"
#include "model/poison.h"

#include <string.h>
#include <sys/mman.h>

#define ARENA_SIZE ((size_t)1 << 33)
#define KEPT_RESIDENT ((size_t)1 << 27) /* from one heap to the next */
#define MAX_BLOCK ((size_t)1 << 26)
#define MAX_RESERVATION ((size_t)1 << 30)

enum {
    CELLS = ARENA_SIZE / HP_CELL,
    REDZONE = 32,
    JUNK_UP_TO = 4096,
    CLASS_BITS = 2, /* four classes to a doubling */
};

void hp_upstream_open(struct hp_upstream *upstream)
{
    /* Aligned as far as any request is, so that offsets decide every alignment. */
    unsigned char *space = hp_map(ARENA_SIZE + MAX_RESERVATION);
    upstream->arena = space + -(uintptr_t)space % MAX_RESERVATION;
    upstream->arena_size = ARENA_SIZE;
    upstream->grants = hp_map((size_t)CELLS * sizeof *upstream->grants);
    upstream->grant_of_cell = hp_map((size_t)CELLS * sizeof *upstream->grant_of_cell);
    upstream->fetch_of_page = hp_map(ARENA_SIZE / HP_PAGE_SIZE * sizeof *upstream->fetch_of_page);
}

/* Returns the number of a grant that spans at least `bytes`, or 0. */
static uint32_t take_cells(struct hp_upstream *upstream, size_t bytes)
{
    const size_t wanted = (bytes + HP_CELL - 1) / HP_CELL;
    const unsigned shift = HP_MAX(hp_log2(wanted), CLASS_BITS) - CLASS_BITS;
    const size_t cells = hp_round_up(wanted, HP_BIT(shift));
    const size_t size_class = ((size_t)shift << CLASS_BITS) + (cells >> shift);
    uint32_t number = upstream->spare[size_class];
    if (number) {
        upstream->spare[size_class] = upstream->grants[number].next_spare;
        return number;
    }
    if (cells > CELLS - upstream->cells_used)
        return 0;
    number = ++upstream->grant_count;
    const uint32_t first = upstream->cells_used;
    upstream->grants[number] =
        (struct hp_grant){.first_cell = first, .size_class = (uint8_t)size_class};
    upstream->cells_used += (uint32_t)cells;
    for (uint32_t cell = first; cell < upstream->cells_used; cell++)
        upstream->grant_of_cell[cell] = number;
    if (upstream->cells_poisoned < upstream->cells_used) {
        hp_poison(upstream->arena + (size_t)upstream->cells_poisoned * HP_CELL,
                  (size_t)(upstream->cells_used - upstream->cells_poisoned) * HP_CELL);
        upstream->cells_poisoned = upstream->cells_used;
    }
    return number;
}

static void open_bytes(unsigned char *start, size_t size)
{
    hp_unpoison(start, size);
    hp_contents_junk(start, HP_MIN(size, JUNK_UP_TO));
}

static struct hp_grant *grant(struct hp_upstream *upstream, enum hp_grant_kind kind, size_t size,
                              size_t alignment)
{
    const size_t unit = HP_MAX(alignment, HP_GRANULE);
    const uint32_t number = take_cells(upstream, REDZONE + 2 * unit + size + REDZONE);
    if (number == 0)
        return NULL;
    struct hp_grant *granted = &upstream->grants[number];
    const size_t offset = hp_round_up((size_t)granted->first_cell * HP_CELL + REDZONE, unit) | unit;
    granted->start = upstream->arena + offset;
    granted->size = size;
    granted->alignment = alignment;
    granted->kind = (uint8_t)kind;
    granted->fetch = ++upstream->fetches;
    upstream->open_grants += kind != HP_GRANT_LOAN;
    upstream->held += kind == HP_GRANT_BLOCK ? size : 0;
    if (kind != HP_GRANT_PAGES)
        open_bytes(granted->start, size);
    return granted;
}

static void *refuse(struct hp_upstream *upstream, size_t size)
{
    upstream->least_refused = HP_MIN(upstream->least_refused, size);
    return NULL;
}

static void *request(struct hp_upstream *upstream, enum hp_grant_kind kind, size_t size,
                     size_t alignment)
{
    const size_t limit = kind == HP_GRANT_PAGES ? MAX_RESERVATION : MAX_BLOCK;
    if (!hp_is_power_of_two(alignment))
        HP_FAIL(upstream->verdict, HP_ALIGNED,
                "it asked its upstream for the alignment %zu, which is no power of two", alignment);
    if (hp_refusal_strikes(upstream->refusal))
        return refuse(upstream, size);
    struct hp_grant *granted =
        size <= limit && alignment < limit ? grant(upstream, kind, size, alignment) : NULL;
    upstream->refusal->refused += !granted;
    return granted ? granted->start : refuse(upstream, size);
}

static void check_unused(struct hp_upstream *upstream, const void *start, size_t size)
{
    if (hp_ownership_touches(upstream->ownership, (uintptr_t)start, size))
        HP_FAIL(upstream->verdict, HP_IN_BOUNDS,
                "it gave %zu bytes at %p back to its upstream with a live block in them", size,
                start);
}

static void uncommit(struct hp_upstream *upstream, const unsigned char *start, size_t size)
{
    for (size_t at = 0; at < size; at += HP_PAGE_SIZE) {
        uint64_t *fetch =
            &upstream->fetch_of_page[(size_t)(start + at - upstream->arena) / HP_PAGE_SIZE];
        if (*fetch == 0)
            continue;
        *fetch = 0;
        upstream->held -= HP_PAGE_SIZE;
        hp_poison(start + at, HP_PAGE_SIZE);
    }
}

static void take_back(struct hp_upstream *upstream, struct hp_grant *granted)
{
    if (granted->kind == HP_GRANT_PAGES)
        uncommit(upstream, granted->start, granted->size);
    else
        hp_poison(granted->start, hp_round_up(granted->size, HP_GRANULE));
    upstream->held -= granted->kind == HP_GRANT_BLOCK ? granted->size : 0;
    upstream->open_grants -= granted->kind != HP_GRANT_LOAN;
    granted->kind = HP_GRANT_SPARE;
    granted->start = NULL;
    granted->size = granted->fetch = 0;
    granted->next_spare = upstream->spare[granted->size_class];
    upstream->spare[granted->size_class] = (uint32_t)(granted - upstream->grants);
}

static struct hp_grant *grant_around(struct hp_upstream *upstream, const unsigned char *address)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)upstream->arena;
    return &upstream->grants[offset < ARENA_SIZE ? upstream->grant_of_cell[offset / HP_CELL] : 0];
}

/* Reservations are given back without their alignment, which 0 stands for. */
static struct hp_grant *returned(struct hp_upstream *upstream, const void *start, size_t size,
                                 size_t alignment)
{
    struct hp_grant *granted = grant_around(upstream, start);
    if (granted->start != start || granted->kind != (alignment ? HP_GRANT_BLOCK : HP_GRANT_PAGES))
        HP_FAIL(upstream->verdict, HP_NOTHING_LOST,
                "it gave %p back to its upstream, but does not hold it: a second time, perhaps",
                start);
    if (granted->size != size || (alignment && granted->alignment != alignment))
        HP_FAIL(upstream->verdict, HP_NOTHING_LOST,
                "it took %zu bytes aligned to %zu from its upstream, and gave them back as %zu "
                "bytes aligned to %zu",
                granted->size, granted->alignment, size,
                alignment ? alignment : granted->alignment);
    return granted;
}

static void give_back(struct hp_upstream *upstream, void *start, size_t size, size_t alignment)
{
    struct hp_grant *granted = returned(upstream, start, size, alignment);
    check_unused(upstream, start, size);
    take_back(upstream, granted);
}

static void *block_alloc(void *context, size_t size, size_t alignment)
{
    return request(context, HP_GRANT_BLOCK, size, alignment);
}

static void block_free(void *context, void *block, size_t size, size_t alignment)
{
    give_back(context, block, size, HP_MAX(alignment, 1));
}

static void *block_resize(void *context, void *block, size_t old_size, size_t new_size,
                          size_t alignment)
{
    returned(context, block, old_size, HP_MAX(alignment, 1));
    void *moved = block_alloc(context, new_size, alignment);
    if (moved) {
        hp_contents_copy(moved, block, HP_MIN(old_size, new_size));
        block_free(context, block, old_size, alignment);
    }
    return moved;
}

struct hp_allocator hp_upstream_allocator(struct hp_upstream *upstream)
{
    return (struct hp_allocator){upstream, block_alloc, block_resize, block_free};
}

static void check_reserved(struct hp_upstream *upstream, const unsigned char *start, size_t size)
{
    const struct hp_grant *granted = grant_around(upstream, start);
    const size_t inside = (uintptr_t)start - (uintptr_t)granted->start;
    if (granted->kind != HP_GRANT_PAGES || (inside | size) % HP_PAGE_SIZE != 0 ||
        inside > granted->size || size > granted->size - inside)
        HP_FAIL(upstream->verdict, HP_IN_BOUNDS,
                "it committed or decommitted %zu bytes at %p, which are not whole reserved pages",
                size, (const void *)start);
}

static void *pages_reserve(void *context, size_t size, size_t alignment)
{
    return request(context, HP_GRANT_PAGES, size, HP_MAX(alignment, HP_PAGE_SIZE));
}

static bool pages_commit(void *context, void *start, size_t size)
{
    struct hp_upstream *upstream = context;
    unsigned char *bytes = start;
    check_reserved(upstream, bytes, size);
    if (hp_refusal_strikes(upstream->refusal))
        return refuse(upstream, size) != NULL;
    upstream->fetches++;
    for (size_t at = 0; at < size; at += HP_PAGE_SIZE) {
        uint64_t *fetch =
            &upstream->fetch_of_page[(size_t)(bytes + at - upstream->arena) / HP_PAGE_SIZE];
        if (*fetch != 0)
            continue;
        *fetch = upstream->fetches;
        upstream->held += HP_PAGE_SIZE;
        open_bytes(bytes + at, HP_PAGE_SIZE);
    }
    return true;
}

static void pages_decommit(void *context, void *start, size_t size)
{
    check_reserved(context, start, size);
    check_unused(context, start, size);
    uncommit(context, start, size);
}

static void pages_release(void *context, void *start, size_t size)
{
    give_back(context, start, size, 0);
}

struct hp_pages hp_upstream_pages(struct hp_upstream *upstream)
{
    return (struct hp_pages){upstream, pages_reserve, pages_commit, pages_decommit, pages_release};
}

void *hp_upstream_lend(struct hp_upstream *upstream, size_t size, size_t alignment)
{
    const struct hp_grant *granted =
        size <= MAX_RESERVATION ? grant(upstream, HP_GRANT_LOAN, size, alignment) : NULL;
    if (!granted)
        hp_die("the adapter's heap_size and buffer_size may be at most %zu MiB each",
               MAX_RESERVATION >> 20);
    return granted->start;
}

const struct hp_grant *hp_upstream_unreturned(const struct hp_upstream *upstream)
{
    for (uint32_t number = 1; upstream->open_grants && number <= upstream->grant_count; number++) {
        const struct hp_grant *granted = &upstream->grants[number];
        if (granted->kind == HP_GRANT_BLOCK || granted->kind == HP_GRANT_PAGES)
            return granted;
    }
    return NULL;
}

void hp_upstream_reset(struct hp_upstream *upstream)
{
    for (uint32_t number = 1; number <= upstream->grant_count; number++)
        if (upstream->grants[number].kind != HP_GRANT_SPARE)
            take_back(upstream, &upstream->grants[number]);
    const size_t used = (size_t)upstream->cells_used * HP_CELL;
    if (used > KEPT_RESIDENT)
        madvise(upstream->arena + KEPT_RESIDENT, used - KEPT_RESIDENT, MADV_DONTNEED);
    upstream->grant_count = upstream->cells_used = 0;
    memset(upstream->spare, 0, sizeof upstream->spare);
}
