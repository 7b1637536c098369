/* What the kernel says of a process. */
#ifndef HP_ENGINE_PROCESS_H
#define HP_ENGINE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct hp_vitals {
    bool sleeping;
    uint64_t cpu_ms;
    uint64_t page_faults;
    uint64_t mapped;
    uint64_t resident;
};

/* All zeros once it is gone. This does not call malloc. */
struct hp_vitals hp_process_vitals(pid_t process);

/* False if any of its threads runs, or waits for a core or the disk. */
bool hp_process_all_asleep(pid_t process);

/* Forks a child that is killed when its parent dies, and returns as `fork` does. */
pid_t hp_process_fork(void);

/* Seconds on a steady clock. */
double hp_now(void);

#endif
