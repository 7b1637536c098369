/* The base as the family's heap. The linker takes this file only if no other defines `heap`. */
#include "heap.h"

const struct heap heap = {base_alloc, base_free, base_usable, base_resize, base_free_sized};
