/* Keeps what the heaps give back for a while, since programs often want it again at once.
 *
 * A decommitted group is idle: still resident, and free to commit. When idle memory passes the
 * allowance, all of it is purged. The allowance grows by whatever is needed again after a purge. */
#include "regions.h"

#include <heapproof/os.h>

#include <pthread.h>

enum {
    FIRST_ALLOWANCE = 8 << 20,
    MAX_ALLOWANCE = 64 << 20,
    /* An owner that stays within so many regions pays for no huge page. */
    SMALL_PAGED_REGIONS = 2,
    /* After an address that the map cannot take, so many requests fail without asking the system,
     * which would most likely offer the same one. */
    PAUSE_AFTER_CLASH = 4096,
    GROUPS = HP_HEAP_REGION_SIZE / HP_HEAP_GROUP_SIZE,
};

struct region {
    char *start;
    struct hp_region_owner *owner;
    uint32_t committed, idle; /* a bit for each group */
    bool is_spare, is_purgeable;
    struct region *next_spare;     /* mapped, and in no heap */
    struct region *next_purgeable; /* spare, or has had an idle group since the last purge */
};

_Static_assert(GROUPS == 32, "a region's groups fit one mask");

_Atomic uintptr_t hp_region_map[HP_REGION_MAP_SIZE];
static struct region regions[HP_REGION_MAP_SIZE];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region *spares, *purgeables;
static size_t idle_bytes, purged_bytes;
static size_t allowance = FIRST_ALLOWANCE;
static unsigned pause_left;

void hp_regions_lock(void)
{
    pthread_mutex_lock(&lock);
}

void hp_regions_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static struct region *region_of(const void *address)
{
    return &regions[(uintptr_t)address / HP_HEAP_REGION_SIZE % HP_REGION_MAP_SIZE];
}

struct hp_region_owner *hp_regions_owner(const void *address)
{
    return region_of(address)->owner;
}

static uint32_t groups_in(const char *start, size_t size)
{
    const uint64_t run = (UINT64_C(1) << size / HP_HEAP_GROUP_SIZE) - 1;
    return (uint32_t)(run << (uintptr_t)start % HP_HEAP_REGION_SIZE / HP_HEAP_GROUP_SIZE);
}

static size_t bytes_in(uint32_t groups)
{
    return (size_t)__builtin_popcount(groups) * HP_HEAP_GROUP_SIZE;
}

static void unmap(struct region *region)
{
    atomic_store_explicit(&hp_region_map[region - regions], 0, memory_order_relaxed);
    hp_os_pages.release(NULL, region->start, HP_HEAP_REGION_SIZE);
    *region = (struct region){0};
}

static void decommit_idle(struct region *region)
{
    for (uint64_t rest = region->idle; rest != 0;) {
        const size_t first = (size_t)__builtin_ctzll(rest);
        const size_t count = (size_t)__builtin_ctzll(~(rest >> first));
        hp_os_pages.decommit(NULL, region->start + first * HP_HEAP_GROUP_SIZE,
                             count * HP_HEAP_GROUP_SIZE);
        rest &= UINT64_MAX << (first + count);
    }
    region->idle = 0;
    region->is_purgeable = false;
}

static void purge(void)
{
    while (purgeables) {
        struct region *region = purgeables;
        purgeables = region->next_purgeable;
        if (region->is_spare)
            unmap(region);
        else
            decommit_idle(region);
    }
    spares = NULL;
    pause_left = 0;
    purged_bytes += idle_bytes;
    idle_bytes = 0;
}

bool hp_regions_purge(void)
{
    hp_regions_lock();
    const bool has_idle = purgeables != NULL;
    purge();
    purged_bytes = 0; /* it was asked for, so it says nothing about the allowance */
    hp_regions_unlock();
    return has_idle;
}

static void make_idle(struct region *region, uint32_t groups)
{
    region->committed &= ~groups;
    region->idle |= groups;
    idle_bytes += bytes_in(groups);
    if (!region->is_purgeable) {
        region->is_purgeable = true;
        region->next_purgeable = purgeables;
        purgeables = region;
    }
}

static void make_spare(struct region *region)
{
    make_idle(region, region->committed);
    region->is_spare = true;
    region->next_spare = spares;
    spares = region;
}

static void map_spares(size_t size, void *owner)
{
    if (pause_left != 0) {
        pause_left--;
        return;
    }
    char *span =
        size == HP_HUGE_PAGE_SIZE ? hp_os_huge_page() : hp_os_pages.reserve(NULL, size, size);
    if (!span)
        return;
    for (char *start = span + size; start != span;) {
        start -= HP_HEAP_REGION_SIZE;
        struct region *region = region_of(start);
        if (region->start) {
            hp_os_pages.release(NULL, start, HP_HEAP_REGION_SIZE);
            pause_left = PAUSE_AFTER_CLASH;
            continue;
        }
        *region = (struct region){.start = start, .owner = owner};
        atomic_store_explicit(&hp_region_map[region - regions],
                              ~((uintptr_t)start / HP_HEAP_REGION_SIZE), memory_order_relaxed);
        make_spare(region);
    }
}

/* Whatever is not a region holds a heap's books, and goes straight to the system. */
static void *reserve(void *context, size_t size, size_t alignment)
{
    struct hp_region_owner *owner = context;
    if (size != HP_HEAP_REGION_SIZE)
        return hp_os_pages.reserve(NULL, size, alignment);
    hp_regions_lock();
    if (!spares)
        map_spares(owner->regions < SMALL_PAGED_REGIONS ? size : HP_HUGE_PAGE_SIZE, owner);
    struct region *region = spares;
    if (region) {
        spares = region->next_spare;
        region->is_spare = false;
        region->owner = owner;
        owner->regions++;
    }
    hp_regions_unlock();
    return region ? region->start : NULL;
}

static bool commit(void *owner, void *start, size_t size)
{
    if (!hp_regions_hold(start))
        return hp_os_pages.commit(owner, start, size);
    struct region *region = region_of(start);
    const uint32_t groups = groups_in(start, size);
    hp_regions_lock();
    const size_t fresh_bytes = bytes_in(groups & ~region->idle);
    if (purged_bytes >= fresh_bytes && allowance < MAX_ALLOWANCE) {
        purged_bytes -= fresh_bytes;
        allowance += fresh_bytes;
    }
    idle_bytes -= bytes_in(groups & region->idle);
    region->idle &= ~groups;
    region->committed |= groups;
    hp_regions_unlock();
    return true;
}

/* A heap decommits only groups. */
static void decommit(void *owner, void *start, size_t size)
{
    (void)owner;
    hp_regions_lock();
    make_idle(region_of(start), groups_in(start, size));
    if (idle_bytes > allowance)
        purge();
    hp_regions_unlock();
}

static void release(void *owner, void *start, size_t size)
{
    if (!hp_regions_hold(start)) {
        hp_os_pages.release(owner, start, size);
        return;
    }
    hp_regions_lock();
    region_of(start)->owner->regions--;
    make_spare(region_of(start));
    if (idle_bytes > allowance)
        purge();
    hp_regions_unlock();
}

struct hp_pages hp_regions_pages(struct hp_region_owner *owner)
{
    return (struct hp_pages){owner, reserve, commit, decommit, release};
}
