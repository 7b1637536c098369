/* Tests the pool through its public calls, over an upstream that keeps books and can refuse. */
#include <heapproof/os.h>
#include <heapproof/pool.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct rig {
    struct hp_pool pool;
    size_t held, peak, budget; /* bytes */
    size_t requests, refuse_at;
    void *hoard; /* what the handler frees */
    size_t hoard_size, handler_calls;
};

static bool grant(struct rig *rig, size_t old_size, size_t new_size)
{
    if (++rig->requests == rig->refuse_at || rig->held - old_size + new_size > rig->budget)
        return false;
    rig->held += new_size - old_size;
    rig->peak = rig->held > rig->peak ? rig->held : rig->peak;
    return true;
}

static void *rig_alloc(void *rig, size_t size, size_t alignment)
{
    return grant(rig, 0, size) ? hp_os_malloc.alloc(NULL, size, alignment) : NULL;
}

static void *rig_resize(void *rig, void *block, size_t old_size, size_t new_size, size_t alignment)
{
    return grant(rig, old_size, new_size)
               ? hp_os_malloc.resize(NULL, block, old_size, new_size, alignment)
               : NULL;
}

static void rig_free(void *rig, void *block, size_t size, size_t alignment)
{
    ((struct rig *)rig)->held -= size;
    hp_os_malloc.free(NULL, block, size, alignment);
}

static bool free_the_hoard(void *context, size_t size)
{
    (void)size;
    struct rig *rig = context;
    void *hoard = rig->hoard;
    rig->handler_calls++;
    rig->hoard = NULL;
    hp_pool_free(&rig->pool, hoard, rig->hoard_size);
    return hoard != NULL;
}

static struct hp_pool *start(struct rig *rig, size_t budget, size_t list_cap, size_t chunk_limit)
{
    *rig = (struct rig){.budget = budget};
    const struct hp_pool_options options = {
        .upstream = &(struct hp_allocator){rig, rig_alloc, rig_resize, rig_free},
        .oom = {rig, free_the_hoard},
        .list_cap = list_cap,
        .chunk_limit = chunk_limit,
        .unguarded = true,
    };
    assert_true(hp_pool_init_with(&rig->pool, &options));
    return &rig->pool;
}

static void finish(struct rig *rig)
{
    assert_int_equal(hp_pool_stats(&rig->pool).held, rig->held);
    hp_pool_destroy(&rig->pool);
    assert_int_equal(rig->held, 0);
}

/* Allocates up to `count` blocks, and chains them through their first words. */
static void **chain(struct hp_pool *pool, size_t size, size_t count)
{
    void **last = NULL;
    for (void **block = NULL; count != 0 && (block = (void **)hp_pool_alloc(pool, size)); count--) {
        *block = (void *)last;
        last = block;
    }
    return last;
}

static void unchain(struct hp_pool *pool, void **last, size_t size)
{
    while (last != NULL) {
        void **block = last;
        last = (void **)*block;
        hp_pool_free(pool, (void *)block, size);
    }
}

static size_t next_random(uint64_t *seed, size_t below)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % below;
}

static void the_last_block_freed_is_the_first_reused(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, MIB, 0, 0);
    char *first = hp_pool_alloc(pool, 24);
    char *second = hp_pool_alloc(pool, 17);
    assert_ptr_equal(second, first + 24);
    hp_pool_free(pool, second, 17);
    hp_pool_free(pool, first, 24);
    hp_pool_free(pool, NULL, 24);
    hp_pool_free(pool, NULL, 2400);
    hp_pool_free_aligned(pool, NULL, 24, 64);
    assert_ptr_equal(hp_pool_alloc(pool, 20), first);
    assert_ptr_equal(hp_pool_alloc(pool, 24), second);
    assert_ptr_not_equal(hp_pool_alloc(pool, 0), hp_pool_alloc(pool, 0));
    finish(&rig);
}

static void the_walk_through_goes_on_to_serve_its_last_request(void **state)
{
    (void)state;
    static const size_t sizes[] = {32, 64, 96, 88, 88, 88, 88, 8, 104, 112, 48, 72, 72, 120};
    struct rig rig;
    struct hp_pool *pool = start(&rig, 10000, 0, 0);
    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_non_null(hp_pool_alloc(pool, sizes[i]));
    finish(&rig);
}

