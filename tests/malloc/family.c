/* What a program may expect of glibc's malloc. The same tests run on glibc and on the drop-in. */
#define _GNU_SOURCE
#include "../programs/opaque.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define assert_fails(call, error)       \
    do {                                \
        errno = 0;                      \
        assert_null(call);              \
        assert_int_equal(errno, error); \
    } while (0)

static void *earliest;

static void allocate_before_constructors(void)
{
    earliest = call_malloc(40);
}
__attribute__((used, section(".preinit_array"))) static void (*const preinit)(void) =
    allocate_before_constructors;

static void churn(size_t count)
{
    void **head = NULL;
    for (size_t i = 0; i < count; i++) {
        void **node = call_malloc(8 + i % 200);
        *node = head;
        head = node;
    }
    while (head) {
        void **next = *head;
        call_free(head);
        head = next;
    }
}

__attribute__((destructor)) static void allocate_after_exit(void)
{
    churn(100);
    call_free(earliest);
}

static size_t mapped_bytes(bool only_resident)
{
    char text[128] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    assert_true(read(file, text, sizeof text - 1) > 0);
    close(file);
    return strtoul(only_resident ? strchr(text, ' ') : text, NULL, 10) * (size_t)getpagesize();
}

static void assert_child_succeeds(void (*body)(void))
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        _exit(0);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void the_allocator_under_test_is_the_one_in_use(void **state)
{
    (void)state;
    Dl_info found;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "valloc"), &found));
    const char *preload = getenv("LD_PRELOAD");
    assert_non_null(strstr(found.dli_fname, preload ? preload : "libc.so"));
    assert_non_null(earliest);
}

static void assert_usable_and_free(void *block, size_t size, size_t alignment)
{
    assert_non_null(block);
    assert_int_equal((uintptr_t)block % alignment, 0);
    assert_true(malloc_usable_size(block) >= size);
    memset(block, 0xff, malloc_usable_size(block));
    errno = EDOM;
    call_free(block);
    assert_int_equal(errno, EDOM);
}

static void every_size_is_aligned_usable_and_zeroed_by_calloc(void **state)
{
    (void)state;
    for (size_t size = 0; size < 2200; size++) {
        assert_usable_and_free(call_malloc(size), size, 16);
        static const char zeros[2200];
        void *block = call_calloc(size, 1);
        assert_memory_equal(block, zeros, size);
        assert_usable_and_free(block, size, 16);
    }
    assert_int_equal(malloc_usable_size(NULL), 0);
    call_free(NULL);
}

static void a_large_calloc_is_zero_and_a_huge_one_is_left_untouched(void **state)
{
    (void)state;
    for (size_t size = 4 << 20; size >= 1 << 19; size -= 1 << 18) {
        char *block = call_calloc(size, 1);
        assert_true(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
        assert_usable_and_free(block, size, 16);
    }
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    void *huge = call_calloc(1 << 28, 1);
    getrusage(RUSAGE_SELF, &after);
    assert_non_null(huge);
    assert_in_range(after.ru_minflt - before.ru_minflt, 0, 1000);
    call_free(huge);
    malloc_trim(0);
}

static void every_alignment_is_met(void **state)
{
    (void)state;
    for (size_t alignment = 8; alignment <= 1 << 21; alignment *= 2) {
        for (size_t size = 0; size < 1100; size += alignment > 4096 ? 500 : 8) {
            assert_usable_and_free(call_memalign(alignment, size), size, alignment);
            assert_usable_and_free(call_aligned_alloc(alignment, size), size, alignment);
            void *block = NULL;
            assert_int_equal(call_posix_memalign(&block, alignment, size), 0);
            assert_usable_and_free(block, size, alignment);
        }
    }
    const size_t page = (size_t)getpagesize();
    assert_usable_and_free(call_memalign(48, 10), 10, 64);
    assert_usable_and_free(call_memalign(0, 10), 10, 16);
    assert_usable_and_free(valloc(10), 10, page);
    assert_usable_and_free(call_pvalloc(page + 1), 2 * page, page);
}

static void realloc_keeps_contents_between_any_two_sizes(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 8, 9, 24, 25, 500, 1016, 1017, 20000, 300000};
    static char pattern[300000];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = (char)(i % 127);
    for (size_t pair = 0; pair < 100; pair++) {
        const size_t from = sizes[pair / 10];
        const size_t to = sizes[pair % 10];
        void *block = call_realloc(memcpy(call_realloc(NULL, from), pattern, from), to);
        assert_int_equal(memcmp(block, pattern, from < to ? from : to), 0);
        assert_usable_and_free(block, to, 16);
    }
    assert_null(call_realloc(call_malloc(10), 0));
    assert_usable_and_free(call_realloc(NULL, 0), 0, 16);
}

