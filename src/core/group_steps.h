/* The steps that a group's operations are made of. Each keeps the group sound.
 *
 * The contracts use proofs/heap/model.h, and `m` is the group's ghost model. */
#ifndef HEAPPROOF_CORE_GROUP_STEPS_H
#define HEAPPROOF_CORE_GROUP_STEPS_H

#include "group_layout.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lets the file that includes this one keep a sanitizer away from cookies and links. */
#ifndef HP_GROUP_INLINE
#define HP_GROUP_INLINE static inline
#endif

/*@ requires block: size > 0;
    assigns \nothing;
    ensures list: \result == list_of(size);
*/
HP_GROUP_INLINE size_t hp_group_list_of(size_t size)
{
    return (size < HP_GROUP_LISTS ? size : HP_GROUP_LISTS) - 1;
}

/*@ requires list: list < 64;
    assigns \nothing;
    ensures bit: \result == 1 << list;
*/
HP_GROUP_INLINE uint64_t hp_group_bit(size_t list)
{
    //@ assert fits: (uint64_t)(1 << list) == 1 << list;
    return (uint64_t)1 << list;
}

/*@ requires list: list < 64;
    assigns \nothing;
    ensures bits: \forall integer i; 0 <= i < 64 ==> (bit(\result, i) <==> i == list || bit(bits, i));
*/
HP_GROUP_INLINE uint64_t hp_group_set_bit(uint64_t bits, size_t list)
{
    return bits | hp_group_bit(list);
}

/*@ requires list: list < 64;
    assigns \nothing;
    ensures same: !flip ==> \result == bits;
    ensures flipped: flip ==> \forall integer i; 0 <= i < 64 ==>
      (bit(\result, i) <==> (i == list ? !bit(bits, i) : bit(bits, i)));
*/
HP_GROUP_INLINE uint64_t hp_group_flip_bit(uint64_t bits, size_t list, bool flip)
{
    const uint64_t flipped = bits ^ hp_group_bit(list);
    return flip ? flipped : bits;
}

/*@ requires block: start < end < GRANULES && live <= 1;
    assigns pages->at[start].front, pages->at[end].back;
    ensures lists_intact_front: pages->at[start].front == 16 * (end - start) + live;
    ensures lists_intact_back: pages->at[end].back == 16 * (end - start) + live;
*/
HP_GROUP_INLINE void hp_group_mark(struct hp_group_pages *pages, size_t start, size_t end,
                                   uint32_t live)
{
    const uint32_t cookie = (uint32_t)(end - start) * HP_GRANULE_BYTES + live;
    pages->at[start].front = cookie;
    pages->at[end].back = cookie;
}

/* Takes a free block off its list. Granule 0's links belong to no block, so the store to the next
 * block needs no test. */
/*@ SOUND(requires);
    requires free: block(end) && m->free.at[end] == size > 0;
    assigns *group, *pages, m->free.at[end];
    SOUND(ensures);
    ensures gone: m->free.at[end] == 0;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_unlink(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t end, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const uint32_t next = pages->at[end].next;
    const uint32_t previous = pages->at[end].previous;
    //@ assert links: same(next, next) && same(previous, previous);
    //@ assert neighbours: block(next) && block(previous);
    //@ assert back: previous != 0 ==> same(pages->at[previous].next, end);
    pages->at[next].previous = previous;
    if (previous != 0) {
        pages->at[previous].next = next;
    } else {
        const size_t list = hp_group_list_of(size);
        group->heads[list] = (uint16_t)next;
        group->stocked = hp_group_flip_bit(group->stocked, list, next == 0);
    }
    //@ ghost m->free.at[end] = 0;
}

/* Takes a free block off its list, unless `size` is 0 because there is none. */
/*@ SOUND(requires);
    requires free: block(end) && m->free.at[end] == size;
    assigns *group, *pages, m->free.at[end];
    SOUND(ensures);
    ensures gone: m->free.at[end] == 0;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_absorb(struct hp_group *group, struct hp_group_pages *pages,
                                     size_t end, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    if (size > 0)
        hp_group_unlink(group, pages, end, size) /*@ ghost (m) */;
}

/* Makes a free block, at the head of its list. */
/*@ SOUND(requires);
    requires room: unused(m->live, m->fence, start, end);
    requires alone: clear(m->free, start, end, 1, 0);
    assigns *group, *pages, m->free.at[end], m->rank;
    SOUND(ensures);
    ensures free: m->free.at[end] == end - start;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_push(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start, size_t end)
/*@ ghost (struct model \ghost *m) */
{
    const size_t list = hp_group_list_of(end - start);
    const uint32_t next = group->heads[list];
    //@ assert head: same(next, next) && block(next) && m->free.at[end] == 0;
    group->heads[list] = (uint16_t)end;
    group->stocked = hp_group_set_bit(group->stocked, list);
    hp_group_mark(pages, start, end, 0);
    pages->at[end].next = next;
    pages->at[end].previous = 0;
    pages->at[next].previous = (uint32_t)end;
    //@ ghost m->free.at[end] = (int)(end - start); rank_first(m, (int)end);
}

