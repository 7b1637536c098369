/* A heap for tests: its pages count their calls and can refuse one, and its reports are caught. */
#ifndef HEAPPROOF_TESTS_HEAP_FIXTURE_H
#define HEAPPROOF_TESTS_HEAP_FIXTURE_H

#include <heapproof/heap.h>
#include <heapproof/os.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

struct fixture {
    struct hp_heap heap;
    size_t requests;            /* reserves and commits so far */
    size_t refused;             /* the request to refuse, counting from 1 */
    size_t reserved, discarded; /* bytes */
    jmp_buf *catcher;
    struct hp_misuse misuse;
    char message[128];
};

static void *counted_reserve(void *context, size_t size, size_t alignment)
{
    struct fixture *f = context;
    if (++f->requests == f->refused)
        return NULL;
    f->reserved += size;
    return hp_os_pages.reserve(NULL, size, alignment);
}

static bool counted_commit(void *context, void *start, size_t size)
{
    struct fixture *f = context;
    if (++f->requests == f->refused)
        return false;
    memset(start, 0xa5, size);
    return true;
}

static void counted_release(void *context, void *start, size_t size)
{
    struct fixture *f = context;
    f->reserved -= size;
    hp_os_pages.release(NULL, start, size);
}

static void catch_misuse(void *context, const struct hp_misuse *misuse)
{
    struct fixture *f = context;
    if (f->catcher == NULL)
        fail_msg("%s", misuse->message);
    f->misuse = *misuse;
    (void)snprintf(f->message, sizeof f->message, "%s", misuse->message);
    longjmp(*f->catcher, 1);
}

static int set_up(void **state)
{
    struct fixture *f = test_calloc(1, sizeof *f);
    const struct hp_pages pages = {f, counted_reserve, counted_commit, hp_os_pages.decommit,
                                   counted_release};
    hp_heap_init(&f->heap, &pages, NULL, &(struct hp_misuse_handler){f, catch_misuse});
    *state = f;
    return 0;
}

/* Every test also shows that destroy returns all that was reserved. */
static int tear_down(void **state)
{
    struct fixture *f = *state;
    hp_heap_destroy(&f->heap);
    assert_int_equal(f->reserved, 0);
    test_free(f);
    return 0;
}

#define HEAP_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#endif
