/* The example's allocator, behind an adapter with one mistake that the environment variable MISTAKE
 * names. With none it is correct. */
#include "walker.h"

#include <stdlib.h>
#include <string.h>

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
    static unsigned heaps;
    misbehave_in("init");
    if (heaps++ && mistake("init_once"))
        abort();
    if (!mistake("init_forgets"))
        tiny_init(heap, host->buffer, hp_target.buffer_size);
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
    return mistake("never_serves") ? NULL : tiny_alloc(heap, size);
}

static void release(void *heap, void *block, size_t size, size_t alignment)
{
    (void)size, (void)alignment;
    tiny_free(heap, block);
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
    if (mistake("no_need")) {
        add_walker(target);
        target->need = NULL;
    }
    target->merges_at_once |= mistake("no_walk");
    return NULL;
}

const struct hp_target hp_target = {
    .name = "mistaken",
    .setup = setup,
    .heap_size = sizeof(struct tiny),
    .buffer_size = 4096,
    .init = init,
    .destroy = destroy,
    .alloc = alloc,
    .free = release,
    .check = check,
    .keeps_freed = true, /* no soaks, to be quick */
};
