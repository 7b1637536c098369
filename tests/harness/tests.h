/* What each of the harness's unit tests starts and ends with. */
#ifndef HP_TESTS_HARNESS_TESTS_H
#define HP_TESTS_HARNESS_TESTS_H

#include "base/die.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define HP_RUN_TESTS(...)                                 \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

#endif
