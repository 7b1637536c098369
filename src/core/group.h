/* A group of the small-block heap: cutting, merging and listing the blocks of eight pages. */
#ifndef HEAPPROOF_CORE_GROUP_H
#define HEAPPROOF_CORE_GROUP_H

#include "group_layout.h"

#include <stddef.h>
#include <stdint.h>

/* Lets the file that includes this one keep a sanitizer away from cookies and links. */
#ifndef HP_GROUP_INLINE
#define HP_GROUP_INLINE static inline
#endif

HP_GROUP_INLINE size_t hp_group_list_of(size_t size)
{
    return (size < HP_GROUP_LISTS ? size : HP_GROUP_LISTS) - 1;
}

HP_GROUP_INLINE void hp_group_mark(struct hp_group_pages *pages, size_t start, size_t end,
                                   uint32_t live)
{
    const uint32_t cookie = (uint32_t)(end - start) * HP_GRANULE_BYTES + live;
    pages->at[start].front = cookie;
    pages->at[end].back = cookie;
}

HP_GROUP_INLINE void hp_group_unlink(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t end, size_t size)
{
    const size_t list = hp_group_list_of(size);
    const uint32_t next = pages->at[end].next;
    const uint32_t previous = pages->at[end].previous;
    pages->at[next].previous = previous;
    if (previous != 0) {
        pages->at[previous].next = next;
    } else {
        group->heads[list] = (uint16_t)next;
        group->stocked ^= (uint64_t)(next == 0) << list;
    }
}

HP_GROUP_INLINE void hp_group_push(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start, size_t end)
{
    const size_t list = hp_group_list_of(end - start);
    const uint32_t next = group->heads[list];
    hp_group_mark(pages, start, end, 0);
    pages->at[end].next = next;
    pages->at[end].previous = 0;
    pages->at[next].previous = (uint32_t)end;
    group->heads[list] = (uint16_t)end;
    group->stocked |= (uint64_t)1 << list;
}

HP_GROUP_INLINE void hp_group_init(struct hp_group *group, struct hp_group_pages *pages)
{
    *group = (struct hp_group){0};
    for (size_t top = HP_GROUP_GRANULES; top > 0; top -= HP_PAGE_GRANULES) {
        pages->at[top - HP_PAGE_GRANULES].back = HP_COOKIE_FENCE;
        pages->at[top - 1].front = HP_COOKIE_FENCE;
        hp_group_push(group, pages, top - HP_PAGE_GRANULES, top - 1);
    }
}

HP_GROUP_INLINE uint64_t hp_group_fitting(const struct hp_group *group, size_t size)
{
    return group->stocked >> (size - 1);
}

HP_GROUP_INLINE size_t hp_group_room(const struct hp_group_pages *pages, size_t end)
{
    return pages->at[end].back / HP_GRANULE_BYTES;
}

HP_GROUP_INLINE size_t hp_group_take(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t end, size_t size)
{
    const size_t room = hp_group_room(pages, end);
    const size_t start = end - room;
    if (room - size >= HP_GROUP_LISTS) {
        hp_group_mark(pages, start + size, end, 0);
    } else {
        hp_group_unlink(group, pages, end, room);
        if (room > size)
            hp_group_push(group, pages, start + size, end);
    }
    hp_group_mark(pages, start, start + size, HP_COOKIE_LIVE);
    group->live++;
    return start;
}

HP_GROUP_INLINE size_t hp_group_free(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t start, size_t size)
{
    size_t end = start + size;
    const uint32_t below = pages->at[start].back;
    const uint32_t above = pages->at[end].front;
    hp_group_mark(pages, start, end, 0);
    group->live--;
    if (below % 2 == 0) {
        hp_group_unlink(group, pages, start, below / HP_GRANULE_BYTES);
        start -= below / HP_GRANULE_BYTES;
    }
    if (above % 2 == 0) {
        end += above / HP_GRANULE_BYTES;
        if (above / HP_GRANULE_BYTES >= HP_GROUP_LISTS) {
            hp_group_mark(pages, start, end, 0);
            return HP_GROUP_LISTS - 1;
        }
        hp_group_unlink(group, pages, end, above / HP_GRANULE_BYTES);
    }
    hp_group_push(group, pages, start, end);
    return hp_group_list_of(end - start);
}

HP_GROUP_INLINE void hp_group_split(struct hp_group *group, struct hp_group_pages *pages,
                                    size_t start, size_t size)
{
    const size_t end = start + pages->at[start].front / HP_GRANULE_BYTES;
    hp_group_mark(pages, start, start + size, HP_COOKIE_LIVE);
    hp_group_mark(pages, start + size, end, HP_COOKIE_LIVE);
    group->live++;
}

HP_GROUP_INLINE void hp_group_join(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start)
{
    const size_t middle = start + pages->at[start].front / HP_GRANULE_BYTES;
    const size_t end = middle + pages->at[middle].front / HP_GRANULE_BYTES;
    hp_group_mark(pages, start, middle, 0);
    hp_group_mark(pages, middle, end, 0);
    hp_group_mark(pages, start, end, HP_COOKIE_LIVE);
    group->live--;
}

HP_GROUP_INLINE int hp_group_resize(struct hp_group *group, struct hp_group_pages *pages,
                                    size_t start, size_t size)
{
    const size_t old_size = pages->at[start].front / HP_GRANULE_BYTES;
    if (size < old_size) {
        hp_group_split(group, pages, start, size);
        hp_group_free(group, pages, start + size, old_size - size);
    } else if (size > old_size) {
        const uint32_t above = pages->at[start + old_size].front;
        const size_t room = old_size + above / HP_GRANULE_BYTES;
        if (above % 2 != 0 || room < size)
            return 0;
        hp_group_take(group, pages, start + room, size - old_size);
        hp_group_join(group, pages, start);
    }
    return 1;
}

#endif
