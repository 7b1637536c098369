/* Runs one trace on the `hp_target` that the program is linked with, as `heapproof replay` does.
 * Link with `pkg-config heapproof-replay`. */
#ifndef HEAPPROOF_REPLAY_H
#define HEAPPROOF_REPLAY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* All but `lines` are the command's options of the same names, and 0 is the default. */
struct hp_replay {
    const char *const *lines;   /* of the text form, up to a NULL */
    const char *const *ignored; /* names of properties, up to a NULL */
    bool strict;
    unsigned timeout_ms;
    unsigned memory_mib;
    unsigned growth_floor_mib;
};

/* Returns 0, or 1 after explaining a finding on standard error. The allocator runs in a child
 * process, so a crash or a hang is a finding too. Exits with 2 if it cannot run. */
int hp_replay(const struct hp_replay *replay);

#ifdef __cplusplus
}
#endif

#endif
