/* Tests the operating system's upstreams. */
#define _DEFAULT_SOURCE
#include <heapproof/os.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decommit_and_release_lower_the_resident_size),
        cmocka_unit_test(only_whole_huge_pages_of_a_chunk_are_huge),
        cmocka_unit_test(resize_keeps_contents_and_alignment_between_all_sizes),
        cmocka_unit_test(sizes_that_would_wrap_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