static void an_exact_fit_is_served_from_the_reserve(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, MIB, 0, 0);
    const char *first = hp_pool_alloc(pool, 8);
    assert_ptr_equal(hp_pool_alloc(pool, 40), first + 160);
    assert_ptr_equal(hp_pool_alloc(pool, 64), first + 960);
    assert_int_equal(rig.requests, 1);
    finish(&rig);
}

static void impossible_requests_and_options_are_refused_at_once(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, MIB, 0, 0);
    void *block = hp_pool_alloc(pool, 0);
    for (size_t less = 0; less < 64; less++) {
        assert_null(hp_pool_alloc(pool, SIZE_MAX - less));
        assert_null(hp_pool_alloc_aligned(pool, SIZE_MAX - less, 16));
        assert_null(hp_pool_resize(pool, block, 0, SIZE_MAX - less));
    }
    assert_null(hp_pool_alloc_aligned(pool, 8, 0));
    assert_null(hp_pool_alloc_aligned(pool, 8, 3));
    assert_null(hp_pool_alloc_aligned(pool, 8, 24));
    assert_int_equal(rig.requests, 1);
    finish(&rig);

    static const struct hp_pool_options wrong[] = {
        {.list_cap = HP_POOL_MAX_LIST_CAP + 1},
        {.chunk_limit = 100},
        {.chunk_limit = 5000},
        {.chunk_limit = 2 * HP_POOL_CHUNK_LIMIT},
    };
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_false(hp_pool_init_with(pool, &wrong[i]));
}

static void a_request_fails_only_when_the_budget_is_spent(void **state)
{
    (void)state;
    for (size_t size = 8; size <= 128; size += 8) {
        struct rig rig;
        struct hp_pool *pool = start(&rig, 50000, 0, 0);
        chain(pool, size, SIZE_MAX);
        assert_true(rig.budget - rig.held < 80 + size);
        assert_int_equal(rig.handler_calls, 1);
        finish(&rig);
    }
}

static void freed_blocks_merge_before_a_request_fails(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, 8 * KIB, 0, 0);
    unchain(pool, chain(pool, 8, SIZE_MAX), 8);
    chain(pool, 128, SIZE_MAX);
    assert_true(hp_pool_stats(pool).live >= 6 * KIB);
    finish(&rig);
}

static void free_chunks_make_way_for_a_large_block(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, 8 * KIB, 0, 0);
    unchain(pool, chain(pool, 8, SIZE_MAX), 8);
    assert_non_null(hp_pool_alloc(pool, 7 * KIB));
    finish(&rig);
}

static void a_change_of_size_reuses_the_memory(void **state)
{
    (void)state;
    static const size_t totals[] = {256 * KIB, 24 * MIB};
    for (size_t i = 0; i < COUNT(totals); i++) {
        struct rig rig;
        struct hp_pool *pool = start(&rig, SIZE_MAX, 0, 0);
        for (size_t size = 24; size <= 128; size += 24)
            unchain(pool, chain(pool, size, totals[i] / size), size);
        assert_in_range(rig.peak, totals[i], totals[i] + totals[i] / 6);
        finish(&rig);
    }
}

/* Frees every second block of a chain. */
static void punch_holes(struct hp_pool *pool, void **kept, size_t size)
{
    for (; kept != NULL && *kept != NULL; kept = (void **)*kept) {
        void **hole = (void **)*kept;
        *kept = *hole;
        hp_pool_free(pool, (void *)hole, size);
    }
}

static void a_cap_rises_on_scattered_frees_and_falls_on_merged_ones(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, SIZE_MAX, 16, 16 * KIB);
    const size_t *cap = &pool->lists[0].cap[hp_class_of(24)];
    punch_holes(pool, chain(pool, 24, 4000), 24);
    chain(pool, 24, 2500);
    assert_in_range(*cap, 15 * 16, 16 * 16);
    unchain(pool, chain(pool, 24, 4000), 24);
    chain(pool, 24, 2000);
    assert_int_equal(*cap, 16);
    finish(&rig);
}

static void holes_that_one_class_passed_over_still_serve_another(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, SIZE_MAX, 16, 16 * KIB);
    punch_holes(pool, chain(pool, 24, 40000), 24);
    chain(pool, 128, 1000);
    const size_t held = rig.held;
    chain(pool, 24, 19000);
    assert_int_equal(rig.held, held);
    finish(&rig);
}

