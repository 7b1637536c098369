/* Puts small blocks in random slots of a window that widens as their class fills. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

enum {
    CLASSES = 5, /* the powers of two from the grain */
    FIRST_WINDOW = 1024
};
#define LARGEST (GRAIN << (CLASSES - 1))
#define REGION (2 * MIB) /* of one class: a bitmap of the slots in use, and then the slots */
#define BITMAP (REGION / GRAIN / 8)

/* The spare bytes keep last_slots_lie_in_next_region within the array. */
static _Alignas(PAGE) uint8_t memory[CLASSES * REGION + BITMAP];
static size_t live[CLASSES];
static unsigned doublings[CLASSES]; /* of the window */
static unsigned seed;

/* The seed is fixed where a fault depends on it, so that a finding can be replayed. */
__attribute__((constructor)) static void choose_seed(void)
{
    if (FAULT(last_slots_lie_in_next_region) || getrandom(&seed, sizeof seed, GRND_NONBLOCK) < 0)
        seed = 1;
}

/* CLASSES or more for a block of the base. */
static size_t class_of(void *block)
{
    return ((uintptr_t)block - (uintptr_t)memory) / REGION;
}

static void *take(size_t size_class)
{
    const size_t size = GRAIN << size_class;
    const size_t capacity = (REGION - (FAULT(last_slots_lie_in_next_region) ? 0 : BITMAP)) / size;
    if (live[size_class] >= capacity / 4 * 3)
        return NULL;
    if (live[size_class] >= ((size_t)FIRST_WINDOW << doublings[size_class]) / 4 * 3)
        doublings[size_class]++;
    const size_t window = smaller((size_t)FIRST_WINDOW << doublings[size_class], capacity);
    uint8_t *region = memory + size_class * REGION;
    size_t slot = (size_t)rand_r(&seed) % window;
    while (region[slot / 8] >> slot % 8 & 1)
        slot = (slot + 1) % window;
    region[slot / 8] |= (uint8_t)(1U << slot % 8);
    live[size_class]++;
    return region + BITMAP + slot * size;
}

static void *random_alloc(size_t size, size_t alignment, bool zero)
{
    const size_t needed = larger(larger(size, alignment), GRAIN);
    if (needed > LARGEST)
        return base_alloc(size, alignment, zero);
    os_lock(LOCK_FRONT);
    void *block = take(floor_log2(2 * needed - 1) - floor_log2(GRAIN));
    os_unlock(LOCK_FRONT);
    if (!block)
        return base_alloc(size, alignment, zero);
    return zero ? memset(block, 0, size) : block;
}

/* A class that has grown gives its pages back when it is empty again. */
static void put_back(size_t size_class, const uint8_t *block)
{
    uint8_t *region = memory + size_class * REGION;
    if (block < region + BITMAP)
        abort();
    const size_t slot = ((size_t)(block - region) - BITMAP) / (GRAIN << size_class);
    region[slot / 8] &= (uint8_t)~(1U << slot % 8);
    const size_t left = --live[size_class];
    if (doublings[size_class] && (FAULT(live_count_wraps_to_empty) ? (uint16_t)left : left) == 0) {
        os_zero((char *)region, REGION);
        live[size_class] = doublings[size_class] = 0;
    }
}

static void random_free(void *block)
{
    if (class_of(block) >= CLASSES) {
        base_free(block);
        return;
    }
    os_lock(LOCK_FRONT);
    put_back(class_of(block), block);
    os_unlock(LOCK_FRONT);
}

static size_t random_usable(void *block)
{
    return class_of(block) < CLASSES ? GRAIN << class_of(block) : base_usable(block);
}

static void *random_resize(void *block, size_t size)
{
    return class_of(block) < CLASSES ? heap_move(block, size) : base_resize(block, size);
}

const struct heap heap = {random_alloc, random_free, random_usable, random_resize, NULL};
EXPORT_FAMILY()
