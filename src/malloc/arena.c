/* Hands out arenas, and makes each call to a heap under its lock.
 * Locks are taken in this order: the roster's, an arena's, the regions'. */
#include "arena.h"
#include "regions.h"

#include <heapproof/os.h>

#include <errno.h>
#include <pthread.h>
#include <stdalign.h>

enum {
    MAX_ARENAS = 64,
    CACHE_LINE = 64
};

struct hp_arena {
    alignas(CACHE_LINE) struct hp_region_owner owner; /* first, so its address is the arena's */
    pthread_mutex_t lock;
    int saved_errno; /* of the thread that holds the lock */
    unsigned users;  /* under `roster_lock` */
    struct hp_heap heap;
};

static struct hp_arena arenas[MAX_ARENAS];
static atomic_size_t arena_count;
static pthread_mutex_t roster_lock = PTHREAD_MUTEX_INITIALIZER;

static struct hp_heap *enter(struct hp_arena *arena)
{
    pthread_mutex_lock(&arena->lock);
    arena->saved_errno = errno;
    return &arena->heap;
}

static void leave(struct hp_arena *arena)
{
    errno = arena->saved_errno;
    pthread_mutex_unlock(&arena->lock);
}

/* Unlocks first, because the program's handler for SIGABRT may allocate. */
static void report(void *arena, const struct hp_misuse *misuse)
{
    leave(arena);
    hp_misuse_abort(NULL, misuse);
}

/* Under `roster_lock`. */
static struct hp_arena *least_used(void)
{
    struct hp_arena *best = arenas;
    const size_t count = arena_count;
    for (size_t i = 1; i < count; i++)
        if (arenas[i].users < best->users)
            best = &arenas[i];
    if (count == MAX_ARENAS || (count != 0 && best->users == 0))
        return best;

    struct hp_arena *arena = &arenas[count];
    const struct hp_pages pages = hp_regions_pages(&arena->owner);
    pthread_mutex_init(&arena->lock, NULL);
    hp_heap_init(&arena->heap, &pages, NULL, &(struct hp_misuse_handler){arena, report});
    hp_heap_set_discard(&arena->heap, hp_os_pages.decommit);
    arena_count = count + 1;
    return arena;
}

struct hp_arena *hp_arena_join(void)
{
    pthread_mutex_lock(&roster_lock);
    struct hp_arena *arena = least_used();
    arena->users++;
    pthread_mutex_unlock(&roster_lock);
    return arena;
}

void hp_arena_leave(struct hp_arena *arena)
{
    pthread_mutex_lock(&roster_lock);
    arena->users--;
    pthread_mutex_unlock(&roster_lock);
}

static struct hp_arena *or_first(struct hp_arena *arena)
{
    if (!arena && arena_count == 0)
        hp_arena_leave(hp_arena_join());
    return arena ? arena : arenas;
}

void *hp_arena_alloc(struct hp_arena *arena, size_t size, size_t alignment)
{
    arena = or_first(arena);
    void *block = hp_heap_alloc_aligned(enter(arena), size, alignment);
    leave(arena);
    return block;
}

size_t hp_arena_alloc_many(struct hp_arena *arena, size_t size, void **blocks, size_t count)
{
    arena = or_first(arena);
    count = hp_heap_alloc_many(enter(arena), size, blocks, count);
    leave(arena);
    return count;
}

static struct hp_arena *arena_of(const void *block)
{
    return (struct hp_arena *)hp_regions_owner(block);
}

void hp_arena_free_many(void *const *blocks, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        struct hp_arena *arena = arena_of(blocks[first]);
        end = arena_count == 1 ? count : first + 1;
        while (end < count && arena_of(blocks[end]) == arena)
            end++;
        hp_heap_free_many(enter(arena), blocks + first, end - first);
        leave(arena);
    }
}

size_t hp_arena_usable_size(const void *block)
{
    struct hp_arena *arena = arena_of(block);
    const size_t size = hp_heap_usable_size(enter(arena), block);
    leave(arena);
    return size;
}

bool hp_arena_trim_all(void)
{
    bool had_idle = false;
    for (size_t i = 0; i < arena_count; i++) {
        had_idle |= hp_heap_trim(enter(&arenas[i]));
        leave(&arenas[i]);
    }
    const int saved_errno = errno;
    had_idle |= hp_regions_purge();
    errno = saved_errno;
    return had_idle;
}

void hp_arena_lock_all(void)
{
    pthread_mutex_lock(&roster_lock);
    for (size_t i = 0; i < arena_count; i++)
        pthread_mutex_lock(&arenas[i].lock);
    hp_regions_lock();
}

void hp_arena_unlock_all(void)
{
    hp_regions_unlock();
    for (size_t i = 0; i < arena_count; i++)
        pthread_mutex_unlock(&arenas[i].lock);
    pthread_mutex_unlock(&roster_lock);
}
