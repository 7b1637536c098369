/* Tests behaviour that no trace reaches: the last resort after a misuse, the words of a report, odd
 * sizes, far-apart addresses, and bookkeeping that must shrink again. */
#define _DEFAULT_SOURCE
#include "heap_fixture.h"

#include <heapproof/debug.h>
#include <heapproof/page_cache.h>
#include <heapproof/pool.h>

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

/* Runs `misuse` in a child, which must abort, and returns what it wrote to standard error. */
static size_t last_words(void (*misuse)(void), char *words, size_t room)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        misuse();
        _exit(0);
    }
    close(ends[1]);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    const ssize_t length = read(ends[0], words, room - 1);
    close(ends[0]);
    assert_in_range(length, 0, room - 1);
    words[length] = '\0';
    return (size_t)length;
}

static void assert_last_words_start(void (*misuse)(void), const char *start)
{
    char words[512];
    const size_t length = last_words(misuse, words, sizeof words);
    assert_memory_equal(words, start, strlen(start));
    assert_int_equal(strcspn(words, "\n"), length - 1);
}

static void free_twice_on_a_debug_heap(void)
{
    struct hp_debug debug;
    hp_debug_init(&debug, &hp_os_malloc, NULL);
    void *block = hp_debug_alloc(&debug, 8, 0, NULL);
    hp_debug_free(&debug, block, NULL);
    for (int i = 0; i < 10; i++) /* the default quarantine outlasts these */
        hp_debug_free(&debug, hp_debug_alloc(&debug, 200, 0, NULL), NULL);
    hp_debug_free(&debug, block, NULL);
}

static void free_a_stranger_on_a_debug_heap(void)
{
    struct hp_debug debug;
    hp_debug_init(&debug, &hp_os_malloc, NULL);
    hp_debug_free(&debug, &debug, NULL);
}

static void the_default_report_is_one_line_that_starts_with_the_misuse(void **state)
{
    (void)state;
    assert_last_words_start(free_twice_on_a_debug_heap, "heapproof: double free: ");
    assert_last_words_start(free_a_stranger_on_a_debug_heap, "heapproof: foreign pointer: ");
}

static void shrug(void *context, const struct hp_misuse *misuse)
{
    (void)context;
    (void)misuse;
    fputs("!", stderr);
}

static void misuse_a_heap_whose_handler_returns(void)
{
    static struct hp_heap heap;
    hp_heap_init(&heap, NULL, NULL, &(struct hp_misuse_handler){NULL, shrug});
    hp_heap_free(&heap, (char *)hp_heap_alloc(&heap, 8) + 1);
}

static void the_heap_aborts_when_a_handler_returns(void **state)
{
    (void)state;
    char words[64];
    last_words(misuse_a_heap_whose_handler_returns, words, sizeof words);
    assert_string_equal(words, "!");
}

static void a_batch_does_not_join_a_block_that_is_already_free(void **state)
{
    struct fixture *f = *state;
    void *blocks[4];
    for (size_t i = 0; i < 4; i++)
        blocks[i] = hp_heap_alloc(&f->heap, 56);
    hp_heap_free(&f->heap, blocks[2]);
    jmp_buf catcher;
    f->catcher = &catcher;
    if (setjmp(catcher) == 0) {
        hp_heap_free_many(&f->heap, (void *[]){blocks[blocks[1] < blocks[2] ? 1 : 3], blocks[2]},
                          2);
        fail_msg("the free was accepted");
    }
    assert_int_equal(f->misuse.kind, HP_MISUSE_DOUBLE_FREE);
    assert_ptr_equal(f->misuse.block, blocks[2]);
}

/* Puts each region in a zone of its own, and all those zones on the first chain. */
static void *reserve_far_apart(void *context, size_t size, size_t alignment)
{
    struct fixture *f = context;
    if (alignment < HP_HEAP_REGION_SIZE)
        return counted_reserve(f, size, alignment);
    const uint64_t span =
        (uint64_t)HP_HEAP_REGION_SIZE * HP_HEAP_ZONE_REGIONS * HP_HEAP_ZONE_CHAINS;
    void *wanted = (void *)(uintptr_t)(span * (512 + f->reserved / HP_HEAP_REGION_SIZE));
    if (mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wanted)
        skip();
    f->reserved += size;
    return wanted;
}

static void regions_far_apart_are_told_apart_and_all_returned(void **state)
{
    struct fixture *f = *state;
    const struct hp_pages pages = {f, reserve_far_apart, counted_commit, hp_os_pages.decommit,
                                   counted_release};
    hp_heap_init(&f->heap, &pages, NULL, &(struct hp_misuse_handler){f, catch_misuse});
    void *first = hp_heap_alloc(&f->heap, 1000);
    void *last = first;
    while (hp_heap_get_stats(&f->heap).regions < 3)
        assert_non_null(last = hp_heap_alloc(&f->heap, 1000));
    assert_true(hp_heap_owns(&f->heap, first));
    assert_true(hp_heap_owns(&f->heap, last));
}

