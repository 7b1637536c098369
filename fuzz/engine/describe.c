/* Works out from an adapter what can be asked of its allocator, and what is checked. */
#include "engine/executor.h"
#include "engine/syscalls.h"
#include "model/poison.h"

#include <stdio.h>
#include <string.h>

static void check_adapter(const struct hp_target *target)
{
    const struct hp_malloc_family *family = target->standard;
    if (!target->name)
        hp_die("the adapter has no `name`");
    if (family ? !family->malloc || !family->free : !target->alloc || !target->free)
        hp_die("the adapter needs `alloc` and `free`, or `standard` with `malloc` and `free`");
    if (family && (target->alloc || target->free || target->resize || target->calloc))
        hp_die("the adapter has `standard`, so its own `alloc`, `free`, `resize` and `calloc` "
               "would never be called");
    if (!target->init && (target->heap_size || target->buffer_size || target->destroy ||
                          target->grows || target->calls_oom || target->defence))
        hp_die("the adapter needs `init`, which is how a heap is given its state and its host");
    if ((target->alignment && !hp_is_power_of_two(target->alignment)) ||
        (target->max_alignment && !hp_is_power_of_two(target->max_alignment)))
        hp_die("the adapter's `alignment` and `max_alignment` must be powers of two");
    if ((target->footprint || target->need || target->merges_at_once) && !target->walk)
        hp_die(
            "the adapter's `footprint`, `need` and `merges_at_once` are of no use without `walk`");
    if (target->before_failure != HP_FIT_NONE && !target->need)
        hp_die("the adapter's `before_failure` is of no use without `need`");
}

static void name_functions(const struct hp_target *target, char *text, size_t room)
{
    const struct hp_malloc_family *family = target->standard;
    const struct hp_malloc_family none = {0};
    const struct hp_malloc_family *has = family ? family : &none;
    const struct {
        const char *name;
        bool present;
    } functions[] = {
        {family ? "malloc" : "alloc", true},
        {"free", true},
        {"calloc", has->calloc || target->calloc},
        {family ? "realloc" : "resize", has->realloc || target->resize},
        {"reallocarray", has->reallocarray},
        {"aligned_alloc", has->aligned_alloc},
        {"posix_memalign", has->posix_memalign},
        {"memalign", has->memalign},
        {family ? "malloc_usable_size" : "usable_size",
         has->malloc_usable_size || target->usable_size},
        {"free_sized", has->free_sized},
        {"free_aligned_sized", has->free_aligned_sized},
        {"trim", target->trim},
    };
    size_t used = 0;
    for (size_t i = 0; i < HP_COUNT(functions); i++)
        if (functions[i].present)
            used += (size_t)snprintf(text + used, room - used, "%s%s", used ? " " : "",
                                     functions[i].name);
}

static uint32_t checked_properties(const struct hp_executor *executor)
{
    const struct hp_target *target = &executor->target;
    const bool hosted = executor->model.hosted;
    const uint32_t unchecked =
        hp_bit_if(!hosted && !hp_has_asan(), HP_IN_BOUNDS) |
        hp_bit_if(!(executor->offered & HP_BIT(HP_OP_CALLOC)), HP_ZEROED) |
        hp_bit_if(!executor->walks, HP_LISTS_INTACT) |
        hp_bit_if(!hosted || !(target->footprint || target->destroy), HP_NOTHING_LOST) |
        hp_bit_if(hosted && !target->grows && !target->need, HP_NO_NEEDLESS_FAILURE) |
        hp_bit_if(target->keeps_freed, HP_BOUNDED_GROWTH) |
        hp_bit_if(!target->defence, HP_MISUSE_REPORTED);
    return (uint32_t)(HP_BIT(HP_PROPERTIES) - 1) & ~unchecked;
}

void hp_executor_describe(struct hp_executor *executor)
{
    const struct hp_target *target = &executor->target;
    struct hp_description *description = &executor->board->description;
    const bool hosted = executor->model.hosted;
    check_adapter(target);
    snprintf(description->name, sizeof description->name, "%s", target->name);
    name_functions(target, description->functions, sizeof description->functions);
    description->properties = checked_properties(executor);
    description->standard = target->standard != NULL;
    description->in_process =
        target->init && (hosted || target->destroy) && !executor->board->settings.carries_on;
    description->repertoire = (struct hp_repertoire){
        .codes =
            executor->offered | hp_bit_if(true, HP_OP_FREE_ALL) |
            hp_bit_if(hosted || hp_syscalls_available(), HP_OP_REFUSE) |
            hp_bit_if(target->calls_oom, HP_OP_OFFER) | hp_bit_if(target->init, HP_OP_RESTART) |
            hp_bit_if(target->thread_safe, HP_OP_THREAD) | hp_bit_if(target->defence, HP_OP_MISUSE),
        .variants = HP_MAX(target->variants, 1),
        .max_alignment = target->max_alignment ? target->max_alignment : HP_BIT(63),
        .max_size = target->max_size ? target->max_size : UINT64_MAX,
    };
}
