/* How the heap's inner functions are compiled. */
#ifndef HEAPPROOF_LAYERS_HEAP_ATTRIBUTES_H
#define HEAPPROOF_LAYERS_HEAP_ATTRIBUTES_H

/* In a program that has AddressSanitizer, cookies and links stay poisoned. This marks the code that
 * may touch them. The harness poisons live blocks instead, and watches that code. */
#ifdef HP_HARNESS_OWNS_POISON
#define HP_HEAP_UNWATCHED
#else
#define HP_HEAP_UNWATCHED __attribute__((no_sanitize_address))
#endif

#ifdef __SANITIZE_ADDRESS__
#define HP_HEAP_SANITIZED
#elif defined __has_feature
#if __has_feature(address_sanitizer)
#define HP_HEAP_SANITIZED
#endif
#endif

/* For the paths that nearly every call takes. A function that is forced inline is watched as its
 * caller is, so a sanitized build forces nothing. */
#ifdef HP_HEAP_SANITIZED
#define HP_HEAP_HOT static inline
#else
#define HP_HEAP_HOT __attribute__((always_inline)) static inline
#endif

#endif
