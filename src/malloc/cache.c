/* Makes, refills, empties and retires the threads' caches. */
#include "cache.h"
#include "arena.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

enum {
    BIN_BYTES = 32 << 10,
    MAX_BIN_BLOCKS = 512,
    FIRST_BATCH = 4,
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

static void unmark(hp_mark *block)
{
    if (*block != hp_cache_mark_for(&no_cache, block))
        report(HP_MISUSE_WRITE_AFTER_FREE, "write after free", block,
               "was changed while it was free, and may have been freed again");
    *block = 0;
}

static void require_unmarked(const void *block)
{
    if (*(const hp_mark *)block == hp_cache_mark_for(&no_cache, block))
        report(HP_MISUSE_DOUBLE_FREE, "double free", block, "is already free");
}

static void empty(struct hp_bin *bin)
{
    const size_t count = (size_t)(bin->top - bin->bottom);
    bin->top = bin->bottom;
    for (size_t i = 0; i < count; i++)
        unmark(bin->bottom[i]);
    hp_arena_free_many(bin->bottom, count);
}

void hp_cache_flush(void)
{
    struct hp_cache *cache = hp_this_cache;
    for (size_t i = 1; cache != &no_cache && i <= HP_HEAP_LISTS; i++) {
        empty(&cache->bins[i]);
        cache->bins[i].batch = FIRST_BATCH;
    }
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

static size_t capacity_of(size_t bin_index)
{
    const size_t blocks = BIN_BYTES / (bin_index * HP_HEAP_GRANULE);
    return blocks < MAX_BIN_BLOCKS ? blocks : MAX_BIN_BLOCKS;
}

static void make_cache(void)
{
    size_t entries = 0;
    for (size_t i = 1; i <= HP_HEAP_LISTS; i++)
        entries += capacity_of(i);
    struct hp_cache *cache = hp_next()->malloc(sizeof *cache + entries * sizeof *cache->entries);
    if (!cache)
        return;
    *cache = (struct hp_cache){.secret = no_cache.secret, .arena = hp_arena_join()};
    void **bottom = cache->entries;
    for (size_t i = 1; i <= HP_HEAP_LISTS; i++) {
        cache->bins[i] = (struct hp_bin){bottom, bottom, bottom + capacity_of(i), FIRST_BATCH};
        bottom = cache->bins[i].limit;
    }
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

/* Stacks the new blocks so that they come out in the order that the heap gave them. */
static void refill(struct hp_cache *cache, struct hp_bin *bin, size_t size)
{
    void *blocks[MAX_BIN_BLOCKS / 2];
    const size_t count = hp_arena_alloc_many(cache->arena, size, blocks, bin->batch);
    void **top = bin->bottom;
    for (size_t i = count; i-- > 0;) {
        *(hp_mark *)blocks[i] = hp_cache_mark_for(cache, blocks[i]);
        *top++ = blocks[i];
    }
    bin->top = top;
    if (4 * bin->batch <= (size_t)(bin->limit - bin->bottom))
        bin->batch *= 2;
}

void *hp_cache_alloc(size_t size)
{
    if (!has_cache())
        return hp_arena_alloc(NULL, size, HP_HEAP_GRANULE);
    struct hp_cache *cache = hp_this_cache;
    struct hp_bin *bin = &cache->bins[hp_heap_block_size_for(size) / HP_HEAP_GRANULE];
    if (bin->top == bin->bottom)
        refill(cache, bin, size);
    if (bin->top == bin->bottom)
        return NULL;
    void *block = *--bin->top;
    unmark(block);
    return block;
}

void hp_cache_free(void *block)
{
    const size_t block_size = hp_heap_block_size(block);
    if (block_size != 0) {
        require_unmarked(block);
        if (has_cache())
            empty(&hp_this_cache->bins[block_size / HP_HEAP_GRANULE]);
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
