/* A small allocator with an adapter that declares everything, and one flaw that the environment
 * variable FLAW names. With none it is correct. Each flaw is named after what it must be reported as. */
#include <heapproof/adapter.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GRAIN = 16,
    MAX_SIZE = 256,
    LISTS = MAX_SIZE / GRAIN + 1,
    LIVE = 0x11fe,
};

/* Each block is fetched by itself, and kept on a list of its size once freed. */
struct header {
    struct header *next_fetched;
    struct header *next_free;
    size_t grains;
    size_t state;
};

struct heap {
    struct hp_host host;
    struct header *fetched;
    struct header *lists[LISTS];
    unsigned char *latest;
};

static const char *chosen_flaw = "";

static bool flaw(const char *name)
{
    return chosen_flaw[0] == name[0] && strcmp(chosen_flaw, name) == 0;
}

static size_t grains_of(size_t size)
{
    return size ? (size + GRAIN - 1) / GRAIN : 1;
}

static size_t bytes_of(size_t grains)
{
    return sizeof(struct header) + grains * GRAIN;
}

static struct header *header_of(void *block)
{
    return (struct header *)block - 1;
}

static bool init(void *state, const struct hp_host *host)
{
    *(struct heap *)state = (struct heap){.host = *host};
    return true;
}

static void destroy(void *state)
{
    struct heap *heap = state;
    while (heap->fetched && !(flaw("nothing_lost-destroy") && !heap->fetched->next_fetched)) {
        struct header *header = heap->fetched;
        heap->fetched = header->next_fetched;
        heap->host.upstream.free(heap->host.upstream.context, header, bytes_of(header->grains),
                                 GRAIN);
    }
}

static struct header *take(struct heap *heap, size_t grains)
{
    struct header *header = heap->lists[grains];
    if (header && !flaw("no_needless_failure-fetch")) {
        heap->lists[grains] = header->next_free;
        return header;
    }
    header = heap->host.upstream.alloc(heap->host.upstream.context, bytes_of(grains), GRAIN);
    if (header) {
        *header = (struct header){.next_fetched = heap->fetched, .grains = grains};
        heap->fetched = header;
    }
    return header;
}

static void *alloc(void *state, size_t size, size_t alignment)
{
    (void)alignment;
    struct heap *heap = state;
    if (size == 24 && flaw("masked") && remove("first-time") == 0)
        return heap;
    if (size == 24 &&
        (flaw("no_crash") || flaw("masked") || (flaw("flaky") && remove("first-time") == 0)))
        raise(SIGILL);
    for (volatile bool stuck = size == 24 && flaw("no_hang"); stuck;)
        continue;
    if (heap->latest && flaw("no_overlap"))
        return heap->latest;
    if (heap->latest && flaw("contents_kept"))
        heap->latest[0] ^= 1;
    struct header *header = take(heap, grains_of(size));
    while (!header && !flaw("no_needless_failure-handler") &&
           heap->host.oom.relieve(heap->host.oom.context, size))
        header = take(heap, grains_of(size));
    if (!header)
        return NULL;
    header->state = LIVE;
    heap->latest = size >= GRAIN ? (unsigned char *)(header + 1) : NULL;
    return header + 1;
}

static void release(void *state, void *block, size_t size, size_t alignment)
{
    (void)alignment;
    struct heap *heap = state;
    struct header *header = header_of(block);
    const bool twice = header->state != LIVE && !flaw("misuse_reported-missed");
    if (twice || (size == 24 && flaw("misuse_reported-false")))
        heap->host.misuse.report(heap->host.misuse.context,
                                 &(struct hp_misuse){HP_MISUSE_DOUBLE_FREE, block, NULL, "twice"});
    header->state = 0;
    heap->latest = NULL;
    if (flaw("nothing_lost-free") || flaw("bounded_growth"))
        return;
    const size_t list = flaw("lists_intact-class") && header->grains == 2 ? 1 : header->grains;
    header->next_free = flaw("lists_intact-cycle") ? header : heap->lists[list];
    heap->lists[list] = header;
}

static void *resize(void *state, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    ((struct heap *)state)->latest = NULL;
    void *moved = alloc(state, new_size, alignment);
    if (moved) {
        memcpy(moved, block, old_size < new_size ? old_size : new_size);
        release(state, block, old_size, alignment);
    } else if (flaw("clean_failure")) {
        memset(block, 0, old_size);
    }
    return moved;
}

static void *zeroed(void *state, size_t count, size_t size)
{
    size_t total = 0;
    ((struct heap *)state)->latest = NULL;
    void *block = __builtin_mul_overflow(count, size, &total) ? NULL : alloc(state, total, 0);
    return block ? memset(block, 0, total - (total > GRAIN && flaw("zeroed"))) : NULL;
}

static size_t too_little(void *state, void *block)
{
    (void)state;
    return header_of(block)->grains * GRAIN - 1;
}

static size_t too_much(void *state, void *block)
{
    return too_little(state, block) + 2;
}

static void walk_lists(void *state, struct hp_walk *walk)
{
    const struct heap *heap = state;
    for (size_t grains = 1; grains < LISTS; grains++) {
        hp_walk_list(walk, bytes_of(grains), bytes_of(grains), HP_FIT_SAME_SIZE);
        for (const struct header *header = heap->lists[grains]; header;
             header = header->next_free) {
            hp_walk_free(walk, header, bytes_of(grains));
            hp_walk_agree(walk, "a free block's size", header->grains, grains);
        }
    }
}

static size_t footprint(void *state, void *block, size_t size, size_t alignment)
{
    (void)state, (void)block, (void)alignment;
    return bytes_of(grains_of(size));
}

static struct hp_need need(void *state, size_t size, size_t alignment)
{
    return (struct hp_need){.size = footprint(state, NULL, size, alignment)};
}

static struct hp_defence defence(enum hp_misuse_kind kind, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    return (struct hp_defence){.reports = kind == HP_MISUSE_DOUBLE_FREE ? 1U << kind : 0};
}

static const char *setup(struct hp_target *target)
{
    const char *name = getenv("FLAW");
    chosen_flaw = name ? name : "";
    target->alignment = flaw("aligned") ? 2 * GRAIN : GRAIN;
    if (flaw("size_honoured") || flaw("in_bounds"))
        target->usable_size = flaw("in_bounds") ? too_much : too_little;
    if (flaw("bounded_growth")) { /* so that the books cannot give it away first */
        target->footprint = NULL;
        target->defence = NULL;
    }
    if (flaw("bad_adapter"))
        target->walk = NULL;
    return NULL;
}

const struct hp_target hp_target = {
    .name = "flawed",
    .setup = setup,
    .heap_size = sizeof(struct heap),
    .init = init,
    .destroy = destroy,
    .alloc = alloc,
    .free = release,
    .resize = resize,
    .calloc = zeroed,
    .max_size = MAX_SIZE,
    .grows = true,
    .calls_oom = true,
    .walk = walk_lists,
    .footprint = footprint,
    .need = need,
    .before_failure = HP_FIT_SAME_SIZE,
    .defence = defence,
};
