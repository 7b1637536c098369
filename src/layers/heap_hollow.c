/* Discards the free pages of groups that still have live blocks, and restores them. */
#include "heap_hollow.h"

#include "guard.h"

static size_t lowest(unsigned pages)
{
    return (unsigned)__builtin_ctz(pages);
}

HP_HEAP_UNWATCHED static void take_free_pages(struct hp_heap_group *group)
{
    for (size_t page = 0; page < HP_GROUP_PAGES; page++) {
        const size_t start = page * HP_PAGE_GRANULES;
        if (hp_group_free_size(group->pages->at[start].front) == HP_PAGE_ROOM) {
            hp_group_take(&group->core, group->pages, start + HP_PAGE_ROOM, HP_PAGE_ROOM);
            group->hollow |= 1U << page;
        }
    }
}

/* Each run goes in one call, since the system's pages may be larger than ours. */
static void discard_runs(const struct hp_heap *heap, const struct hp_heap_group *group)
{
    for (unsigned rest = group->hollow; rest != 0; rest &= rest + (1U << lowest(rest))) {
        char *start = (char *)group->pages + lowest(rest) * HP_PAGE_SIZE;
        const size_t size = lowest(~(rest >> lowest(rest))) * HP_PAGE_SIZE;
        hp_guard_open(start, size);
        heap->discard(heap->pages.context, start, size);
        hp_guard_close(start, size);
    }
}

bool hp_hollow_out(struct hp_heap *heap)
{
    bool has_discarded = false;
    const struct hp_heap_ring *shelf = &heap->shelves[HP_HEAP_LISTS - 1];
    for (struct hp_heap_ring *at = shelf->next; at != shelf; at = at->next) {
        struct hp_heap_group *group = (struct hp_heap_group *)at;
        if (group->hollow == 0) {
            take_free_pages(group);
            discard_runs(heap, group);
            has_discarded |= group->hollow != 0;
        }
    }
    return has_discarded;
}

HP_HEAP_UNWATCHED void hp_hollow_restore(struct hp_heap_group *group)
{
    struct hp_group_pages *pages = group->pages;
    for (unsigned rest = group->hollow; rest != 0; rest &= rest - 1) {
        const size_t start = lowest(rest) * HP_PAGE_GRANULES;
        pages->at[start].back = pages->at[start + HP_PAGE_ROOM].front = HP_COOKIE_FENCE;
        hp_group_mark(pages, start, start + HP_PAGE_ROOM, HP_COOKIE_LIVE);
    }
    for (; group->hollow != 0; group->hollow &= group->hollow - 1)
        hp_group_free(&group->core, pages, lowest(group->hollow) * HP_PAGE_GRANULES, HP_PAGE_ROOM);
}
