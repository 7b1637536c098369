/* Makes, refills, empties and retires the threads' caches.
 *
 * A bin starts small. One that runs dry after it has overflowed was too small for the swing of the
 * thread's demand, and grows by that much while the thread's budget lasts. */
#include "cache.h"
#include "arena.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

enum {
    FIRST_BIN_BYTES = 16 << 10,
    BUDGET_BYTES = 2 << 20,
    MAX_BIN_BYTES = BUDGET_BYTES / 2,
    /* After so many, the budget is likely spent on sizes that the thread no longer uses. */
    MAX_REFUSALS = 1024,
    FIRST_BATCH = 4,
    MAX_BATCH = 256,
    /* A thread gets its cache after so many calls. A brief thread then costs nothing, and the few
     * frees that the C library makes after a thread's destructors do not start a cache. */
    UNCACHED_CALLS = 32,
};

static struct hp_cache no_cache;
HP_THREAD_LOCAL struct hp_cache *hp_this_cache = &no_cache;
static HP_THREAD_LOCAL unsigned uncached_calls;
static HP_THREAD_LOCAL bool is_retired;
static pthread_key_t exit_key;
static bool has_exit_key;

static _Noreturn void report(enum hp_misuse_kind kind, const char *name, const void *block,
                             const char *evidence)
{
    char message[160];
    (void)snprintf(message, sizeof message, "%s: the block at %p %s", name, block, evidence);
    hp_misuse_abort(NULL, &(struct hp_misuse){kind, block, NULL, message});
    __builtin_trap();
}

static void unmark(hp_mark *block, uint64_t secret)
{
    if (*block != hp_cache_mark_for(secret, block))
        report(HP_MISUSE_WRITE_AFTER_FREE, "write after free", block,
               "was changed while it was free, and may have been freed again");
    *block = 0;
}

static void require_unmarked(const void *block)
{
    if (*(const hp_mark *)block == hp_cache_mark_for(no_cache.secret, block))
        report(HP_MISUSE_DOUBLE_FREE, "double free", block, "is already free");
}

static void empty(struct hp_bin *bin)
{
    const size_t count = (size_t)(bin->top - bin->bottom);
    const uint64_t secret = no_cache.secret;
    void **blocks = bin->top = bin->bottom;
    for (size_t i = 0; i < count; i++)
        unmark(blocks[i], secret);
    hp_arena_free_many(blocks, count);
}

static size_t capacity_of(const struct hp_bin *bin)
{
    return (size_t)(bin->limit - bin->bottom);
}

/* For an empty bin. If memory is out, it stays as it is. */
static void set_capacity(struct hp_bin *bin, size_t capacity)
{
    const int saved_errno = errno;
    void **entries = hp_next()->realloc(bin->bottom, capacity * sizeof *entries);
    errno = saved_errno;
    if (entries) {
        bin->top = bin->bottom = entries;
        bin->limit = entries + capacity;
    }
}

void hp_cache_flush(void)
{
    struct hp_cache *cache = hp_this_cache;
    if (cache == &no_cache)
        return;
    for (struct hp_bin *bin = cache->bins + 1; bin <= cache->bins + HP_HEAP_LISTS; bin++) {
        if (bin->bottom) {
            empty(bin);
            hp_next()->free(bin->bottom);
            *bin = (struct hp_bin){0};
        }
    }
    cache->budget = BUDGET_BYTES;
    cache->refusals = 0;
}

static void discard(struct hp_cache *cache)
{
    hp_cache_flush();
    hp_this_cache = &no_cache;
    hp_arena_leave(cache->arena);
    hp_next()->free(cache);
}

static void retire(void *cache)
{
    is_retired = true;
    discard(cache);
}

void hp_cache_start(void)
{
    /* Varies with the library's address, so that no input can be made to look like a mark. */
    no_cache.secret = (uintptr_t)&no_cache * UINT64_C(0x9e3779b97f4a7c15) | UINT64_C(1) << 63;
    has_exit_key = pthread_key_create(&exit_key, retire) == 0;
}

