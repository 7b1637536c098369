/* Makes the system offer regions 64 GiB from those in use, which the drop-in's map cannot take.
 * Small requests must still succeed, and without a system call each. */
#define _GNU_SOURCE
#include "../programs/opaque.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cmocka.h>

static size_t mappings;

void *mmap(void *start, size_t size, int protection, int flags, int file, off_t offset)
{
    mappings++;
    return (void *)syscall(SYS_mmap, start, size, protection, flags, file, offset);
}

static void allocate_16_mib(void)
{
    for (size_t i = 0; i < 16 << 10; i++)
        assert_non_null(call_malloc(1016));
}

static void a_clash_in_the_map_costs_few_system_calls(void **state)
{
    (void)state;
    allocate_16_mib();
    assert_true(mappings > 0);
    const size_t gap = ((size_t)64 << 30) - ((size_t)12 << 20);
    if (mmap(NULL, gap, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        skip();
    allocate_16_mib();
    assert_in_range(mappings, 0, 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_clash_in_the_map_costs_few_system_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
