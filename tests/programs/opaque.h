/* The malloc family behind pointers. Through these a compiler or a linter sees no allocator, so it
 * keeps every call, mistakes too, and assumes nothing of the answers. */
#ifndef HEAPPROOF_TESTS_OPAQUE_H
#define HEAPPROOF_TESTS_OPAQUE_H

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

/* With `typeof`, the pointers would have the functions' attributes too. */
#define OPAQUE(result, name, ...) \
    __attribute__((unused)) static result (*volatile call_##name)(__VA_ARGS__) = name

OPAQUE(void *, malloc, size_t);
OPAQUE(void *, calloc, size_t, size_t);
OPAQUE(void *, realloc, void *, size_t);
OPAQUE(void *, reallocarray, void *, size_t, size_t);
OPAQUE(void *, memalign, size_t, size_t);
OPAQUE(void *, aligned_alloc, size_t, size_t);
OPAQUE(int, posix_memalign, void **, size_t, size_t);
OPAQUE(void *, pvalloc, size_t);
OPAQUE(char *, strdup, const char *);
OPAQUE(void, free, void *);

#endif
