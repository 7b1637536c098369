/* The harness's use of AddressSanitizer's shadow. Without ASan in the process, all this does nothing. */
#ifndef HP_MODEL_POISON_H
#define HP_MODEL_POISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): ASan's own names */
void __asan_poison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *start, size_t size) __attribute__((weak));
void *__asan_region_is_poisoned(void *start, size_t size) __attribute__((weak));
void __asan_get_shadow_mapping(size_t *scale, size_t *offset) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

enum {
    HP_GRANULE = 8,
    HP_POISON_UP_TO = 1 << 16, /* bytes of one block */
    HP_SHADOW_OPEN = 0,
    HP_SHADOW_POISON = 0xf7,
    HP_SHADOW_GLOBAL_REDZONE = 0xf9,
    HP_SHADOW_HEAP_REDZONE = 0xfa,
};

static inline bool hp_has_asan(void)
{
    return __asan_get_shadow_mapping != NULL;
}

static inline void hp_poison(const void *start, size_t size)
{
    if (hp_has_asan())
        __asan_poison_memory_region(start, size);
}

static inline void hp_unpoison(const void *start, size_t size)
{
    if (hp_has_asan())
        __asan_unpoison_memory_region(start, size);
}

/* The shadow of address 0, or NULL if `hp_shadow_paint` cannot be used. */
static inline unsigned char *hp_shadow_base(void)
{
    size_t scale = 0;
    size_t offset = 0;
    if (hp_has_asan())
        __asan_get_shadow_mapping(&scale, &offset);
    return (size_t)1 << scale == HP_GRANULE ? (unsigned char *)offset : NULL;
}

/* Whether the range runs off the end of a static array, or of a block from ASan's malloc. An
 * allocator's own poison does not count. */
static inline bool hp_reaches_redzone(void *start, size_t size)
{
    const unsigned char *base = hp_shadow_base();
    const uintptr_t first = base ? (uintptr_t)__asan_region_is_poisoned(start, size) : 0;
    if (!first || first == (uintptr_t)start)
        return false;
    const unsigned char value = base[(first + HP_GRANULE - 1) / HP_GRANULE];
    return value == HP_SHADOW_GLOBAL_REDZONE || value == HP_SHADOW_HEAP_REDZONE;
}

/* Sets the shadow of the granules that lie wholly in a block. ASan's own call costs more than the
 * allocator's whole operation. */
static inline void hp_shadow_paint(unsigned char *base, const void *start, size_t size,
                                   unsigned char value)
{
    typedef uint64_t eight __attribute__((aligned(1), may_alias));
    typedef uint32_t four __attribute__((aligned(1), may_alias));
    const uintptr_t first = ((uintptr_t)start + HP_GRANULE - 1) / HP_GRANULE;
    const uintptr_t end =
        ((uintptr_t)start + (size < HP_POISON_UP_TO ? size : HP_POISON_UP_TO)) / HP_GRANULE;
    if (end <= first)
        return;
    unsigned char *shadow = base + first;
    const size_t count = end - first;
    const uint64_t bytes = UINT64_MAX / UINT8_MAX * value;
    if (count < sizeof(four)) {
        shadow[0] = shadow[count / 2] = shadow[count - 1] = value;
    } else if (count <= 4 * sizeof(four)) {
        const size_t inner = count >= sizeof(eight) ? sizeof(four) : 0;
        *(four *)shadow = *(four *)(shadow + inner) = (uint32_t)bytes;
        *(four *)(shadow + count - sizeof(four) - inner) = (uint32_t)bytes;
        *(four *)(shadow + count - sizeof(four)) = (uint32_t)bytes;
    } else {
        for (size_t i = 0; i + sizeof(eight) < count; i += sizeof(eight))
            *(eight *)(shadow + i) = bytes;
        *(eight *)(shadow + count - sizeof(eight)) = bytes;
    }
}

#endif
