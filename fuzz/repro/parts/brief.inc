
#define BROKEN(...) (fprintf(stderr, __VA_ARGS__), _exit(1))

static struct block {
    void *start;
    size_t usable;
#insert blocks

/* Checks the answer to a request, and uses the block. */
#if aligned
static void got(struct block *block, void *start, size_t size, size_t alignment)
#else
static void got(struct block *block, void *start, size_t size)
#endif
{
    if (!start && size)
        return;
#if aligned
    if ((uintptr_t)start % alignment)
        BROKEN("aligned broken: %p is no multiple of %zu\n", start, alignment);
#else
    if (size >> 57)
        BROKEN("size_honoured broken: a request for an impossible size gave %p\n", start);
#endif
#if USABLE
    *block = (struct block){start, start ? do_malloc_usable_size(start) : 0};
#else
    *block = (struct block){start, size};
#endif
#if USABLE && size_honoured
    if (block->usable < size || block->usable > PTRDIFF_MAX)
        BROKEN("size_honoured broken: %zu bytes were asked, and %zu are usable\n", size,
               block->usable);
#endif
    if (start)
        memset(start, 0x5a, block->usable);
}
#if USABLE && size_honoured

static void *checked(const struct block *block)
{
    const size_t usable = block->start ? do_malloc_usable_size(block->start) : 0;
    if (usable < block->usable || usable > PTRDIFF_MAX)
        BROKEN("size_honoured broken: the usable size went from %zu to %zu\n", block->usable, usable);
    return block->start;
}
#endif
#if POSIX_MEMALIGN

static void *ask_posix(size_t alignment, size_t size)
{
    void *start = NULL;
    return do_posix_memalign(&start, alignment, size) == 0 ? start : NULL;
}
#endif

int main(int argc, char **argv)
{
#insert lookups
#insert calls
    finish(argc, argv);
}
