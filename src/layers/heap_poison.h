/* Tells AddressSanitizer, in a program that has it, which bytes of the heap may be touched.
 *
 * The hooks are weak, so they work whether or not the library itself was built with the sanitizer.
 * Cookies and links stay poisoned, so the code that touches them is HP_HEAP_UNWATCHED. */
#ifndef HEAPPROOF_LAYERS_HEAP_POISON_H
#define HEAPPROOF_LAYERS_HEAP_POISON_H

#include <stdbool.h>
#include <stddef.h>

/* For the paths that nearly every call takes. A function that is inlined is watched as its caller
 * is, so a sanitized build leaves the choice to the compiler, which keeps the two kinds apart. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define HP_HEAP_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(HP_HEAP_SANITIZED)
#define HP_HEAP_HOT static inline
#else
#define HP_HEAP_HOT __attribute__((always_inline)) static inline
#endif

#ifdef HP_HARNESS_OWNS_POISON
#define HP_HEAP_POISONS false
#define HP_HEAP_UNWATCHED
#else
#define HP_HEAP_POISONS __builtin_expect(__asan_poison_memory_region != NULL, 0)
#define HP_HEAP_UNWATCHED __attribute__((no_sanitize_address))
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__attribute__((weak)) void __asan_poison_memory_region(const volatile void *start, size_t size);
__attribute__((weak)) void __asan_unpoison_memory_region(const volatile void *start, size_t size);
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

static inline void hp_heap_poison(const void *start, size_t size)
{
    if (HP_HEAP_POISONS)
        __asan_poison_memory_region(start, size);
}

static inline void hp_heap_unpoison(const void *start, size_t size)
{
    if (HP_HEAP_POISONS)
        __asan_unpoison_memory_region(start, size);
}

#endif
