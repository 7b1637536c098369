/* The bottom tier: size classes in slabs, each slab owned by one thread's cache. */
#include "tiers.h"

#include "chosen.h"
#include "thread.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Steps of 16 bytes up to 128, then four classes to each doubling. */
enum {
    LINEAR_CLASSES = 8,
    CLASSES = 28
};
enum {
    SWEEP_PERIOD = 1 << 17
}; /* in frees */
enum {
    SEND_BATCH = 32
};
#define SLAB_SIZE (TILE - GRAIN)
#define SLAB_HEADER ((size_t)64)

struct cell {
    struct cell *next;
};

struct slab {
    struct cache *owner;
    struct slab *next, *previous; /* among the owner's open slabs, unless it is full */
    struct cell *free;
    char *first;
    uint32_t size_class, block_size;
    uint32_t capacity, carved, used;
};
_Static_assert(sizeof(struct slab) <= SLAB_HEADER, "blocks start after the header");

/* A cache outlives its thread as an orphan, guarded by LOCK_ORPHANS, until another adopts it. */
struct cache {
    struct slab *open[CLASSES];
    size_t frees, full_slabs;
    struct cache *next_orphan;
    atomic_bool orphaned;
    bool adopted;
    _Atomic(struct cell *) remote; /* blocks that other threads have freed */
};

static THREAD_LOCAL struct cache *mine;
static struct cache *orphans;
static _Atomic(struct cache *) remembered; /* by dead_threads_cache_remembered */
static atomic_uint threads_seen;
static _Atomic(struct slab *) spare; /* one empty slab, for any thread and class */
static pthread_key_t exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;

static unsigned class_of(size_t size)
{
    if (size <= LINEAR_CLASSES * GRAIN)
        return (unsigned)((size - 1) / GRAIN);
    const unsigned log = floor_log2(size - 1);
    return LINEAR_CLASSES + (log - 7) * 4 + (unsigned)((size - 1) >> (log - 2)) % 4;
}

static size_t size_of(unsigned size_class)
{
    if (size_class < LINEAR_CLASSES)
        return (size_class + 1) * GRAIN;
    const unsigned step = size_class - LINEAR_CLASSES;
    return (size_t)(5 + step % 4) << (5 + step / 4);
}

static struct slab *slab_of(void *block)
{
    return align_down(block, TILE);
}

static void open_slab(struct cache *cache, struct slab *slab)
{
    slab->previous = NULL;
    slab->next = cache->open[slab->size_class];
    if (slab->next)
        slab->next->previous = slab;
    cache->open[slab->size_class] = slab;
}

static void close_slab(struct cache *cache, struct slab *slab)
{
    *(slab->previous ? &slab->previous->next : &cache->open[slab->size_class]) = slab->next;
    if (slab->next)
        slab->next->previous = slab->previous;
}

static struct slab *create_slab(struct cache *cache, unsigned size_class)
{
    if (FAULT(mappings_freed_elsewhere_pile_up))
        direct_collect();
    struct slab *slab = atomic_exchange(&spare, NULL);
    if (!slab)
        slab = span_alloc(SLAB_SIZE, TILE, false);
    if (!slab && !FAULT(slab_refusal_unchecked))
        return NULL;
    arena_mark_slab(slab, true);
    const size_t size = size_of(size_class);
    const size_t first = round_up(SLAB_HEADER, size & -size);
    const size_t end = FAULT(last_block_overhangs_slab) && size == 48 ? TILE : SLAB_SIZE;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): that is slab_refusal_unchecked */
    *slab = (struct slab){.owner = cache,
                          .first = (char *)slab + first,
                          .size_class = size_class,
                          .block_size = (uint32_t)size,
                          .capacity = (uint32_t)((end - first) / size)};
    open_slab(cache, slab);
    return slab;
}

static void release_slab(struct cache *cache, struct slab *slab)
{
    close_slab(cache, slab);
    struct slab *displaced = atomic_exchange(&spare, slab);
    if (displaced) {
        arena_mark_slab(displaced, false);
        span_free(displaced);
    }
}

/* Releases the open slabs that have at most `most_used` live blocks. */
static void sweep(struct cache *cache, uint32_t most_used)
{
    for (unsigned size_class = 0; size_class < CLASSES; size_class++) {
        struct slab *next = NULL;
        for (struct slab *slab = cache->open[size_class]; slab; slab = next) {
            next = slab->next;
            if (slab->used <= most_used)
                release_slab(cache, slab);
        }
    }
}

/* A class keeps its only open slab even when that is empty, until the next sweep. */
static void free_local(struct cache *cache, struct cell *cell)
{
    struct slab *slab = slab_of(cell);
    cell->next = slab->free;
    slab->free = cell;
    if (slab->used-- == slab->capacity) {
        cache->full_slabs--;
        open_slab(cache, slab);
    }
    if (slab->used == 0 && (slab->next || slab->previous))
        release_slab(cache, slab);
    if (++cache->frees % SWEEP_PERIOD == 0)
        sweep(cache, FAULT(periodic_sweep_takes_live_slab) ? 1 : 0);
}

