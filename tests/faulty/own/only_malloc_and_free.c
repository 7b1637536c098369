/* Defines malloc and free alone: dlsym finds the C library's for every other name. */
#include "family.h"

EXPORT(void *, malloc, size_t size)
{
    return family_malloc(size);
}

EXPORT(void, free, void *block)
{
    family_free(block);
}