static void bad_requests_fail_with_the_right_error(void **state)
{
    (void)state;
    char *block = strdup("kept");
    for (size_t size = SIZE_MAX; size > SIZE_MAX - 5000; size -= 7) {
        assert_fails(call_malloc(size), ENOMEM);
        assert_fails(call_realloc(block, size), ENOMEM);
        assert_fails(call_memalign(64, size), ENOMEM);
        assert_fails(call_pvalloc(size), ENOMEM);
    }
    assert_fails(call_calloc(SIZE_MAX / 2 + 2, 2), ENOMEM);
    assert_fails(call_reallocarray(block, SIZE_MAX / 2 + 2, 2), ENOMEM);
    assert_fails(call_memalign(SIZE_MAX / 2 + 2, 8), EINVAL);
    assert_fails(call_memalign(SIZE_MAX / 2 + 1, 8), ENOMEM);
    void *result = block;
    assert_int_equal(call_posix_memalign(&result, 0, 8), EINVAL);
    assert_int_equal(call_posix_memalign(&result, sizeof(void *) / 2, 8), EINVAL);
    assert_int_equal(call_posix_memalign(&result, 24, 8), EINVAL);
    assert_int_equal(call_posix_memalign(&result, 64, SIZE_MAX), ENOMEM);
    assert_string_equal(result, "kept");
    call_free(block);
}

static void exhaust_and_recover(void)
{
    const rlim_t limit = mapped_bytes(false) + (32 << 20);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) != 0)
        _exit(1);
    void **head = NULL;
    for (void **node; (node = call_malloc(800)); head = node)
        *node = head;
    if (errno != ENOMEM || !head)
        _exit(2);
    for (void **next; head; head = next) {
        next = *head;
        call_free(head);
    }
    if (!call_malloc(16 << 20))
        _exit(3);
}

static void address_space_from_small_blocks_serves_a_large_one(void **state)
{
    (void)state;
    assert_child_succeeds(exhaust_and_recover);
}

static volatile sig_atomic_t forks;

static void interrupt_soon(void)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL);
}

static void fork_at_once(int signal_number)
{
    (void)signal_number;
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    forks++;
    interrupt_soon();
}

static void allocate_between_forks(void)
{
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = fork_at_once}, NULL);
    interrupt_soon();
    while (forks < 20)
        call_free(call_memalign(64, 64));
}

/* As a handler does that reports a crash. No earlier test may start a thread. */
static void a_lone_thread_can_fork_in_a_signal_handler(void **state)
{
    (void)state;
    assert_child_succeeds(allocate_between_forks);
}

static void trim_lowers_the_resident_size(void **state)
{
    (void)state;
    const size_t before = mapped_bytes(true);
    churn(200000);
    malloc_trim(0);
    assert_in_range(mapped_bytes(true), 0, before + (6 << 20));
}

static void trim_keeps_little_more_than_the_pages_of_survivors(void **state)
{
    (void)state;
    enum {
        COUNT = 40000,
        STRIDE = 200
    };
    static char *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        blocks[i] = memset(call_malloc(200), 'x', 200);
    for (size_t i = 0; i < COUNT; i++)
        call_free(i % STRIDE == 0 ? NULL : blocks[i]);
    assert_int_equal(malloc_trim(0), 1);

    const size_t page = (size_t)getpagesize();
    size_t kept = 0;
    for (size_t i = 0; i < COUNT; i++) {
        unsigned char resident = 0;
        (void)mincore(blocks[i] - (uintptr_t)blocks[i] % page, page, &resident);
        kept += resident & 1;
    }
    assert_in_range(kept, COUNT / STRIDE, 3 * page / 200 * COUNT / STRIDE);
    for (size_t i = 0; i < COUNT; i += STRIDE) {
        assert_int_equal(blocks[i][199], 'x');
        call_free(blocks[i]);
    }
}

static pthread_key_t late_key;

/* Runs in every round of destructors, so also after the allocator's own. */
static void allocate_as_the_thread_ends(void *value)
{
    churn(100);
    pthread_setspecific(late_key, value);
}

