/* Makes the system refuse memory to an allocator that takes it directly, by catching its system
 * calls. This needs Linux 5.11 on x86-64. */
#ifndef HP_ENGINE_SYSCALLS_H
#define HP_ENGINE_SYSCALLS_H

#include <stdbool.h>

/* Asked about each request for more memory; true makes it fail with ENOMEM. */
typedef bool hp_syscalls_judge(void *context);

bool hp_syscalls_available(void);

/* These two enclose a call to the allocator, on the thread that makes it. */
void hp_syscalls_catch(hp_syscalls_judge *judge, void *context);
void hp_syscalls_release(void);

#endif
