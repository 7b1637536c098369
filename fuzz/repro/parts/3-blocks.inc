
static uint64_t word_at(uint64_t key, size_t at)
{
    const uint64_t first = key * 0x9e3779b97f4a7c15;
    return key ? (first ^ first >> 32) + at / 8 * 0x1b2d3f4759657d8b : 0;
}
#if SAMPLED

/* Every word; or 256 bytes at each end, and 64 at each stride. */
static size_t next(const struct block *block, size_t at, size_t end)
{
    at += 8;
    if (!block->stride || at < 256 || at % block->stride < 64 || at + 264 > end)
        return at;
    return MIN(at - at % block->stride + block->stride, (end - 256) / 8 * 8);
}
#endif

static void fill(const struct block *block, size_t end)
{
#if SAMPLED
    for (size_t at = 0; at < end; at = next(block, at, end))
#else
    for (size_t at = 0; at < end; at += 8)
#endif
        memcpy(block->start + at, &(uint64_t){word_at(block->key, at)}, MIN(end - at, 8));
}
#if VERIFY

static void verify(const char *property, const struct block *block, size_t end)
{
#if SAMPLED
    for (size_t at = 0; at < end; at = next(block, at, end))
#else
    for (size_t at = 0; at < end; at += 8)
#endif
        if (memcmp(block->start + at, &(uint64_t){word_at(block->key, at)}, MIN(end - at, 8)))
            BROKEN(property, "the word at byte %zu of block %p is wrong", at, (void *)block->start);
}
#endif
#if no_overlap

/* Even a block of no bytes has an address of its own. */
static void check_apart(const struct block *a, const struct block *b)
{
    const uintptr_t gap = (uintptr_t)a->start - (uintptr_t)b->start;
    if (gap == 0 || gap < b->usable || -gap < a->usable)
        BROKEN("no_overlap", "%zu bytes at %p overlap the live %zu at %p", a->usable,
               (void *)a->start, b->usable, (void *)b->start);
}
#endif
#if no_overlap && BULK

/* The live blocks, in a treap by address. A search passes both of a block's neighbours. */
static struct block *root;

static struct block **place_of(const struct block *block)
{
    struct block **link = &root;
    for (; *link && word_at((*link)->key, 0) > word_at(block->key, 0);
         link = &(*link)->child[block->start > (*link)->start])
        check_apart(block, *link);
    return link;
}

static void own(struct block *block)
{
    struct block **link = place_of(block), **end[] = {&block->child[0], &block->child[1]};
    for (struct block *rest = *link; rest;) {
        check_apart(block, rest);
        const int side = rest->start > block->start;
        *end[side] = rest;
        end[side] = &rest->child[!side];
        rest = *end[side];
    }
    *end[0] = *end[1] = NULL;
    *link = block;
}

static void disown(const struct block *block)
{
    struct block **link = place_of(block), *rest[] = {block->child[0], block->child[1]};
    while (rest[0] && rest[1]) {
        const int side = word_at(rest[1]->key, 0) > word_at(rest[0]->key, 0);
        *link = rest[side];
        link = &rest[side]->child[!side];
        rest[side] = *link;
    }
    *link = rest[0] ? rest[0] : rest[1];
}
#endif
#if no_overlap && !BULK

static void own(const struct block *block)
{
    for (const struct block *other = blocks; other < blocks + BLOCKS; other++)
        if (other != block && other->start)
            check_apart(block, other);
}
#endif
#if RECORD || WATCH

/* `change` is 1 for a block that becomes live, and -1 for one that ends. */
static void tally(const struct block *block, int change)
{
#if RECORD
    live_bytes += (size_t)change * block->usable;
#endif
#if WATCH
    /* A heap may take twice what is live, and bookkeeping. A giant block is mostly untouched. */
    static size_t due;
    due += (size_t)change * (256 + (block->size >> 26 ? 0 : 2 * block->usable));
    if (due > progress->due)
        progress->due = due;
#endif
}
#endif

static void admit(struct block *block, void *start, size_t size)
{
    static uint64_t keys;
    *block = (struct block){.start = start, .size = size, .usable = size, .key = ++keys | 1U << 31};
#if FREE_SIZED
    block->maker = now;
#endif
#if size_honoured
    if (size >> 57)
        BROKEN("size_honoured", "a request for an impossible size gave %p", start);
#endif
#if USABLE
    block->usable = do_malloc_usable_size(start);
#endif
#if USABLE && size_honoured
    if (block->usable < size || block->usable > PTRDIFF_MAX)
        BROKEN("size_honoured", "%zu bytes were asked, and %zu are usable", size, block->usable);
#endif
#if aligned
    /* What was asked, if that is a power of two; else enough for any fundamental type that fits. */
    size_t alignment =
        now->call == ALIGNED_ALLOC || now->call == POSIX_MEMALIGN || now->call == MEMALIGN
            ? now->alignment
            : MIN((size_t)1 << (63 - __builtin_clzll(size | 1)), 16);
#if STRICT
    if (__builtin_popcountll(alignment) == 1 && (uintptr_t)start % alignment)
#else
    if (__builtin_popcountll(alignment) == 1 && (uintptr_t)start % alignment && size)
#endif
        BROKEN("aligned", "%p is no multiple of %zu", start, alignment);
#endif
#if no_overlap
    own(block);
#endif
#if SAMPLED
    static size_t credit = FILL_MIB << 20;
    credit += 512;
    if (block->usable > 1024 && block->usable > credit)
        block->stride = (size_t)1 << (60 - __builtin_clzll(block->usable | 1 << 15));
    else if (block->usable > 1024)
        credit -= block->usable;
#endif
#if RECORD || WATCH
    tally(block, 1);
#endif
}

/* Before a live block is handed to the allocator. */
static void withdraw(struct block *block)
{
#if contents_kept
    blame = "contents_kept";
    verify(blame, block, block->usable);
    blame = "no_crash";
#endif
#if USABLE && size_honoured
    const size_t usable = do_malloc_usable_size(block->start);
    if (usable < block->usable)
        BROKEN("size_honoured", "the usable size fell from %zu to %zu", block->usable, usable);
#endif
#if USABLE && !size_honoured
    do_malloc_usable_size(block->start);
#endif
#if no_overlap && BULK
    disown(block);
#endif
#if RECORD || WATCH
    tally(block, -1);
#endif
    block->start = NULL;
}