static void *work_briefly(void *unused)
{
    (void)unused;
    pthread_setspecific(late_key, &late_key);
    churn(1000);
    return strdup("for another thread to free");
}

static void threads_that_end_leave_nothing_behind(void **state)
{
    (void)state;
    assert_int_equal(pthread_key_create(&late_key, allocate_as_the_thread_ends), 0);
    const size_t before = mapped_bytes(true);
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        void *result = NULL;
        assert_int_equal(pthread_create(&thread, NULL, work_briefly, NULL), 0);
        assert_int_equal(pthread_join(thread, &result), 0);
        call_free(result);
    }
    assert_in_range(mapped_bytes(true), 0, before + (10 << 20));
}

static atomic_bool is_time_to_stop;
static void *_Atomic from_the_busy_thread;

static void *keep_busy(void *unused)
{
    while (!is_time_to_stop) {
        call_free(atomic_exchange(&from_the_busy_thread, call_memalign(64, 64)));
        churn(3000);
    }
    return unused;
}

static void use_every_arena(void)
{
    call_free(from_the_busy_thread);
    churn(1000);
    malloc_trim(0);
}

static void a_child_can_allocate_whatever_other_threads_were_doing(void **state)
{
    (void)state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_busy, NULL), 0);
    for (int i = 0; i < 40; i++)
        assert_child_succeeds(use_every_arena);
    is_time_to_stop = true;
    assert_int_equal(pthread_join(thread, NULL), 0);
    call_free(from_the_busy_thread);
}

static FILE *busy_stream;
static atomic_bool is_stream_locked;

/* As `getline` does. */
static void *allocate_in_a_locked_stream(void *unused)
{
    flockfile(busy_stream);
    is_stream_locked = true;
    usleep(200 * 1000);
    churn(1000);
    funlockfile(busy_stream);
    return unused;
}

static void *flush_every_stream(void *unused)
{
    fflush(NULL);
    return unused;
}

static void flush_in_a_new_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, flush_every_stream, NULL) != 0 ||
        pthread_join(thread, NULL) != 0)
        _exit(1);
}

/* The fork waits for the flush, which waits for the stream, whose holder needs memory. */
static void fork_beside_streams(void)
{
    pthread_t holder;
    pthread_t flusher;
    busy_stream = fopen("/dev/null", "w");
    if (!busy_stream || pthread_create(&holder, NULL, allocate_in_a_locked_stream, NULL) != 0)
        _exit(1);
    while (!is_stream_locked)
        usleep(1000);
    if (pthread_create(&flusher, NULL, flush_every_stream, NULL) != 0)
        _exit(1);
    usleep(50 * 1000);
    if (fork() == 0)
        alarm(60);
    flush_in_a_new_thread();
    int status = 0;
    wait(&status);
    _exit(status != 0);
}

static void a_fork_lets_threads_that_hold_streams_finish(void **state)
{
    (void)state;
    assert_child_succeeds(fork_beside_streams);
    assert_child_succeeds(flush_in_a_new_thread); /* after a fork with no other thread */
}

static void libraries_load_and_unload(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        assert_null(dlopen("no such library", RTLD_NOW));
        assert_non_null(strstr(dlerror(), "no such library"));
        void *library = dlopen("libm.so.6", RTLD_NOW);
        assert_non_null(library);
        assert_int_equal(dlclose(library), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_allocator_under_test_is_the_one_in_use),
        cmocka_unit_test(every_size_is_aligned_usable_and_zeroed_by_calloc),
        cmocka_unit_test(a_large_calloc_is_zero_and_a_huge_one_is_left_untouched),
        cmocka_unit_test(every_alignment_is_met),
        cmocka_unit_test(realloc_keeps_contents_between_any_two_sizes),
        cmocka_unit_test(bad_requests_fail_with_the_right_error),
        cmocka_unit_test(address_space_from_small_blocks_serves_a_large_one),
        cmocka_unit_test(trim_lowers_the_resident_size),
        cmocka_unit_test(trim_keeps_little_more_than_the_pages_of_survivors),
        cmocka_unit_test(a_lone_thread_can_fork_in_a_signal_handler),
        cmocka_unit_test(threads_that_end_leave_nothing_behind),
        cmocka_unit_test(a_child_can_allocate_whatever_other_threads_were_doing),
        cmocka_unit_test(a_fork_lets_threads_that_hold_streams_finish),
        cmocka_unit_test(libraries_load_and_unload),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
