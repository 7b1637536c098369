/* Lists what a program never freed. */
#ifndef HEAPPROOF_LEAKS_H
#define HEAPPROOF_LEAKS_H

#include "site.h"

#include <heapproof/debug.h>

/* Writes to standard error a line for each site with live blocks from after `since`, the most bytes
 * first. It leaves out the blocks that the runtime holds. It may allocate from `debug`. */
void hp_leaks_list(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                   const struct hp_runtime_data *runtime);

#endif
