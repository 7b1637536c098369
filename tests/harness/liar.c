/* An adapter that gives one absurd answer, which the variant chooses. Its allocator keeps its books
 * apart from its blocks and trusts no argument, so a crash or a hang can only be the harness's. */
#include <heapproof/adapter.h>

#include "base/bits.h"
#include "base/die.h"

#include <string.h>

enum {
    SLOTS = 2,
    SLOT = 64,
    MAX_ANSWERS = 64, /* since `init`, among which the lie is told */
};

struct heap {
    struct hp_host host;
    bool taken[SLOTS];
};

/* Some callbacks have no heap to keep this in. */
static struct {
    unsigned answers;
    unsigned variant;
} lie;

static size_t answer(size_t truth)
{
    const size_t lies[] = {
        0,
        1,
        3,
        truth - 1,
        truth + 1,
        truth + SLOT,
        2 * truth,
        HP_BIT(32),
        HP_BIT(46),
        HP_BIT(63),
        SIZE_MAX / 2 - 15,
        SIZE_MAX - 15,
        SIZE_MAX,
        -truth,
        HP_BIT(47),
        HP_PAGE_SIZE,
        -(size_t)HP_PAGE_SIZE,
    };
    if (lie.answers++ != lie.variant % MAX_ANSWERS)
        return truth;
    return lies[lie.variant / MAX_ANSWERS % HP_COUNT(lies)];
}

static void *pointer(const void *truth)
{
    return (void *)answer((uintptr_t)truth);
}

static char *slot(const struct heap *heap, size_t index)
{
    return (char *)heap->host.buffer + index * SLOT;
}

static void use_the_host(const struct hp_allocator *blocks, const struct hp_pages *pages)
{
    void *block = blocks->alloc(blocks->context, answer(SLOT), answer(SLOT));
    void *moved = block ? blocks->resize(blocks->context, pointer(block), answer(SLOT),
                                         answer(HP_PAGE_SIZE), answer(SLOT))
                        : NULL;
    if (moved)
        blocks->free(blocks->context, pointer(moved), answer(HP_PAGE_SIZE), answer(SLOT));
    void *page = pages->reserve(pages->context, answer(HP_PAGE_SIZE), answer(HP_PAGE_SIZE));
    if (page && pages->commit(pages->context, pointer(page), answer(HP_PAGE_SIZE)))
        pages->decommit(pages->context, pointer(page), answer(HP_PAGE_SIZE));
    if (page)
        pages->release(pages->context, pointer(page), answer(HP_PAGE_SIZE));
}

static bool init(void *heap, const struct hp_host *host)
{
    *(struct heap *)heap = (struct heap){.host = *host};
    lie.answers = 0;
    lie.variant = host->variant;
    use_the_host(&host->upstream, &host->pages);
    return true;
}

static void *alloc(void *state, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    struct heap *heap = state;
    bool *vacant = memchr(heap->taken, false, SLOTS);
    if (vacant)
        *vacant = true;
    return pointer(vacant ? slot(heap, (size_t)(vacant - heap->taken)) : NULL);
}

static void release(void *state, void *block, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    struct heap *heap = state;
    for (size_t i = 0; i < SLOTS; i++)
        heap->taken[i] &= slot(heap, i) != block;
}

static void *resize(void *heap, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    (void)heap, (void)old_size, (void)new_size, (void)alignment;
    return pointer(block);
}

static size_t usable_size(void *heap, void *block)
{
    (void)heap, (void)block;
    return answer(SLOT);
}

static size_t alignment_for(size_t size)
{
    (void)size;
    return answer(16);
}

static void walk(void *state, struct hp_walk *walk)
{
    const struct heap *heap = state;
    hp_walk_list(walk, answer(1), answer(SIZE_MAX), (enum hp_fit)answer(HP_FIT_LARGER));
    for (size_t i = 0; i < SLOTS; i++)
        if (!heap->taken[i])
            hp_walk_free(walk, pointer(slot(heap, i)), answer(SLOT));
    hp_walk_overhead(walk, pointer(slot(heap, SLOTS)), answer(SLOT));
}

static size_t footprint(void *heap, void *block, size_t size, size_t alignment)
{
    (void)heap, (void)block, (void)size, (void)alignment;
    return answer(SLOT);
}

static struct hp_need need(void *heap, size_t size, size_t alignment)
{
    (void)heap, (void)size, (void)alignment;
    return (struct hp_need){answer(SLOT), answer(0), answer(0)};
}

static struct hp_defence defence(enum hp_misuse_kind kind, size_t size, size_t alignment)
{
    (void)kind, (void)size, (void)alignment;
    return (struct hp_defence){1, answer(0)};
}

const struct hp_target hp_target = {
    .name = "liar",
    .heap_size = sizeof(struct heap),
    .buffer_size = (size_t)(SLOTS + 1) * SLOT,
    .variants = UINT16_MAX,
    .init = init,
    .alloc = alloc,
    .free = release,
    .resize = resize,
    .usable_size = usable_size,
    .alignment_for = alignment_for,
    .max_size = SLOT,
    .walk = walk,
    .footprint = footprint,
    .need = need,
    .before_failure = HP_FIT_MERGED,
    .defence = defence,
};
