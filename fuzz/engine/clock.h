/* A fast clock for the allocator. One that purges after ten seconds looks like a leak for ten seconds,
 * and a soak cannot wait that long. */
#ifndef HP_ENGINE_CLOCK_H
#define HP_ENGINE_CLOCK_H

#include <stdint.h>

/* For the rest of this process's life, the program or library that holds `function` reads a clock
 * that `hp_clock_advance` moves. */
void hp_clock_take_over(uintptr_t function);
void hp_clock_advance(uint64_t nanoseconds);

#endif
