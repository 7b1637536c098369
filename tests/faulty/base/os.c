/* Takes pages from the system and gives them back, and owns the locks. */
#include "os.h"

#include "chosen.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

/* What the link line makes `chosen_NAME` an alias of. */
const char chosen = 1;

static pthread_mutex_t locks[LOCKS] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                       PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};

char *os_map(size_t length)
{
    const int saved = errno;
    char *start = mmap(NULL, length, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    errno = saved;
    return start == MAP_FAILED ? NULL : start;
}

char *os_map_aligned(size_t length, size_t alignment, size_t offset)
{
    size_t padded = 0;
    if (__builtin_add_overflow(length, alignment, &padded) && !FAULT(halves_of_address_space_wrap))
        return NULL;
    char *start = os_map(padded);
    if (!start)
        return FAULT(aligned_retry_drops_alignment) && offset ? os_map(length) : NULL;
    size_t head = gap_to(start + offset, alignment);
    if (FAULT(alignment_gap_cut_to_32_bits))
        head = (uint32_t)head;
    if (head)
        os_unmap(start, head);
    if (!(FAULT(aligned_tail_left_mapped) && offset))
        os_unmap(start + head + length, alignment - head);
    return start + head;
}

char *os_remap(char *start, size_t old_length, size_t length)
{
    const int saved = errno;
    char *moved = mremap(start, old_length, length, MREMAP_MAYMOVE);
    errno = saved;
    return moved == MAP_FAILED && !FAULT(map_failed_taken_for_memory) ? NULL : moved;
}

void os_unmap(char *start, size_t length)
{
    const int saved = errno;
    munmap(start, length);
    errno = saved;
}

void os_zero(char *start, size_t length)
{
    const int saved = errno;
    const int advice = FAULT(lazy_purge_taken_for_zero) ? MADV_FREE : MADV_DONTNEED;
    if (length < 2 * MIB || madvise(start, length, advice) != 0)
        memset(start, 0, length);
    errno = saved;
}

void os_lock(enum lock lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void os_unlock(enum lock lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

static void lock_all(void)
{
    for (enum lock lock = LOCK_FRONT; lock < LOCKS; lock++)
        os_lock(lock);
}

static void unlock_all(void)
{
    for (enum lock lock = LOCK_FRONT; lock < LOCKS; lock++)
        os_unlock(lock);
}

__attribute__((constructor)) static void guard_forks(void)
{
    pthread_atfork(lock_all, unlock_all, unlock_all);
}
