#if RECORD

/* C lets any request fail, so a failure is judged by what the heap has shown that it can do. */
static struct {
    uint64_t requests, failures, unexcused;
    size_t asked, largest, refused_size, refused_live;
} record;
#if no_needless_failure

/* Whether the heap serves 64 MiB in blocks of this size. */
static int has_plenty(size_t size)
{
    const struct step like = {.call = now->alignment ? now->call : MALLOC,
                              .alignment = now->alignment};
    const size_t unit = like.alignment > sizeof(void *) ? like.alignment : sizeof(void *);
    size_t served = 0;
    void *chain = NULL;
    size = (size + unit - 1) / unit * unit;
    for (void *link; served < 64 << 20 && (link = ask(&like, NULL, size, size)); served += size) {
        memcpy(link, &chain, sizeof chain);
        chain = link;
    }
    for (void *link; (link = chain); give_back(&(struct block){.start = link}))
        memcpy(&chain, link, sizeof chain);
    return served >= 64 << 20;
}
#endif

static int is_retry(size_t size)
{
    return size / 2 < record.refused_size && record.refused_size / 2 <= size;
}

/* For a request of a sane size, when the system refuses nothing. */
static void judge_unexcused(size_t size)
{
    const int young =
        !now->alignment && size <= 256 && record.asked <= 1024 && record.requests <= 6;
    (void)young;
#if clean_failure
    if ((young && record.failures) ||
        (!now->alignment && is_retry(size) && size <= record.largest &&
         live_bytes <= record.refused_live + (64 << 10)))
        BROKEN("clean_failure", "after an earlier failure, %zu bytes are not served", size);
#endif
    if (is_retry(size))
        record.refused_size = 0;
#if no_needless_failure
    static int limited[2];
    if (young && !record.failures)
        BROKEN("no_needless_failure", "an all but unused heap does not serve %zu bytes", size);
    if (limited[!now->alignment] || live_bytes > 16 << 20 || size > 8 << 20)
        return;
    if (has_plenty(2 * size + 16) && (size < 64 || has_plenty(size / 2)))
        BROKEN("no_needless_failure", "%zu bytes are not served, though more and less are", size);
    limited[!now->alignment] = 1;
#endif
}

static void judge_failure(size_t size, int was_refused)
{
    const int aligns =
        now->call == ALIGNED_ALLOC || now->call == POSIX_MEMALIGN || now->call == MEMALIGN;
    const int valid = __builtin_popcountll(now->alignment) == 1 && now->alignment <= 1 << 20 &&
                      (now->call != POSIX_MEMALIGN || now->alignment >= sizeof(void *)) &&
                      (now->call != ALIGNED_ALLOC || size % now->alignment == 0);
    const int sane = size > 0 && size <= 1 << 24 && (!aligns || valid);
#if STRICT && clean_failure
    if (size && now->call != POSIX_MEMALIGN && errno != ENOMEM && !(aligns && errno == EINVAL))
        BROKEN("clean_failure", "the call failed with errno %d, not ENOMEM", errno);
#endif
    if (sane && was_refused) {
        record.refused_size = size;
        record.refused_live = live_bytes;
#if REFUSE
    } else if (sane && !refusals_left) {
#else
    } else if (sane) {
#endif
        judge_unexcused(size);
    }
    record.unexcused += sane && !was_refused;
    record.failures++;
}
#endif
#if RESIZE

/* After a resize has failed. */
static void restore(struct block *block, const struct block *old)
{
    *block = *old;
#if clean_failure
    blame = "clean_failure";
    verify(blame, block, block->usable);
    blame = "no_crash";
#endif
#if no_overlap
    own(block);
#endif
#if RECORD || WATCH
    tally(block, 1);
#endif
}
#endif

static void accept_block(struct block *block, const struct block *old, void *start, size_t size)
{
    admit(block, start, size);
    blame = "in_bounds";
#if RESIZE && contents_kept
    struct block moved = *old;
    moved.start = start;
    if (old->start)
        verify("contents_kept", &moved, MIN(old->usable, size));
#else
    (void)old;
#endif
#if CALLOC && zeroed
    struct block zeros = *block;
    zeros.key = 0;
    if (now->call == CALLOC)
        verify("zeroed", &zeros, size);
#endif
    fill(block, block->usable);
    blame = "no_crash";
#if RECORD
    record.asked += size + now->alignment;
    record.largest = size > record.largest ? size : record.largest;
    if (is_retry(size))
        record.refused_size = 0;
#endif
}

static void request(struct block *block, size_t unit)
{
    size_t size = unit;
#if SKIPPED
    if (now->call == SKIPPED)
        return;
#endif
#if FACTOR
    if ((now->factor || now->call == CALLOC || now->call == REALLOCARRAY) &&
        __builtin_mul_overflow(now->factor, unit, &size))
        size = SIZE_MAX;
#endif
#if FREE_AND_MALLOC
    if (now->call == FREE_AND_MALLOC)
        release(block);
#endif
    const struct block old = *block;
#if RESIZE
    if (old.start)
        withdraw(block);
#endif
#if RESIZE && SAMPLED
    if (old.start && old.stride && size < old.usable)
        fill(&old, size);
#endif
#if SOAK
    effort += 1 + MIN(size, 1 << 17) / 512;
#endif
#if RECORD
    record.requests++;
#endif
#if RECORD && REFUSE
    const uint64_t refused_before = refused;
#endif
#if STRICT && clean_failure
    errno = 0;
#endif
#if REFUSE
    if (refusals_left && (size || !old.start))
        hp_syscalls_catch(refuses, NULL);
#endif
    void *start = ask(now, old.start, size, unit);
#if REFUSE
    hp_syscalls_release();
#endif
    if (start)
        accept_block(block, &old, start, size);
#if RESIZE
    if (!start && old.start && size)
        restore(block, &old);
#endif
#if RECORD && REFUSE
    if (!start && (size || !old.start))
        judge_failure(size, refused != refused_before);
#endif
#if RECORD && !REFUSE
    if (!start && (size || !old.start))
        judge_failure(size, 0);
#endif
}
