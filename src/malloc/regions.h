/* The pages under the drop-in's heaps, and the map from an address to the arena that owns it. */
#ifndef HEAPPROOF_REGIONS_H
#define HEAPPROOF_REGIONS_H

#include <heapproof/heap.h>

#include <stdatomic.h>

/* Regions 64 GiB apart share an entry, and only one of them can be ours. */
#define HP_REGION_MAP_SIZE ((size_t)1 << 16)

/* The complement of each region's number, so that 0 matches no address. */
extern __attribute__((visibility("hidden"))) _Atomic uintptr_t hp_region_map[HP_REGION_MAP_SIZE];

/* Whether `address` is in a region of any arena. All of such a region may be read. */
static inline bool hp_regions_hold(const void *address)
{
    const uintptr_t number = (uintptr_t)address / HP_HEAP_REGION_SIZE;
    return atomic_load_explicit(&hp_region_map[number % HP_REGION_MAP_SIZE],
                                memory_order_relaxed) == ~number;
}

/* Starts as zeros. */
struct hp_region_owner {
    size_t regions;
};

/* The owner whose pages last reserved the region that holds `address`. */
struct hp_region_owner *hp_regions_owner(const void *address);

struct hp_pages hp_regions_pages(struct hp_region_owner *owner);

/* Returns all idle memory to the system, and says whether there was any. */
bool hp_regions_purge(void);

/* Held across a fork. It is the innermost lock. */
void hp_regions_lock(void);
void hp_regions_unlock(void);

#endif
