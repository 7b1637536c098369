/* The example's allocator, behind an adapter with one mistake that the environment variable MISTAKE
 * names. With none it is correct. With OWN_MEMORY set, the heap is a static array and not the host's. */
#include "walker.h"

#include <stdlib.h>
#include <string.h>

enum {
    HEAP_BYTES = 4096,
    MAX_SIZE = 1024,
};

static const char *chosen_mistake = "";

static bool mistake(const char *name)
{
    return strcmp(chosen_mistake, name) == 0;
}

static void misbehave_in(const char *hook)
{
    if (strncmp(chosen_mistake, hook, strlen(hook)) != 0)
        return;
    const char *how = chosen_mistake + strlen(hook);
    if (strcmp(how, "_crashes") == 0)
        abort();
    for (volatile bool stuck = strcmp(how, "_hangs") == 0; stuck;)
        continue;
}

static bool init(void *heap, const struct hp_host *host)
{
    static _Alignas(16) char array[HEAP_BYTES];
    static unsigned heaps;
    misbehave_in("init");
    if (heaps++ && mistake("init_once"))
        abort();
    if (!mistake("init_forgets"))
        tiny_init(heap, getenv("OWN_MEMORY") ? array : host->buffer, HEAP_BYTES);
    return !mistake("init_returns_0");
}

static void destroy(void *heap)
{
    (void)heap;
    misbehave_in("destroy");
}

static void *alloc(void *heap, size_t size, size_t alignment)
{
    (void)alignment;
    if (size > MAX_SIZE)
        abort();
    return mistake("never_serves") ? NULL : tiny_alloc(heap, size);
}

static void release(void *heap, void *block, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    tiny_free(heap, block);
}

static size_t too_much(void *heap, void *block)
{
    (void)heap, (void)block;
    return HEAP_BYTES;
}

static struct hp_need too_little(void *heap, size_t size, size_t alignment)
{
    (void)heap, (void)size, (void)alignment;
    return (struct hp_need){.size = 1};
}

static void walk_badly(void *heap, struct hp_walk *walk)
{
    (void)heap, (void)walk;
    misbehave_in("walk");
}

static const char *check(void *heap)
{
    (void)heap;
    misbehave_in("check");
    return NULL;
}

static const char *setup(struct hp_target *target)
{
    static const struct hp_malloc_family family = {.malloc = malloc, .free = free};
    const char *name = getenv("MISTAKE");
    chosen_mistake = name ? name : "";
    misbehave_in("setup");
    if (mistake("walk_hangs"))
        target->walk = walk_badly;
    if (mistake("both_interfaces"))
        target->standard = &family;
    if (mistake("no_need") || mistake("need_too_little")) {
        add_walker(target);
        target->need = mistake("no_need") ? NULL : too_little;
    }
    if (mistake("usable_too_much"))
        target->usable_size = too_much;
    if (getenv("OWN_MEMORY"))
        target->buffer_size = 0;
    target->merges_at_once |= mistake("no_walk");
    return NULL;
}

const struct hp_target hp_target = {
    .name = "mistaken",
    .setup = setup,
    .heap_size = sizeof(struct tiny),
    .buffer_size = HEAP_BYTES,
    .init = init,
    .destroy = destroy,
    .alloc = alloc,
    .free = release,
    .max_size = MAX_SIZE,
    .check = check,
    .keeps_freed = true, /* no soaks, to be quick */
};
