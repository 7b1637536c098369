/* The base under the names odd_malloc, odd_free and so on. */
#include "family.h"

EXPORT_FAMILY(odd_)
