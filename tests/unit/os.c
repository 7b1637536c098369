/* Tests the operating system's upstreams. */
#define _GNU_SOURCE
#include <heapproof/os.h>
#include <heapproof/page_cache.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

#define MIB ((size_t)1 << 20)

static const struct hp_allocator *const upstreams[] = {&hp_os_malloc, &hp_os_chunks};
static const size_t sizes[] = {0, 1, 100, HP_OS_MAPPED_CHUNK - 1, HP_OS_MAPPED_CHUNK, 2 * MIB + 1};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static size_t resident_bytes(char *start, size_t size)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t bytes = 0;
    for (size_t offset = 0; offset < size; offset += page) {
        unsigned char state = 0;
        if (mincore(start + offset, page, &state) == 0 && (state & 1U) != 0)
            bytes += page;
    }
    return bytes;
}

/* Whether the mapping that holds `address` is marked for huge pages. */
static bool wants_huge_pages(const void *address)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    if (maps == NULL)
        abort();
    bool inside = false;
    bool wanted = false;
    char line[512];
    while (fgets(line, sizeof line, maps) != NULL) {
        char *rest = NULL;
        const uintptr_t start = (uintptr_t)strtoull(line, &rest, 16);
        if (*rest == '-')
            inside = start <= (uintptr_t)address &&
                     (uintptr_t)address < (uintptr_t)strtoull(rest + 1, NULL, 16);
        else if (inside && strncmp(line, "VmFlags:", strlen("VmFlags:")) == 0)
            wanted = strstr(line, " hg") != NULL;
    }
    assert_int_equal(fclose(maps), 0);
    return wanted;
}

static void decommit_and_release_lower_the_resident_size(void **state)
{
    (void)state;
    char *start = hp_os_pages.reserve(NULL, 4 * MIB, 4 * MIB);
    assert_non_null(start);
    assert_int_equal((uintptr_t)start % (4 * MIB), 0);
    assert_int_equal(resident_bytes(start, 4 * MIB), 0);

    assert_true(hp_os_pages.commit(NULL, start, 4 * MIB));
    memset(start, 1, 4 * MIB);
    assert_int_equal(resident_bytes(start, 4 * MIB), 4 * MIB);

    hp_os_pages.decommit(NULL, start + MIB, 2 * MIB);
    assert_int_equal(resident_bytes(start, 4 * MIB), 2 * MIB);
    assert_false(wants_huge_pages(start + MIB));
    assert_int_equal(start[MIB - 1] + start[3 * MIB], 2);

    hp_os_pages.release(NULL, start, 4 * MIB);
    assert_int_equal(resident_bytes(start, 4 * MIB), 0);
}

static void only_whole_huge_pages_of_a_chunk_are_huge(void **state)
{
    (void)state;
    if (access("/sys/kernel/mm/transparent_hugepage", F_OK) != 0)
        skip();
    char *chunk = hp_os_chunks.alloc(NULL, 3 * MIB, 16);
    assert_true(wants_huge_pages(chunk));
    assert_true(wants_huge_pages(chunk + 2 * MIB - 1));
    assert_false(wants_huge_pages(chunk + 2 * MIB));
    memset(chunk, 1, 3 * MIB);
    hp_os_chunks.free(NULL, chunk, 3 * MIB, 16);
    assert_int_equal(resident_bytes(chunk, 3 * MIB), 0);
}

static size_t count_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (maps == NULL)
        abort();
    size_t lines = 0;
    for (int byte; (byte = fgetc(maps)) != EOF;)
        lines += byte == '\n';
    assert_int_equal(fclose(maps), 0);
    return lines;
}

