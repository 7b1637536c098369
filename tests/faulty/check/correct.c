/* Triggers for the rows of correct.tsv that are a QUIRK: each shows that its quirk is linked in. */
#include "trigger.h"

#include <errno.h>

TRIGGER(null_for_size_zero)
{
    require(lib.malloc(0) != NULL, "unusual");
}

TRIGGER(realloc_to_zero_stays_live)
{
    require(lib.realloc(filled_block(100), 0) == NULL, "unusual");
}

TRIGGER(no_errno)
{
    errno = 0;
    require(!lib.malloc(IMPOSSIBLE) && errno == ENOMEM, "unusual");
}

TRIGGER(errno_set_on_success)
{
    errno = 0;
    require(lib.malloc(100) && errno == 0, "unusual");
}

TRIGGER(choosy_aligned_alloc)
{
    require(lib.aligned_alloc(64, 100) != NULL, "unusual");
}
