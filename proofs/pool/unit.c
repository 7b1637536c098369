/* The pool's proof: the model and its ghost code, the core as it ships, and clients of the core. */
#include "model.h"

#include "steps.h"

#include "chunks.h"

#include <core/pool_bitmap.h>
#include <core/pool_reserve.h>

#include "clients.h"
