/* Hollow groups: those whose wholly free pages a trim has discarded.
 *
 * To the core each such page is one live block, but its cookies and fences are gone. So a hollow
 * group is made whole before the core sees it again. It stays on the last shelf meanwhile. */
#ifndef HEAPPROOF_LAYERS_HEAP_HOLLOW_H
#define HEAPPROOF_LAYERS_HEAP_HOLLOW_H

#include "heap_regions.h"

/* Discards the free pages of the groups on shelves, and says whether there were any. */
bool hp_hollow_out(struct hp_heap *heap);

void hp_hollow_restore(struct hp_heap_group *group);

static inline void hp_hollow_make_whole(struct hp_heap_group *group)
{
    if (__builtin_expect(group->hollow != 0, 0))
        hp_hollow_restore(group);
}

#endif