static void make_cache(void)
{
    struct hp_cache *cache = hp_next()->malloc(sizeof *cache);
    if (!cache)
        return;
    *cache = (struct hp_cache){
        .secret = no_cache.secret, .arena = hp_arena_join(), .budget = BUDGET_BYTES};
    hp_this_cache = cache; /* first, since the next call may allocate */
    if (pthread_setspecific(exit_key, cache) != 0)
        discard(cache);
}

static bool has_cache(void)
{
    if (hp_this_cache == &no_cache && has_exit_key && !is_retired &&
        ++uncached_calls % UNCACHED_CALLS == 0) {
        const int saved_errno = errno;
        make_cache();
        errno = saved_errno;
    }
    return hp_this_cache != &no_cache;
}

/* The thread's bin for a block size, or NULL if it can have none. */
static struct hp_bin *open_bin(size_t block_size)
{
    if (!has_cache())
        return NULL;
    struct hp_bin *bin = hp_cache_bin(hp_this_cache, block_size);
    if (!bin->bottom) {
        set_capacity(bin, FIRST_BIN_BYTES / block_size);
        bin->batch = FIRST_BATCH;
    }
    return bin->bottom ? bin : NULL;
}

/* For a bin that has run dry. A swing that no bin could hold is best served by a small one. */
static void grow(struct hp_cache *cache, struct hp_bin *bin, size_t block_size)
{
    const size_t capacity = capacity_of(bin) + bin->spilled;
    const size_t cost = bin->spilled * block_size;
    bin->spilled = 0;
    if (cost == 0 || capacity * block_size > MAX_BIN_BYTES)
        return;
    if (cost > cache->budget) {
        cache->refusals++;
        return;
    }
    cache->budget -= cost;
    set_capacity(bin, capacity);
}

/* Stacks the new blocks so that they come out in the order that the heap gave them. */
static void refill(struct hp_cache *cache, struct hp_bin *bin, size_t size)
{
    void *blocks[MAX_BATCH];
    const size_t count = hp_arena_alloc_many(cache->arena, size, blocks, bin->batch);
    const uint64_t secret = cache->secret;
    void **top = bin->bottom;
    for (size_t i = count; i-- > 0;) {
        void *block = blocks[i];
        *(hp_mark *)block = hp_cache_mark_for(secret, block);
        *top++ = block;
    }
    bin->top = top;
    if (bin->batch < MAX_BATCH && 4 * bin->batch <= capacity_of(bin))
        bin->batch *= 2;
}

void *hp_cache_alloc(size_t size)
{
    if (hp_this_cache->refusals >= MAX_REFUSALS)
        hp_cache_flush();
    const size_t block_size = hp_heap_block_size_for(size);
    struct hp_bin *bin = open_bin(block_size);
    if (!bin)
        return hp_arena_alloc(hp_this_cache->arena, size, HP_HEAP_GRANULE);
    if (bin->top == bin->bottom) {
        grow(hp_this_cache, bin, block_size);
        refill(hp_this_cache, bin, size);
    }
    if (bin->top == bin->bottom)
        return NULL;
    void *block = *--bin->top;
    unmark(block, no_cache.secret);
    return block;
}

void hp_cache_free(void *block)
{
    const size_t block_size = hp_heap_block_size(block);
    if (block_size != 0) {
        require_unmarked(block);
        struct hp_bin *bin = open_bin(block_size);
        if (bin && bin->top == bin->limit) {
            if (bin->spilled * block_size <= MAX_BIN_BYTES)
                bin->spilled += (uint32_t)capacity_of(bin);
            empty(bin);
        }
    }
    if (!hp_cache_try_free(block))
        hp_arena_free_many(&block, 1);
}

size_t hp_cache_usable_size(const void *block)
{
    const size_t block_size = hp_heap_block_size(block);
    if (block_size == 0)
        return hp_arena_usable_size(block);
    require_unmarked(block);
    return block_size - HP_HEAP_COOKIES;
}
