/* The malloc family over `heap`, and the macro that exports it. */
#ifndef FAULTY_FAMILY_H
#define FAULTY_FAMILY_H

#include <stddef.h>

void *family_malloc(size_t size);
void family_free(void *block);
void *family_calloc(size_t count, size_t size);
void *family_realloc(void *block, size_t size);
void *family_reallocarray(void *block, size_t count, size_t size);
void *family_aligned_alloc(size_t alignment, size_t size);
int family_posix_memalign(void **block, size_t alignment, size_t size);
void *family_memalign(size_t alignment, size_t size);
void *family_valloc(size_t size);
void *family_pvalloc(size_t size);
size_t family_malloc_usable_size(void *block);
void family_free_sized(void *block, size_t size);
void family_free_aligned_sized(void *block, size_t alignment, size_t size);

/* Starts the definition of an exported function. */
#define EXPORT(type, name, ...)                                    \
    __attribute__((visibility("default"))) type name(__VA_ARGS__); \
    type name(__VA_ARGS__)

/* clang-format off */
#define EXPORT_FAMILY(prefix)                                                                      \
    EXPORT(void *, prefix##malloc, size_t size) { return family_malloc(size); }                    \
    EXPORT(void, prefix##free, void *block) { family_free(block); }                                \
    EXPORT(void *, prefix##calloc, size_t count, size_t size)                                      \
        { return family_calloc(count, size); }                                                     \
    EXPORT(void *, prefix##realloc, void *block, size_t size)                                      \
        { return family_realloc(block, size); }                                                    \
    EXPORT(void *, prefix##reallocarray, void *block, size_t count, size_t size)                   \
        { return family_reallocarray(block, count, size); }                                        \
    EXPORT(void *, prefix##aligned_alloc, size_t alignment, size_t size)                           \
        { return family_aligned_alloc(alignment, size); }                                          \
    EXPORT(int, prefix##posix_memalign, void **block, size_t alignment, size_t size)               \
        { return family_posix_memalign(block, alignment, size); }                                  \
    EXPORT(void *, prefix##memalign, size_t alignment, size_t size)                                \
        { return family_memalign(alignment, size); }                                               \
    EXPORT(void *, prefix##valloc, size_t size) { return family_valloc(size); }                    \
    EXPORT(void *, prefix##pvalloc, size_t size) { return family_pvalloc(size); }                  \
    EXPORT(size_t, prefix##malloc_usable_size, void *block)                                        \
        { return family_malloc_usable_size(block); }                                               \
    EXPORT(void, prefix##free_sized, void *block, size_t size) { family_free_sized(block, size); } \
    EXPORT(void, prefix##free_aligned_sized, void *block, size_t alignment, size_t size)           \
        { family_free_aligned_sized(block, alignment, size); }
/* clang-format on */

#endif
