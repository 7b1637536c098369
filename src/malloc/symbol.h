/* Names a function from an ELF file's symbol tables, which also hold those that are not exported. */
#ifndef HEAPPROOF_SYMBOL_H
#define HEAPPROOF_SYMBOL_H

#include <stdbool.h>
#include <stddef.h>

/* `address` is as the file counts. If a function holds it, writes its name and the offset in it,
 * and returns true. Never allocates. */
bool hp_symbol_find(const char *path, size_t address, char *name, size_t capacity, size_t *offset);

#endif
