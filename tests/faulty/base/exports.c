/* The standard names, for a module that has no source of its own. */
#include "family.h"

EXPORT_FAMILY()
