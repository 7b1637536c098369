/* Tells AddressSanitizer which of an allocator's bytes the program may touch.
 *
 * The hooks are weak, so a library that was built without ASan guards a program that has it. */
#ifndef HEAPPROOF_LAYERS_GUARD_H
#define HEAPPROOF_LAYERS_GUARD_H

#include <stdbool.h>
#include <stddef.h>

#define HP_GUARD_REDZONE 16 /* bytes after each pooled block; it keeps the alignment */

#if defined HP_HARNESS_OWNS_POISON || !__STDC_HOSTED__ || !defined __ELF__
static void (*const hp_asan_poison)(const volatile void *, size_t) = NULL;
static void (*const hp_asan_unpoison)(const volatile void *, size_t) = NULL;
static void (*const hp_lsan_register)(const void *, size_t) = NULL;
static void (*const hp_lsan_unregister)(const void *, size_t) = NULL;
#else
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __lsan_register_root_region(const void *start, size_t size);
__attribute__((weak)) void __lsan_unregister_root_region(const void *start, size_t size);
#define hp_asan_poison __asan_poison_memory_region
#define hp_asan_unpoison __asan_unpoison_memory_region
#define hp_lsan_register __lsan_register_root_region
#define hp_lsan_unregister __lsan_unregister_root_region
#endif

static inline bool hp_guard_available(void)
{
    return hp_asan_poison != NULL;
}

static inline void hp_guard_close(const void *start, size_t size)
{
    if (hp_asan_poison != NULL)
        hp_asan_poison(start, size);
}

static inline void hp_guard_open(const void *start, size_t size)
{
    if (hp_asan_unpoison != NULL)
        hp_asan_unpoison(start, size);
}

/* Has LeakSanitizer follow the pointers in memory that did not come from malloc. */
static inline void hp_guard_add_roots(const void *start, size_t size)
{
    if (hp_lsan_register != NULL)
        hp_lsan_register(start, size);
}

static inline void hp_guard_remove_roots(const void *start, size_t size)
{
    if (hp_lsan_unregister != NULL)
        hp_lsan_unregister(start, size);
}

#endif