static void holes_in_huge_pages_do_not_use_up_mappings(void **state)
{
    (void)state;
    const size_t hole = MIB / 16;
    char *start = hp_os_huge_page();
    assert_non_null(start);
    assert_int_equal((uintptr_t)start % HP_HUGE_PAGE_SIZE, 0);
    const size_t before = count_mappings();
    for (size_t offset = 0; offset < HP_HUGE_PAGE_SIZE; offset += 2 * hole)
        hp_os_pages.decommit(NULL, start + offset, hole);
    assert_true(count_mappings() <= before);
    assert_false(wants_huge_pages(start + hole));
    hp_os_pages.release(NULL, start, HP_HUGE_PAGE_SIZE);
}

/* `mremap` refuses a range that advice has split in two. */
static void decommit_leaves_the_mappings_beside_it_whole(void **state)
{
    (void)state;
    char *start = hp_os_pages.reserve(NULL, 4 * MIB, HP_HUGE_PAGE_SIZE);
    char *neighbour = mmap(start + MIB, 3 * MIB, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    hp_os_pages.decommit(NULL, start, MIB);
    neighbour = mremap(neighbour, 3 * MIB, 4 * MIB, MREMAP_MAYMOVE);
    assert_ptr_not_equal(neighbour, MAP_FAILED);
    assert_int_equal(munmap(neighbour, 4 * MIB), 0);
    hp_os_pages.release(NULL, start, MIB);
}

static void check_resize(const struct hp_allocator *from, size_t old_size, size_t new_size,
                         size_t alignment)
{
    char *block = from->alloc(NULL, old_size, alignment);
    assert_non_null(block);
    assert_int_equal((uintptr_t)block % alignment, 0);
    memset(block, 'x', old_size);
    assert_null(from->resize(NULL, block, old_size, SIZE_MAX - 3, alignment));

    block = from->resize(NULL, block, old_size, new_size, alignment);
    assert_non_null(block);
    assert_int_equal((uintptr_t)block % alignment, 0);
    const size_t kept = old_size < new_size ? old_size : new_size;
    assert_true(kept == 0 || (block[0] == 'x' && memcmp(block, block + 1, kept - 1) == 0));
    memset(block, 'y', new_size);
    from->free(NULL, block, new_size, alignment);
}

static void resize_keeps_contents_and_alignment_between_all_sizes(void **state)
{
    (void)state;
    for (size_t u = 0; u < COUNT(upstreams); u++)
        for (size_t alignment = 1; alignment <= MIB; alignment *= 16)
            for (size_t from = 0; from < COUNT(sizes); from++)
                for (size_t to = 0; to < COUNT(sizes); to++)
                    check_resize(upstreams[u], sizes[from], sizes[to], alignment);
}

static void sizes_that_would_wrap_fail(void **state)
{
    (void)state;
    for (size_t u = 0; u < COUNT(upstreams); u++)
        for (size_t alignment = 1; alignment != 0; alignment *= 2)
            assert_null(upstreams[u]->alloc(NULL, SIZE_MAX - alignment + 1, alignment));
    assert_null(hp_os_pages.reserve(NULL, SIZE_MAX - HP_PAGE_SIZE + 1, MIB));
    assert_null(hp_os_pages.reserve(NULL, SIZE_MAX - MIB + 1, 4 * MIB));
}

static char *resident_reservation(const struct hp_pages *pages, size_t size)
{
    char *start = pages->reserve(pages->context, size, size);
    assert_non_null(start);
    assert_int_equal((uintptr_t)start % size, 0);
    assert_true(pages->commit(pages->context, start, size));
    return memset(start, 1, size);
}

static void a_cache_keeps_the_latest_pages_up_to_its_limit(void **state)
{
    (void)state;
    struct hp_page_cache cache;
    const struct hp_pages pages = hp_page_cache_init(&cache, MIB);
    char *start = resident_reservation(&pages, 4 * MIB);
    for (size_t offset = 0; offset < 4 * MIB; offset += MIB / 4)
        pages.decommit(pages.context, start + offset, MIB / 4);
    assert_int_equal(resident_bytes(start, 3 * MIB), 0);
    assert_int_equal(resident_bytes(start + 3 * MIB, MIB), MIB);
    hp_page_cache_flush(&cache);
    assert_int_equal(resident_bytes(start, 4 * MIB), 0);
    pages.release(pages.context, start, 4 * MIB);
}

static void a_cache_reuses_a_reservation_of_the_same_size(void **state)
{
    (void)state;
    struct hp_page_cache cache;
    const struct hp_pages pages = hp_page_cache_init(&cache, 2 * MIB);
    char *start = resident_reservation(&pages, MIB);
    pages.decommit(pages.context, start, MIB / 2);
    pages.release(pages.context, start, MIB);
    char *smaller = resident_reservation(&pages, MIB / 2);
    assert_ptr_not_equal(smaller, start);
    assert_ptr_equal(pages.reserve(pages.context, MIB, MIB), start);
    hp_page_cache_flush(&cache);
    assert_int_equal(resident_bytes(start, MIB), MIB);

    pages.release(pages.context, smaller, MIB / 2);
    pages.release(pages.context, start, MIB);
    hp_page_cache_flush(&cache);
    assert_int_equal(resident_bytes(start, MIB) + resident_bytes(smaller, MIB / 2), 0);
}

/* Commits and decommits random, overlapping ranges in reservations that come and go. */
static void a_cache_never_wipes_a_committed_page(void **state)
{
    (void)state;
    enum {
        REGIONS = 8,
        UNITS = 16,
        UNIT = MIB / UNITS
    };
    struct hp_page_cache cache;
    const struct hp_pages pages = hp_page_cache_init(&cache, 2 * MIB);
    char *regions[REGIONS] = {NULL};
    bool committed[REGIONS][UNITS];
    unsigned seed = 1;
    for (int step = 0; step < 3000; step++) {
        const size_t r = (size_t)rand_r(&seed) % REGIONS;
        if (regions[r] == NULL || rand_r(&seed) % 50 == 0) {
            if (regions[r] != NULL)
                pages.release(pages.context, regions[r], MIB);
            regions[r] = pages.reserve(pages.context, MIB, MIB);
            memset(committed[r], 0, sizeof committed[r]);
        }
        const size_t first = (size_t)rand_r(&seed) % UNITS;
        const bool commits = !committed[r][first];
        size_t end = first + 1;
        while (end < UNITS && committed[r][end] != commits && rand_r(&seed) % 4 != 0)
            end++;
        if (commits)
            assert_true(
                pages.commit(pages.context, regions[r] + first * UNIT, (end - first) * UNIT));
        else
            pages.decommit(pages.context, regions[r] + first * UNIT, (end - first) * UNIT);
        for (size_t unit = 0; unit < UNITS; unit++) {
            if (first <= unit && unit < end && (committed[r][unit] = commits))
                regions[r][unit * UNIT] = (char)(r + 1);
            assert_true(!committed[r][unit] || regions[r][unit * UNIT] == (char)(r + 1));
        }
    }
    for (size_t r = 0; r < REGIONS; r++)
        pages.release(pages.context, regions[r], MIB);
    hp_page_cache_flush(&cache);
    for (size_t r = 0; r < REGIONS; r++)
        assert_int_equal(resident_bytes(regions[r], MIB), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decommit_and_release_lower_the_resident_size),
        cmocka_unit_test(only_whole_huge_pages_of_a_chunk_are_huge),
        cmocka_unit_test(holes_in_huge_pages_do_not_use_up_mappings),
        cmocka_unit_test(decommit_leaves_the_mappings_beside_it_whole),
        cmocka_unit_test(resize_keeps_contents_and_alignment_between_all_sizes),
        cmocka_unit_test(sizes_that_would_wrap_fail),
        cmocka_unit_test(a_cache_keeps_the_latest_pages_up_to_its_limit),
        cmocka_unit_test(a_cache_reuses_a_reservation_of_the_same_size),
        cmocka_unit_test(a_cache_never_wipes_a_committed_page),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
