/* The proof unit for the heap's group. The model comes first, as the contracts use it. */
#include "ghost.h"

#include "client.h"