static void the_handler_may_free_into_the_pool(void **state)
{
    (void)state;
    static const size_t sizes[] = {40, 1000};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        struct rig rig;
        struct hp_pool *pool = start(&rig, 8 * KIB, 0, 0);
        void *hoard = hp_pool_alloc(pool, sizes[i]);
        chain(pool, sizes[i], SIZE_MAX);
        rig.hoard = hoard;
        rig.hoard_size = sizes[i];
        assert_non_null(hp_pool_alloc(pool, sizes[i]));
        assert_int_equal(rig.handler_calls, 2);
        assert_null(hp_pool_alloc(pool, sizes[i]));
        finish(&rig);
    }
}

static void resize_runs_the_handler_and_fails_cleanly(void **state)
{
    (void)state;
    struct rig rig;
    struct hp_pool *pool = start(&rig, 8 * KIB, 0, 0);
    char *block = hp_pool_resize(pool, NULL, 0, 17);
    memcpy(block, "sixteen letters.", 17);
    assert_ptr_equal(hp_pool_resize(pool, block, 17, 24), block);
    block = hp_pool_resize(pool, block, 24, 200);
    rig.hoard = hp_pool_alloc(pool, rig.hoard_size = 5000);
    block = hp_pool_resize(pool, block, 200, 4000);
    assert_int_equal(rig.handler_calls, 1);
    assert_null(hp_pool_resize(pool, block, 4000, 9000));
    assert_string_equal(block, "sixteen letters.");
    assert_non_null(hp_pool_resize(pool, block, 4000, 0));
    assert_int_equal(hp_pool_stats(pool).live, 8);
    finish(&rig);
}

static size_t resident_size(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (file == NULL || fgets(line, sizeof line, file) == NULL || fclose(file) != 0)
        abort();
    return strtoul(strchr(line, ' '), NULL, 10) * HP_PAGE_SIZE;
}

static void trim_lowers_the_resident_size(void **state)
{
    (void)state;
    struct hp_pool pool;
    const struct hp_pool_options options = {.upstream = &hp_os_chunks, .unguarded = true};
    assert_true(hp_pool_init_with(&pool, &options));
    void **blocks = chain(&pool, 64, 32 * MIB / 64);
    void *survivor = hp_pool_alloc(&pool, 64);
    unchain(&pool, blocks, 64);
    const size_t before = resident_size();
    assert_true(hp_pool_trim(&pool) >= 30 * MIB);
    assert_true(resident_size() + 28 * MIB <= before);
    assert_int_equal(hp_pool_stats(&pool).held, HP_POOL_CHUNK_LIMIT);
    hp_pool_free(&pool, survivor, 64);
    assert_int_equal(hp_pool_trim(&pool), HP_POOL_CHUNK_LIMIT);
    assert_int_equal(hp_pool_stats(&pool).held, 0);
}

static void a_large_pool_takes_whole_huge_pages_by_default(void **state)
{
    (void)state;
    struct hp_pool pool;
    hp_pool_init(&pool, NULL);
    if (pool.guarded)
        skip();
    chain(&pool, 64, MIB / 64);
    const size_t held = hp_pool_stats(&pool).held;
    uintptr_t block = 0;
    while (hp_pool_stats(&pool).held == held)
        block = (uintptr_t)hp_pool_alloc(&pool, 64);
    assert_int_equal(hp_pool_stats(&pool).held - held, HP_HUGE_PAGE_SIZE);
    assert_in_range(block % HP_HUGE_PAGE_SIZE, 32 * KIB - 1024, 40 * KIB); /* past the bitmap */
    hp_pool_destroy(&pool);
}

static void a_tiny_pool_costs_kilobytes_and_can_be_moved(void **state)
{
    (void)state;
    struct hp_pool first;
    hp_pool_init(&first, NULL);
    void *block = hp_pool_alloc(&first, 24);
    assert_non_null(hp_pool_alloc(&first, 48));
    struct hp_pool second = first;
    memset(&first, 0xff, sizeof first);
    assert_true(sizeof second + hp_pool_stats(&second).held <= 4 * KIB);
    hp_pool_free(&second, block, 24);
    hp_pool_destroy(&second);
    assert_non_null(hp_pool_alloc(&second, 24));
    hp_pool_destroy(&second);
}

struct slot {
    unsigned char *block;
    size_t size, alignment;
};

