/* Tells threads apart, for the faults that depend on which thread owns a block. */
#ifndef FAULTY_THREAD_H
#define FAULTY_THREAD_H

#include <stdbool.h>
#include <stdint.h>

/* The other models may call malloc at a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

uint16_t thread_number(void); /* never 0; comes round again after 65,535 threads */
bool thread_has_exited(uint16_t number);
void thread_abort_at_exit(void);

#endif
