/* Typed objects and arrays in a pool, for C.
 *
 * The macros work out the size and the alignment from the type, over-aligned types included. They
 * evaluate each argument once, and a pointer of the wrong type does not compile. Those that
 * allocate give NULL when memory is out or `count * sizeof(type)` overflows. New elements are
 * uninitialised unless they are copied or filled. */
#ifndef HEAPPROOF_ARRAY_H
#define HEAPPROOF_ARRAY_H

#include <heapproof/pool.h>

#define HP_NEW(pool, type) HP_NEW_ARRAY(pool, type, 1)
#define HP_FREE(pool, type, object) HP_FREE_ARRAY(pool, type, object, 1)

#define HP_NEW_ARRAY(pool, type, count) \
    ((__typeof__(type) *)hp_array_alloc(pool, count, HP_ARRAY_LAYOUT(type)))

/* A new array that holds the first `count` elements of `source`. */
#define HP_COPY_ARRAY(pool, type, source, count)                                 \
    ((__typeof__(type) *)hp_array_copy(pool, HP_ARRAY_READ(type, source), count, \
                                       HP_ARRAY_LAYOUT(type)))

/* A new array of `count` copies of `*value`. */
#define HP_FILL_ARRAY(pool, type, value, count)                                 \
    ((__typeof__(type) *)hp_array_fill(pool, HP_ARRAY_READ(type, value), count, \
                                       HP_ARRAY_LAYOUT(type)))

/* A NULL `array` is allocated. On failure the old array stays whole, and stays the caller's. */
#define HP_RESIZE_ARRAY(pool, type, array, old_count, new_count)                                  \
    ((__typeof__(type) *)hp_array_resize(pool, HP_ARRAY_OWNED(type, array), old_count, new_count, \
                                         HP_ARRAY_LAYOUT(type)))

/* `count` is what the array was last given. Does nothing with NULL. */
#define HP_FREE_ARRAY(pool, type, array, count) \
    hp_array_free(pool, HP_ARRAY_OWNED(type, array), count, HP_ARRAY_LAYOUT(type))

/* The rest is what the macros expand to. */

#define HP_ARRAY_LAYOUT(type) sizeof(type), _Alignof(type)

/* clang-format off */
#define HP_ARRAY_OWNED(type, array) \
    _Generic((array), __typeof__(type) *: (array), void *: (array))
#define HP_ARRAY_READ(type, array) \
    _Generic((array), __typeof__(type) *: (array), const __typeof__(type) *: (array))
/* clang-format on */

static inline void *hp_array_alloc(struct hp_pool *pool, size_t count, size_t size,
                                   size_t alignment)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        return NULL;
    return hp_pool_alloc_aligned(pool, bytes, alignment);
}

static inline void *hp_array_copy(struct hp_pool *pool, const void *source, size_t count,
                                  size_t size, size_t alignment)
{
    void *array = hp_array_alloc(pool, count, size, alignment);
    if (array != NULL && count != 0)
        __builtin_memcpy(array, source, count * size);
    return array;
}

static inline void *hp_array_fill(struct hp_pool *pool, const void *value, size_t count,
                                  size_t size, size_t alignment)
{
    char *array = hp_array_alloc(pool, count, size, alignment);
    for (size_t i = 0; array != NULL && i < count; i++)
        __builtin_memcpy(array + i * size, value, size);
    return array;
}

static inline void *hp_array_resize(struct hp_pool *pool, void *array, size_t old_count,
                                    size_t new_count, size_t size, size_t alignment)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(new_count, size, &bytes))
        return NULL;
    return hp_pool_resize_aligned(pool, array, old_count * size, bytes, alignment);
}

static inline void hp_array_free(struct hp_pool *pool, void *array, size_t count, size_t size,
                                 size_t alignment)
{
    hp_pool_free_aligned(pool, array, count * size, alignment);
}

#endif