static void the_table_of_large_blocks_goes_with_the_last_of_many(void **state)
{
    struct fixture *f = *state;
    void *blocks[500];
    for (size_t i = 0; i < 500; i++)
        blocks[i] = hp_heap_alloc(&f->heap, 2000);
    for (size_t i = 0; i < 500; i++)
        hp_heap_free(&f->heap, blocks[i]);
    assert_in_range(f->heap.large.capacity, 0, 64);
}

static size_t mapped_pages(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (file == NULL)
        abort();
    assert_non_null(fgets(line, sizeof line, file));
    assert_int_equal(fclose(file), 0);
    return strtoul(line, NULL, 10);
}

static void a_reservation_of_an_odd_size_takes_whole_pages_and_no_more(void **state)
{
    (void)state;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t size = 1; size < 4 * page; size += page) {
        const size_t before = mapped_pages();
        char *start = hp_os_pages.reserve(NULL, size, 4 * MIB);
        assert_non_null(start);
        assert_int_equal(mapped_pages() - before, size / page + 1);
        hp_os_pages.release(NULL, start, size);
    }
}

static bool is_resident(char *page)
{
    unsigned char state = 0;
    assert_int_equal(mincore(page, 1, &state), 0);
    return (state & 1U) != 0;
}

static void committing_the_middle_of_a_cached_range_loses_neither_end(void **state)
{
    (void)state;
    struct hp_page_cache cache;
    const struct hp_pages pages = hp_page_cache_init(&cache, 2 * MIB);
    char *start = pages.reserve(pages.context, MIB, MIB);
    assert_true(pages.commit(pages.context, start, MIB));
    memset(start, 1, MIB);
    pages.decommit(pages.context, start, MIB);
    assert_true(pages.commit(pages.context, start + MIB / 4, MIB / 2));
    hp_page_cache_flush(&cache);
    assert_false(is_resident(start));
    assert_false(is_resident(start + MIB / 4 * 3));
    pages.release(pages.context, start, MIB);
    hp_page_cache_flush(&cache);
}

static void a_large_user_of_the_cache_gets_the_two_halves_of_a_huge_page(void **state)
{
    (void)state;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    struct hp_page_cache cache;
    const struct hp_pages pages = hp_page_cache_init(&cache, MIB);
    char *large = pages.reserve(pages.context, 4 * MIB, MIB);
    size_t before = mapped_pages();
    char *other = pages.reserve(pages.context, 3 * MIB, MIB);
    assert_int_equal((mapped_pages() - before) * page, 3 * MIB);

    char *half = pages.reserve(pages.context, MIB, MIB);
    assert_int_equal((mapped_pages() - before) * page, 5 * MIB);
    assert_ptr_equal(pages.reserve(pages.context, MIB, MIB), half + MIB);
    pages.release(pages.context, half + MIB, MIB);
    pages.release(pages.context, half, MIB);
    pages.release(pages.context, other, 3 * MIB);
    pages.release(pages.context, large, 4 * MIB);
    hp_page_cache_flush(&cache);

    before = mapped_pages();
    half = pages.reserve(pages.context, MIB, MIB);
    assert_int_equal((mapped_pages() - before) * page, MIB);
    pages.release(pages.context, half, MIB);
    hp_page_cache_flush(&cache);
}

static void a_pool_takes_the_highest_cap_and_is_empty_once_destroyed(void **state)
{
    (void)state;
    struct hp_pool pool;
    assert_true(
        hp_pool_init_with(&pool, &(struct hp_pool_options){.list_cap = HP_POOL_MAX_LIST_CAP}));
    assert_non_null(hp_pool_alloc(&pool, 24));
    hp_pool_destroy(&pool);
    assert_non_null(hp_pool_alloc(&pool, 24));
    assert_int_not_equal(hp_pool_stats(&pool).held, 0);
    hp_pool_destroy(&pool);
}

static void a_debug_resize_takes_any_power_of_two_as_alignment(void **state)
{
    (void)state;
    struct hp_debug debug;
    hp_debug_init(&debug, &hp_os_malloc, NULL);
    void *block = hp_debug_resize(&debug, hp_debug_alloc(&debug, 8, 64, NULL), 100, 64, NULL);
    assert_non_null(block);
    assert_int_equal((uintptr_t)block % 64, 0);
    assert_null(hp_debug_resize(&debug, block, 200, 63, NULL));
    hp_debug_destroy(&debug);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_report_is_one_line_that_starts_with_the_misuse),
        cmocka_unit_test(the_heap_aborts_when_a_handler_returns),
        HEAP_TEST(a_batch_does_not_join_a_block_that_is_already_free),
        HEAP_TEST(regions_far_apart_are_told_apart_and_all_returned),
        HEAP_TEST(the_table_of_large_blocks_goes_with_the_last_of_many),
        cmocka_unit_test(a_reservation_of_an_odd_size_takes_whole_pages_and_no_more),
        cmocka_unit_test(committing_the_middle_of_a_cached_range_loses_neither_end),
        cmocka_unit_test(a_debug_resize_takes_any_power_of_two_as_alignment),
        cmocka_unit_test(a_large_user_of_the_cache_gets_the_two_halves_of_a_huge_page),
        cmocka_unit_test(a_pool_takes_the_highest_cap_and_is_empty_once_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
