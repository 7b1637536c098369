/* The library that `heapproof record` preloads: it passes each allocation call on, and logs it. */
#define _GNU_SOURCE
#include "../../src/malloc/next.h"
#include "log.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct hp_log *_Atomic shared_log;
static atomic_bool has_looked;
/* In a page that the kernel zeroes in a child, however the child was made. */
static _Atomic uint32_t *process_number;

static struct hp_log *map_log(const char *path)
{
    const int file = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return NULL;
    /* Once the recorder has gone, its process number, and so the path, may be another's. */
    struct stat status;
    uint64_t magic = 0;
    void *mapping = MAP_FAILED;
    if (fstat(file, &status) == 0 && pread(file, &magic, sizeof magic, 0) == sizeof magic &&
        magic == HP_LOG_MAGIC) {
        mapping = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapping == MAP_FAILED)
            (void)!pwrite(file, &(int32_t){errno}, sizeof(int32_t),
                          offsetof(struct hp_log, map_error));
    }
    close(file);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, (size_t)status.st_size, MADV_DONTDUMP);
    return mapping;
}

static void attach(void)
{
    const int saved_errno = errno;
    const char *path = getenv(HP_LOG_VARIABLE);
    void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (path && page != MAP_FAILED && madvise(page, 1, MADV_WIPEONFORK) == 0) {
        process_number = page;
        shared_log = map_log(path);
    }
    errno = saved_errno;
}

/* A call may come before the C library knows the environment. And none waits for `attach`, which
 * may itself be the caller: another preloaded library's `open` can allocate. */
static struct hp_log *open_log(void)
{
    if (!has_looked && environ && !atomic_exchange(&has_looked, true))
        attach();
    struct hp_log *log = atomic_load_explicit(&shared_log, memory_order_acquire);
    return log && !atomic_load_explicit(&log->is_closed, memory_order_relaxed) ? log : NULL;
}

static uint32_t this_process(struct hp_log *log)
{
    uint32_t number = atomic_load_explicit(process_number, memory_order_relaxed);
    if (number == 0) {
        const uint32_t fresh = atomic_fetch_add(&log->processes, 1) + 1;
        if (atomic_compare_exchange_strong(process_number, &number, fresh))
            return fresh;
    }
    return number;
}

/* Shows the recorder that the library was loaded, even by a program that never allocates. */
__attribute__((constructor)) static void announce(void)
{
    struct hp_log *log = open_log();
    if (log)
        this_process(log);
}

/* Settles a batch in its own home, unless another thread or the recorder is quicker. */
__attribute__((cold)) static uint32_t settle(struct hp_log *log, uint32_t batch)
{
    uint32_t place = 0;
    if (!atomic_compare_exchange_strong(&log->places[batch], &place, batch + 1))
        return place;
    if (batch != 0) { /* one system call in place of a fault for each page */
        const int saved_errno = errno;
        madvise(hp_log_batch_at(log, batch + 1), HP_LOG_BATCH * sizeof(struct hp_event),
                MADV_POPULATE_WRITE);
        errno = saved_errno;
    }
    return batch + 1;
}

/* Returns the event's index. */
static uint32_t note(enum hp_event_kind kind, uintptr_t address, size_t size, uint32_t extra)
{
    struct hp_log *log = open_log();
    if (!log || address == 0)
        return 0;
    const uint32_t process = this_process(log);
    const uint64_t index = atomic_fetch_add_explicit(&log->claimed, 1, memory_order_relaxed);
    if (index >= log->capacity)
        return 0;
    const uint32_t batch = (uint32_t)(index / HP_LOG_BATCH);
    const uint32_t place = atomic_load_explicit(&log->places[batch], memory_order_acquire);
    struct hp_event *event =
        hp_log_batch_at(log, place ? place : settle(log, batch)) + index % HP_LOG_BATCH;
    /* The next atomic addition waits for these stores, so they must not miss the cache. */
    __builtin_prefetch((const void *)((uintptr_t)event + 1024), 1);
    event->address = address;
    event->size = size;
    event->extra = extra;
    atomic_store_explicit(&event->tag, process * HP_EVENT_KINDS + kind, memory_order_release);
    return (uint32_t)index;
}

/* An alignment that is no power of two, if it was served, was rounded up to one. */
static void *note_aligned(void *block, size_t size, size_t alignment)
{
    const int logarithm = alignment > 1 ? 64 - __builtin_clzll(alignment - 1) : 0;
    note(HP_EVENT_ALLOC, (uintptr_t)block, size, (uint32_t)logarithm + 1);
    return block;
}

HP_EXPORT void *malloc(size_t size)
{
    void *block = hp_next()->malloc(size);
    note(HP_EVENT_ALLOC, (uintptr_t)block, size, 0);
    return block;
}

HP_EXPORT void *calloc(size_t count, size_t size)
{
    void *block = hp_next()->calloc(count, size);
    /* The product fitted, so one of the factors has 32 bits. */
    const bool swaps = (uint32_t)count != count;
    note(HP_EVENT_CALLOC, (uintptr_t)block, swaps ? count : size, (uint32_t)(swaps ? size : count));
    return block;
}

HP_EXPORT void free(void *block)
{
    note(HP_EVENT_FREE, (uintptr_t)block, 0, 0);
    hp_next()->free(block);
}

HP_EXPORT void *realloc(void *block, size_t size)
{
    const uintptr_t old = (uintptr_t)block;
    const uint32_t first = note(size == 0 ? HP_EVENT_FREE : HP_EVENT_RESIZING, old, 0, 0);
    void *resized = hp_next()->realloc(block, size);
    if (old == 0 || size == 0)
        note(HP_EVENT_ALLOC, (uintptr_t)resized, size, 0);
    else if (resized)
        note(HP_EVENT_RESIZED, (uintptr_t)resized, size, first);
    else
        note(HP_EVENT_NOT_RESIZED, old, 0, first);
    return resized;
}

HP_EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    return realloc(block, __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size);
}

HP_EXPORT void *memalign(size_t alignment, size_t size)
{
    return note_aligned(hp_next()->memalign(alignment, size), size, alignment);
}

HP_EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return note_aligned(hp_next()->aligned_alloc(alignment, size), size, alignment);
}

HP_EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    const int error = hp_next()->posix_memalign(block, alignment, size);
    if (error == 0)
        note_aligned(*block, size, alignment);
    return error;
}

HP_EXPORT void *valloc(size_t size)
{
    return note_aligned(hp_next()->valloc(size), size, (size_t)getpagesize());
}

HP_EXPORT void *pvalloc(size_t size)
{
    const size_t page = (size_t)getpagesize();
    return note_aligned(hp_next()->pvalloc(size), (size + page - 1) & ~(page - 1), page);
}