static size_t cost_of(const struct slot *slot)
{
    if (slot->block == NULL)
        return 0;
    if (slot->size > 128 || slot->alignment > 16)
        return slot->size;
    const size_t unit = slot->alignment == 16 ? 16 : 8;
    return slot->size == 0 ? unit : (slot->size + unit - 1) / unit * unit;
}

/* Frees, allocates or resizes one slot, whose block is filled with `mark`. */
static void step(const struct hp_allocator *pool, struct slot *slot, uint64_t *seed, int mark)
{
    const size_t size = next_random(seed, next_random(seed, 16) == 0 ? 600 : 129);
    size_t kept = 0;
    if (slot->block == NULL) {
        slot->alignment = (size_t)1 << next_random(seed, next_random(seed, 8) == 0 ? 9 : 4);
        slot->block = pool->alloc(pool->context, slot->size = size, slot->alignment);
    } else if (next_random(seed, 4) == 0) {
        void *moved = pool->resize(pool->context, slot->block, slot->size, size, slot->alignment);
        kept = moved != NULL && size < slot->size ? size : slot->size;
        *slot = moved != NULL ? (struct slot){moved, size, slot->alignment} : *slot;
    } else {
        for (size_t i = 0; i < slot->size; i++)
            assert_true(slot->block[i] == mark);
        pool->free(pool->context, slot->block, slot->size, slot->alignment);
        slot->block = NULL;
    }
    if (slot->block == NULL)
        return;
    assert_int_equal((uintptr_t)slot->block % slot->alignment, 0);
    assert_int_equal((uintptr_t)slot->block % (cost_of(slot) % 16 == 0 ? 16 : 8), 0);
    memset(slot->block + kept, mark, slot->size - kept);
}

static void churn(struct rig *rig, size_t steps, uint64_t seed)
{
    const struct hp_allocator pool = hp_pool_allocator(&rig->pool);
    struct slot slots[2000] = {{0}};
    size_t live = 0;
    for (size_t i = 0; i < steps; i++) {
        const size_t index = next_random(&seed, COUNT(slots));
        live -= cost_of(&slots[index]);
        step(&pool, &slots[index], &seed, (int)(index % 251));
        live += cost_of(&slots[index]);
        if (next_random(&seed, 2000) == 0)
            hp_pool_trim(&rig->pool);
        assert_int_equal(hp_pool_stats(&rig->pool).live, live);
    }
    finish(rig);
}

static void random_use_keeps_contents_and_books(void **state)
{
    (void)state;
    static const size_t caps[] = {1, 3, 0};
    for (size_t i = 0; i < 4 * COUNT(caps); i++) {
        struct rig rig;
        start(&rig, i % 2 == 0 ? SIZE_MAX : 64 * KIB, caps[i / 4], i % 4 < 2 ? 0 : 4 * KIB);
        churn(&rig, 30000, i);
    }
}

static void any_one_refusal_is_survived(void **state)
{
    (void)state;
    for (size_t n = 1, requests = 1; n <= requests; n++) {
        struct rig rig;
        start(&rig, SIZE_MAX, 2, 4 * KIB);
        rig.refuse_at = n;
        churn(&rig, 1500, 7);
        requests = rig.requests;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_last_block_freed_is_the_first_reused),
        cmocka_unit_test(the_walk_through_goes_on_to_serve_its_last_request),
        cmocka_unit_test(an_exact_fit_is_served_from_the_reserve),
        cmocka_unit_test(impossible_requests_and_options_are_refused_at_once),
        cmocka_unit_test(a_request_fails_only_when_the_budget_is_spent),
        cmocka_unit_test(freed_blocks_merge_before_a_request_fails),
        cmocka_unit_test(free_chunks_make_way_for_a_large_block),
        cmocka_unit_test(a_change_of_size_reuses_the_memory),
        cmocka_unit_test(a_cap_rises_on_scattered_frees_and_falls_on_merged_ones),
        cmocka_unit_test(holes_that_one_class_passed_over_still_serve_another),
        cmocka_unit_test(the_handler_may_free_into_the_pool),
        cmocka_unit_test(resize_runs_the_handler_and_fails_cleanly),
        cmocka_unit_test(trim_lowers_the_resident_size),
        cmocka_unit_test(a_large_pool_takes_whole_huge_pages_by_default),
        cmocka_unit_test(a_tiny_pool_costs_kilobytes_and_can_be_moved),
        cmocka_unit_test(random_use_keeps_contents_and_books),
        cmocka_unit_test(any_one_refusal_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