/* Moves the start of a free block that is on the last list, and stays there. */
/*@ SOUND(requires);
    requires room: unused(m->live, m->fence, start, end);
    requires alone: clear(m->free, start, end, 1, end) && block(end);
    requires large: m->free.at[end] >= 64 && end - start >= 64;
    assigns *pages, m->free.at[end];
    SOUND(ensures);
    ensures free: m->free.at[end] == end - start;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_move_start(struct hp_group_pages *pages, size_t start, size_t end)
/*@ ghost (const struct hp_group *group, struct model \ghost *m) */
{
    hp_group_mark(pages, start, end, 0);
    //@ ghost m->free.at[end] = (int)(end - start);
}

/* Takes `size` granules off the start of a free block that has `room`. */
/*@ SOUND(requires);
    requires fits: block(end) && 0 < size <= room == m->free.at[end];
    assigns *group, *pages, m->free.at[end], m->rank;
    SOUND(ensures);
    ensures rest: m->free.at[end] == room - size;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_shorten(struct hp_group *group, struct hp_group_pages *pages,
                                      size_t end, size_t room, size_t size)
/*@ ghost (struct model \ghost *m) */
{
    const size_t rest = room - size;
    if (rest >= HP_GROUP_LISTS) {
        hp_group_move_start(pages, end - rest, end) /*@ ghost (group, m) */;
        return;
    }
    hp_group_unlink(group, pages, end, room) /*@ ghost (m) */;
    if (rest > 0)
        hp_group_push(group, pages, end - rest, end) /*@ ghost (m) */;
}

/* Makes a free block reach down to `start`, or makes a new one if `room`, its size, is 0. Returns
 * the list that it is on. */
/*@ SOUND(requires);
    requires room: unused(m->live, m->fence, start, end);
    requires alone: clear(m->free, start, end, 1, end) && block(end);
    requires longer: m->free.at[end] == room < end - start;
    assigns *group, *pages, m->free.at[end], m->rank;
    SOUND(ensures);
    ensures free: m->free.at[end] == end - start && \result == list_of(end - start);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE size_t hp_group_lengthen(struct hp_group *group, struct hp_group_pages *pages,
                                         size_t start, size_t end, size_t room)
/*@ ghost (struct model \ghost *m) */
{
    if (room >= HP_GROUP_LISTS) {
        hp_group_move_start(pages, start, end) /*@ ghost (group, m) */;
        return HP_GROUP_LISTS - 1;
    }
    hp_group_absorb(group, pages, end, room) /*@ ghost (m) */;
    hp_group_push(group, pages, start, end) /*@ ghost (m) */;
    return hp_group_list_of(end - start);
}

/* Makes a live block. */
/*@ SOUND(requires);
    requires room: unused(m->live, m->fence, start, end);
    requires vacant: clear(m->free, start, end, 0, 0);
    assigns group->live, pages->at[start].front, pages->at[end].back, m->live.at[start], m->tally;
    SOUND(ensures);
    ensures live: m->live.at[start] == end - start && \old(m->live.at[start]) == 0;
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_lend(struct hp_group *group, struct hp_group_pages *pages,
                                   size_t start, size_t end)
/*@ ghost (struct model \ghost *m) */
{
    hp_group_mark(pages, start, end, HP_COOKIE_LIVE);
    //@ ghost set_live(m, (int)start, (int)(end - start));
    group->live++;
}

/* Ends a live block. Its cookies may outlast it inside a larger one, so they must not say live. */
/*@ SOUND(requires);
    requires live: IS_LIVE(start, end - start);
    assigns group->live, pages->at[start].front, pages->at[end].back, m->live.at[start], m->tally;
    SOUND(ensures);
    ensures gone: m->live.at[start] == 0;
    ensures no_stale_cookie: pages->at[start].front == pages->at[end].back == 16 * (end - start);
    ensures contents_kept: PAYLOADS_KEPT;
*/
HP_GROUP_INLINE void hp_group_reclaim(struct hp_group *group, struct hp_group_pages *pages,
                                      size_t start, size_t end)
/*@ ghost (struct model \ghost *m) */
{
    hp_group_mark(pages, start, end, 0);
    //@ ghost set_live(m, (int)start, 0);
    group->live--;
}

#endif
