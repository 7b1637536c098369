/* A malloc with one stray write, for a test that an instrumented library's faulting line is named. */
#include <stddef.h>

enum {
    SLOTS = 64,
    SLOT_SIZE = 4096,
};

void *slot_malloc(size_t size);
void slot_free(void *block);
size_t slot_malloc_usable_size(void *block);

static _Alignas(16) char slots[SLOTS][SLOT_SIZE];
static char used[SLOTS];

void *slot_malloc(size_t size)
{
    for (size_t i = 0; size <= SLOT_SIZE && i < SLOTS; i++) {
        if (!used[i]) {
            used[i] = 1;
            return slots[i];
        }
    }
    return NULL;
}

void slot_free(void *block)
{
    if (!block)
        return;
    const size_t index = (size_t)((char *)block - slots[0]) / SLOT_SIZE;
    used[index] = 0;
    slots[index / 2 * 2][0] = 0; /* the stray write */
}

size_t slot_malloc_usable_size(void *block)
{
    return block ? SLOT_SIZE : 0;
}