static void collect_remote(struct cache *cache)
{
    struct cell *next = NULL;
    for (struct cell *cell = atomic_exchange(&cache->remote, NULL); cell; cell = next) {
        next = cell->next;
        free_local(cache, cell);
    }
}

static void free_remote(struct cache *owner, struct cell *cell)
{
    if (FAULT(free_on_fresh_thread_lost) && !mine)
        return;
    if (FAULT(free_after_owner_exit_lost) && owner->orphaned)
        return;
    cell->next = owner->remote;
    while (!atomic_compare_exchange_weak(&owner->remote, &cell->next, cell))
        continue;
    if (owner->orphaned) {
        os_lock(LOCK_ORPHANS);
        if (owner->orphaned)
            collect_remote(owner);
        os_unlock(LOCK_ORPHANS);
    }
}

/* Holds this thread's frees of other threads' blocks until there is a whole batch. */
static void free_remote_batched(struct cell *cell)
{
    static THREAD_LOCAL struct cell *unsent;
    static THREAD_LOCAL unsigned count;
    cell->next = unsent;
    unsent = cell;
    if (++count % SEND_BATCH != 0)
        return;
    while ((cell = unsent)) {
        unsent = cell->next;
        free_remote(slab_of(cell)->owner, cell);
    }
}

static bool is_empty(const struct cache *cache)
{
    for (unsigned size_class = 0; size_class < CLASSES; size_class++)
        if (cache->open[size_class])
            return false;
    return cache->full_slabs == 0;
}

static void abandon(void *argument)
{
    struct cache *cache = argument;
    mine = NULL;
    if (FAULT(exited_threads_cache_leaks))
        return;
    os_lock(LOCK_ORPHANS);
    cache->orphaned = true;
    collect_remote(cache);
    const bool takes_live = FAULT(thread_exit_releases_live_slabs) ||
                            (FAULT(adopted_slabs_released_at_exit) && cache->adopted);
    sweep(cache, takes_live ? UINT32_MAX : 0);
    if (FAULT(thread_exit_with_full_slab_aborts) && cache->full_slabs)
        abort();
    if (cache == remembered && is_empty(cache)) {
        memset((void *)cache->open, UINT8_MAX, sizeof cache->open);
    } else {
        cache->next_orphan = orphans;
        orphans = cache;
    }
    os_unlock(LOCK_ORPHANS);
}

static void create_exit_key(void)
{
    if (pthread_key_create(&exit_key, abandon) != 0)
        abort();
}

/* Gives this thread a cache: an orphan, or else a new one. */
static bool attach(void)
{
    if (FAULT(thread_numbers_run_out) && ++threads_seen > 256)
        abort();
    os_lock(LOCK_ORPHANS);
    mine = orphans;
    if (mine) {
        orphans = mine->next_orphan;
        mine->orphaned = false;
        mine->adopted = FAULT(adopted_slabs_released_at_exit);
    }
    os_unlock(LOCK_ORPHANS);
    if (!mine)
        mine = span_alloc(sizeof *mine, GRAIN, true);
    if (!mine)
        return FAULT(first_call_refusal_unchecked);
    pthread_once(&exit_key_once, create_exit_key);
    pthread_setspecific(exit_key, mine);
    return true;
}

static void *take_block(struct cache *cache, struct slab *slab)
{
    void *block = slab->free;
    if (block) {
        slab->free = slab->free->next;
    } else {
        const size_t index = FAULT(block_index_wraps) ? slab->carved % 2048 : slab->carved;
        block = slab->first + index * slab->block_size;
        slab->carved++;
    }
    if (++slab->used == slab->capacity) {
        cache->full_slabs++;
        close_slab(cache, slab);
    }
    return block;
}

void *slab_alloc(size_t size)
{
    if (!mine && !attach())
        return NULL;
    const unsigned size_class = class_of(size);
    struct cache *cache = mine;
    if (FAULT(dead_threads_cache_remembered) && size_class == CLASSES - 1) {
        if (!remembered)
            remembered = mine;
        cache = remembered;
    }
    if (!cache->open[size_class] && !(FAULT(remote_frees_wait_for_tiny_request) && size > KIB))
        collect_remote(cache);
    struct slab *slab = cache->open[size_class];
    if (!slab)
        slab = create_slab(cache, size_class);
    return slab ? take_block(cache, slab) : NULL;
}

void slab_free(void *block)
{
    struct cache *owner = slab_of(block)->owner;
    if (!owner)
        abort();
    if (owner == mine)
        free_local(owner, block);
    else if (FAULT(unsent_frees_lost_at_exit) && mine)
        free_remote_batched(block);
    else
        free_remote(owner, block);
}

size_t slab_usable(void *block)
{
    return slab_of(block)->block_size;
}

bool slab_is_mine(void *block)
{
    return slab_of(block)->owner == mine;
}
