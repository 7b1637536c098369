/* Loads a module for a test, and controls the memory that the system will give it. */
#ifndef FAULTY_LIBRARY_H
#define FAULTY_LIBRARY_H

#include <heapproof/adapter.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* The loaded module's functions; NULL for those that it does not define itself. */
extern struct hp_malloc_family lib;

void load_library(const char *path, const char *prefix); /* exits with 2 if it cannot */

size_t mapped_bytes(void);
void refuse_beyond(size_t more_bytes);
void relent(void);

bool is_filled(const void *block, size_t size, unsigned char byte);

#endif
