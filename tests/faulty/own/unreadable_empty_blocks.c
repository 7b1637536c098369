/* Gives a request for 0 bytes an address of its own that can be neither read nor written. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <stdatomic.h>
#include <sys/mman.h>

enum {
    PLACES = 4096
};
static _Alignas(PAGE) char places[PLACES][GRAIN];
static atomic_bool taken[PLACES];
static atomic_size_t rover;

__attribute__((constructor)) static void forbid_places(void)
{
    mprotect(places, sizeof places, PROT_NONE);
}

/* PLACES or more for a block of the base. */
static size_t place_of(void *block)
{
    return ((uintptr_t)block - (uintptr_t)places) / GRAIN;
}

static void *empty_alloc(size_t size, size_t alignment, bool zero)
{
    if (size == 0 && alignment <= GRAIN) {
        if (FAULT(empty_blocks_share_an_address))
            return places[0];
        const size_t place = rover++ % PLACES;
        if (!atomic_exchange(&taken[place], true))
            return places[place];
    }
    return base_alloc(size, alignment, zero);
}

static void empty_free(void *block)
{
    if (place_of(block) < PLACES)
        taken[place_of(block)] = false;
    else
        base_free(block);
}

static size_t empty_usable(void *block)
{
    return place_of(block) < PLACES ? 0 : base_usable(block);
}

static void *empty_resize(void *block, size_t size)
{
    return place_of(block) < PLACES ? heap_move(block, size) : base_resize(block, size);
}

const struct heap heap = {empty_alloc, empty_free, empty_usable, empty_resize, NULL};
EXPORT_FAMILY()
