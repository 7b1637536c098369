/* Reserves, commits and releases pages with mmap and madvise.
 *
 * A reservation is readable and writable from the start, and the kernel supplies a page when it is
 * first touched. Protecting uncommitted pages would make each committed stretch a mapping of its
 * own, and Linux allows a process only 65,530 of those. */
#define _DEFAULT_SOURCE
#include <heapproof/os.h>

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t gap_to(const void *address, size_t alignment)
{
    return (size_t)(-(uintptr_t)address & (alignment - 1));
}

/* A multiple of HP_PAGE_SIZE: 16 or 64 KiB on some ARM and POWER systems. */
static size_t system_page(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

/* Gives advice on the whole units that lie in a range. Advice may be ignored, so it cannot fail. */
static void advise_whole(char *start, size_t size, size_t unit, int advice)
{
    const size_t gap = gap_to(start, unit);
    if (size >= gap + unit)
        (void)madvise(start + gap, (size - gap) & ~(unit - 1), advice);
}

static void release(void *context, void *start, size_t size)
{
    (void)context;
    /* Unmapping the middle of a mapping fails at the limit on mappings. The memory still goes. */
    if (size != 0 && munmap(start, size) != 0)
        (void)madvise(start, size, MADV_DONTNEED);
}

static void *reserve(void *context, size_t size, size_t alignment)
{
    const size_t page = system_page();
    const size_t slack = alignment > page ? alignment - page : 0;
    if (size == 0 || size > SIZE_MAX - slack - page)
        return NULL;
    size = (size + page - 1) & ~(page - 1);

    char *mapping =
        mmap(NULL, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    const size_t gap = slack == 0 ? 0 : gap_to(mapping, alignment);
    char *start = mapping + gap;
    release(context, mapping, gap);
    release(context, start + size, slack - gap);

    /* Where huge pages are always on, one touched byte would otherwise cost 2 MiB. */
    (void)madvise(start, size, MADV_NOHUGEPAGE);
    return start;
}

static bool commit(void *context, void *start, size_t size)
{
    (void)context;
    advise_whole(start, size, HP_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return true;
}

static void decommit(void *context, void *start, size_t size)
{
    (void)context;
    const size_t page = system_page();
    /* Unless told, the kernel in time fills the hole again to make a huge page. */
    advise_whole(start, size, page, MADV_NOHUGEPAGE);
    advise_whole(start, size, page, MADV_DONTNEED);
}

const struct hp_pages hp_os_pages = {NULL, reserve, commit, decommit, release};

void *hp_os_huge_page(void)
{
    char *start = reserve(NULL, HP_HUGE_PAGE_SIZE, HP_HUGE_PAGE_SIZE);
    if (start != NULL) {
        commit(NULL, start, HP_HUGE_PAGE_SIZE);
        *start = 0;
        /* The page stays huge, and the advice on a hole in it will not split the mapping. */
        (void)madvise(start, HP_HUGE_PAGE_SIZE, MADV_NOHUGEPAGE);
    }
    return start;
}
