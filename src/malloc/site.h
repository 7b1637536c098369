/* Where in the program a call came from. The runtime is the C library, the C++ library and the
 * loader. Only the last function may allocate. */
#ifndef HEAPPROOF_SITE_H
#define HEAPPROOF_SITE_H

#include <stdbool.h>
#include <stddef.h>

struct hp_runtime_data {
    size_t count;
    struct hp_extent {
        const char *start;
        size_t size;
    } extents[16];
};

/* `caller`, unless that is a function of the runtime such as `strdup` or `operator new`: then the
 * nearest caller on the stack that is not. */
const void *hp_site_of(void *caller);

bool hp_site_is_in_loader(const void *site);

/* Writes "FUNCTION+0xOFFSET (FILE+0xADDRESS)", or as much of it as is known. */
void hp_site_describe(const void *site, char *text, size_t capacity);

/* The runtime's global variables, and its thread-local ones in this thread. */
void hp_site_find_runtime_data(struct hp_runtime_data *data);

#endif
