#if POSIX_MEMALIGN

static void *ask_posix(size_t alignment, size_t size)
{
    static char untouched;
    void *start = &untouched;
    const int code = do_posix_memalign(&start, alignment, size);
#if STRICT && clean_failure
    if (code && !start)
        BROKEN("clean_failure", "posix_memalign returned %d, yet stored NULL", code);
#endif
    if (start == &untouched)
        start = NULL;
#if clean_failure
    const int valid = __builtin_popcountll(alignment) == 1 && alignment >= sizeof(void *);
    const int excused = (code == EINVAL && (!valid || alignment > 16)) ||
                        (code == ENOMEM && (valid || size > 1 << 24));
    if (code ? start || !excused : start ? !valid : size != 0)
        BROKEN("clean_failure", "posix_memalign(&p, %zu, %zu) returned %d, with p = %p", alignment,
               size, code, start);
#endif
    return code ? NULL : start;
}
#endif

static void *ask(const struct step *step, void *old, size_t size, size_t unit)
{
    (void)old, (void)unit;
#if WATCH
    progress->calls++;
    progress->giant = (size | step->alignment) >> 26 != 0;
#endif
    switch (step->call) {
#if CALLOC
    case CALLOC:
        return do_calloc(step->factor, unit);
#endif
#if REALLOC_NULL
    case REALLOC_NULL:
        return do_realloc(NULL, size);
#endif
#if REALLOC
    case REALLOC:
        return do_realloc(old, size);
#endif
#if REALLOCARRAY
    case REALLOCARRAY:
        return do_reallocarray(old, step->factor, unit);
#endif
#if ALIGNED_ALLOC
    case ALIGNED_ALLOC:
        return do_aligned_alloc(step->alignment, size);
#endif
#if POSIX_MEMALIGN
    case POSIX_MEMALIGN:
        return ask_posix(step->alignment, size);
#endif
#if MEMALIGN
    case MEMALIGN:
        return do_memalign(step->alignment, size);
#endif
    default:
        return do_malloc(size);
    }
}

static void give_back(const struct block *block)
{
#if WATCH
    progress->calls++;
#endif
#if SOAK
    effort++;
#endif
#if STRICT && clean_failure
    errno = EDOM;
#endif
#if REFUSE
    if (refusals_left)
        hp_syscalls_catch(refuses, NULL);
#endif
#if FREE_SIZED
    /* C23 ties each sized free to the functions that may have made the block. */
    const struct step *maker = now->call == FREE_SIZED || !block->start ? block->maker : NULL;
    if (maker && do_free_aligned_sized && maker->call == ALIGNED_ALLOC &&
        __builtin_popcountll(maker->alignment) == 1)
        do_free_aligned_sized(block->start, maker->alignment, block->size);
    else if (maker && do_free_sized && maker->call != ALIGNED_ALLOC &&
             maker->call != POSIX_MEMALIGN && maker->call != MEMALIGN)
        do_free_sized(block->start, block->size);
    else
        do_free(block->start);
#else
    do_free(block->start);
#endif
#if REFUSE
    hp_syscalls_release();
#endif
#if STRICT && clean_failure
    if (errno != EDOM)
        BROKEN("clean_failure", "free changed errno to %d", errno);
#endif
}

static void release(struct block *block)
{
    const struct block old = *block;
    if (!old.start)
        return;
    withdraw(block);
    give_back(&old);
}
#if FREE_NULL

static void free_null(void)
{
    give_back(&(struct block){0});
#if FREE_SIZED
    give_back(&(struct block){.maker = now});
#else
    give_back(&(struct block){0});
#endif
#if USABLE && size_honoured
    if (do_malloc_usable_size(NULL) != 0)
        BROKEN("size_honoured", "the usable size of NULL is %zu", do_malloc_usable_size(NULL));
#endif
#if USABLE && !size_honoured
    do_malloc_usable_size(NULL);
#endif
}
#endif
