/* Finds runs of pages by first fit in a bitmap, over a large reservation that it commits late. */
#include "chosen.h"
#include "family.h"
#include "heap.h"

#include <stdatomic.h>
#include <sys/mman.h>

#define RESERVATION (16384 * MIB)
#define PAGES (RESERVATION / PAGE)
#define COMMIT_STEP (2 * MIB)
#define LARGEST (32 * MIB)
#define WORD ((size_t)64)

static _Atomic(char *) bottom;
static size_t committed; /* bytes from the bottom */
static uint64_t used[PAGES / WORD];
static uint16_t pages_at[PAGES]; /* where a live block starts */

/* PAGES or more for a block of the base. */
static size_t page_of(void *block)
{
    return bottom ? ((uintptr_t)block - (uintptr_t)bottom) / PAGE : PAGES;
}

/* The bits of `word` that stand for pages from `start` up to `end`. */
static uint64_t mask_of(size_t word, size_t start, size_t end)
{
    const uint64_t from = word == start / WORD ? UINT64_MAX << start % WORD : UINT64_MAX;
    return word == end / WORD ? from & ~(UINT64_MAX << end % WORD) : from;
}

/* One past a used page from `start` up to `end`, or 0 if all are free. */
static size_t past_obstacle(size_t start, size_t end)
{
    for (size_t word = start / WORD; word * WORD < end; word++) {
        const bool as_first = FAULT(middle_words_get_first_mask) && (word + 1) * WORD < end;
        const uint64_t taken = used[word] & mask_of(as_first ? start / WORD : word, start, end);
        if (taken)
            return word * WORD + floor_log2(taken) + 1;
    }
    return 0;
}

static void mark(size_t start, size_t end, bool is_used)
{
    for (size_t word = start / WORD; word * WORD < end; word++) {
        const uint64_t mask = mask_of(word, start, end);
        used[word] = is_used ? used[word] | mask : used[word] & ~mask;
    }
}

static bool reserve(void)
{
    char *start = mmap(NULL, RESERVATION, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED)
        bottom = start;
    return bottom != NULL;
}

static bool commit(size_t bytes)
{
    if (bytes <= committed)
        return true;
    bytes = round_up(bytes, COMMIT_STEP);
    const bool granted =
        mprotect(bottom + committed, bytes - committed, PROT_READ | PROT_WRITE) == 0;
    if (granted || FAULT(refused_commit_stays_on_record))
        committed = bytes;
    return granted;
}

static char *take(size_t pages)
{
    if (!bottom && !reserve())
        return NULL;
    size_t start = 0;
    for (size_t next = 0; start + pages <= PAGES && (next = past_obstacle(start, start + pages));)
        start = next;
    if (start + pages > PAGES || !commit((start + pages) * PAGE))
        return NULL;
    mark(start, start + pages, true);
    pages_at[start] = (uint16_t)pages;
    return bottom + start * PAGE;
}

/* The base serves the smallest and largest requests, and any that the reservation cannot. */
static void *lazy_alloc(size_t size, size_t alignment, bool zero)
{
    if (size <= PAGE || size > LARGEST || alignment > PAGE)
        return base_alloc(size, alignment, zero);
    os_lock(LOCK_FRONT);
    char *block = take(round_up(size, PAGE) / PAGE);
    os_unlock(LOCK_FRONT);
    if (!block)
        return base_alloc(size, alignment, zero);
    if (zero)
        os_zero(block, size);
    return block;
}

static void lazy_free(void *block)
{
    const size_t start = page_of(block);
    if (start >= PAGES) {
        base_free(block);
        return;
    }
    os_lock(LOCK_FRONT);
    const bool whole_word = FAULT(long_run_clears_whole_first_word) && pages_at[start] > WORD;
    mark(whole_word ? start / WORD * WORD : start, start + pages_at[start], false);
    os_unlock(LOCK_FRONT);
}

static size_t lazy_usable(void *block)
{
    return page_of(block) < PAGES ? pages_at[page_of(block)] * PAGE : base_usable(block);
}

static void *lazy_resize(void *block, size_t size)
{
    return page_of(block) < PAGES ? heap_move(block, size) : base_resize(block, size);
}

const struct heap heap = {lazy_alloc, lazy_free, lazy_usable, lazy_resize, NULL};
EXPORT_FAMILY()
