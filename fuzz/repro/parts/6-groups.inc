#if DRAW

static uint64_t lap; /* of the `repeat` in hand */

/* A number below `limit`, fixed by the step's seed, the lap and a block's place in the step. */
static uint64_t draw(uint64_t place, int picks, uint64_t limit)
{
    uint64_t value = (now->seed << 56 | lap << 24) + place;
    value = ((picks ? ~value : value) + 1) * 0x9e3779b97f4a7c15;
    return ((value ^ value >> 29) * 0x9e3779b97f4a7c15 >> 32) * limit >> 32;
}
#endif
#if BULK

/* A name holds any number of blocks, oldest first, in a ring. */
static struct group {
    struct block **ring;
    size_t room, oldest, count;
} groups[NAMES];
static struct block *cells[CELLS], *spare[BLOCKS];
static size_t cells_used, blocks_used, spares;

static struct block **member(const struct group *group, size_t index)
{
    return &group->ring[(group->oldest + index) & (group->room - 1)];
}

static struct block *join(struct group *group, struct block *block)
{
    if (group->count == group->room) {
        for (size_t i = 0; i < group->count; i++)
            cells[cells_used + i] = *member(group, i);
        *group =
            (struct group){cells + cells_used, group->room ? 2 * group->room : 1, 0, group->count};
        cells_used += group->room;
    }
    return *member(group, group->count++) = block;
}

static struct block *take_oldest(struct group *group)
{
    struct block *block = *member(group, 0);
    group->oldest++;
    group->count--;
    return block;
}

static void make_some(void)
{
    for (size_t i = 0; i < now->count; i++)
        request(join(&groups[now->name], spares ? spare[--spares] : &blocks[blocks_used++]),
                now->size + draw(i, 0, now->spread + 1));
}
#if RESIZE || FREE_AND_MALLOC

static void resize_some(struct group *group)
{
    const size_t all = group->count;
    const size_t end = now->pick == ALL || now->pick == EVERY ? all : MIN(now->count, all);
    for (size_t i = 0; i < end; i += now->pick == EVERY ? now->count : 1) {
        const size_t index = now->pick == RANDOM   ? draw(i, 1, all)
                             : now->pick == NEWEST ? all - 1 - i
                                                   : i;
        request(*member(group, index), now->size + draw(i, 0, now->spread + 1));
    }
    while (now->name != now->from && group->count)
        join(&groups[now->name], take_oldest(group));
}
#endif

static void free_some(struct group *group)
{
    const size_t end =
        now->pick == ALL || now->pick == EVERY ? group->count : MIN(now->count, group->count);
    for (size_t i = 0; i < end; i++) {
        if (now->pick == EVERY && i % now->count) {
            join(group, take_oldest(group));
        } else if (now->pick == NEWEST || now->pick == RANDOM) {
            const size_t last = --group->count;
            struct block **chosen =
                member(group, now->pick == RANDOM ? draw(i, 1, last + 1) : last);
            release(spare[spares++] = *chosen);
            *chosen = *member(group, last);
        } else {
            release(spare[spares++] = take_oldest(group));
        }
    }
}

static void free_all(void)
{
    for (size_t i = 0; i < blocks_used; i++)
        release(&blocks[i]);
    memset(groups, 0, sizeof groups);
    cells_used = blocks_used = spares = 0;
}
#endif
