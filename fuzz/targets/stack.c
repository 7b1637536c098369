/* The pool over the debug heap over the small-block heap, as one fuzz target.
 *
 * Besides the harness's checks, the debug heap watches the pool's use of its chunks and the sizes
 * that it frees them with, and the heap watches the debug heap's frees. */
#include <heapproof/adapter.h>
#include <heapproof/debug.h>
#include <heapproof/heap.h>
#include <heapproof/pool.h>

#include <stdlib.h>

struct stack {
    struct hp_heap heap;
    struct hp_debug debug;
    struct hp_pool pool;
    struct hp_allocator top;
};

/* The shipped settings first. Small ones let a short trace pass memory up and down the stack. */
static const struct {
    struct hp_pool_options pool;
    struct hp_debug_settings debug;
} variants[] = {
    {{0}, {.fill_bytes = 0}},
    {{.list_cap = 2, .chunk_limit = HP_POOL_MIN_CHUNK_LIMIT},
     {.quarantine_bytes = 1, .fill_bytes = 512}},
    {{.list_cap = 32}, {.quarantine_bytes = 20000, .fill_bytes = 4096}},
};

static bool stack_init(void *heap, const struct hp_host *host)
{
    struct stack *stack = heap;
    hp_heap_init(&stack->heap, &host->pages, &host->upstream, &host->misuse);

    const struct hp_allocator bottom = hp_heap_allocator(&stack->heap);
    struct hp_debug_settings settings = variants[host->variant].debug;
    settings.misuse = host->misuse;
    hp_debug_init(&stack->debug, &bottom, &settings);

    const struct hp_allocator middle = hp_debug_allocator(&stack->debug);
    struct hp_pool_options options = variants[host->variant].pool;
    options.upstream = &middle;
    options.oom = host->oom;
    stack->top = hp_pool_allocator(&stack->pool);
    return hp_pool_init_with(&stack->pool, &options);
}

static void stack_destroy(void *heap)
{
    struct stack *stack = heap;
    hp_pool_destroy(&stack->pool);
    /* Or the next call would hide what the pool failed to return. */
    if (hp_debug_list_leaks(&stack->debug, NULL, stderr) != 0)
        abort();
    hp_debug_destroy(&stack->debug);
    hp_heap_destroy(&stack->heap);
}

static size_t asked(size_t alignment)
{
    return alignment == 0 ? 1 : alignment;
}

static void *stack_alloc(void *heap, size_t size, size_t alignment)
{
    const struct hp_allocator *top = &((struct stack *)heap)->top;
    return top->alloc(top->context, size, asked(alignment));
}

static void stack_free(void *heap, void *block, size_t size, size_t alignment)
{
    const struct hp_allocator *top = &((struct stack *)heap)->top;
    top->free(top->context, block, size, asked(alignment));
}

static void *stack_resize(void *heap, void *block, size_t old_size, size_t new_size,
                          size_t alignment)
{
    const struct hp_allocator *top = &((struct stack *)heap)->top;
    return top->resize(top->context, block, old_size, new_size, asked(alignment));
}

static void stack_trim(void *heap)
{
    struct stack *stack = heap;
    hp_pool_trim(&stack->pool);
    hp_debug_trim(&stack->debug);
    hp_heap_trim(&stack->heap);
}

static const char *stack_check(void *heap)
{
    const struct stack *stack = heap;
    hp_debug_check(&stack->debug);
    return hp_pool_stats(&stack->pool).held == hp_debug_take_snapshot(&stack->debug).live_bytes
               ? NULL
               : "the pool and the debug heap disagree on the bytes that the pool holds";
}

const struct hp_target hp_target = {
    .name = "stack",
    .heap_size = sizeof(struct stack),
    .variants = sizeof variants / sizeof *variants,
    .init = stack_init,
    .destroy = stack_destroy,
    .alloc = stack_alloc,
    .free = stack_free,
    .resize = stack_resize,
    .trim = stack_trim,
    .alignment = 8,
    .max_alignment = (size_t)1 << 16,
    .resize_keeps_alignment = true,
    .grows = true,
    .calls_oom = true,
    .returns_idle = true,
    .idle_bytes = HP_HEAP_ZONE_CHAINS * HP_PAGE_SIZE, /* the heap keeps its map of regions */
    .check = stack_check,
};
