/* The input of the workloads that replay real programs. */
#ifndef HEAPPROOF_BENCH_TRACES_H
#define HEAPPROOF_BENCH_TRACES_H

/* Opens a workload's standard input. For `replay:PROGRAM` it records a file of `struct call`, or
 * returns -1 if the program is not installed. `home` is the workers' directory. */
int open_workload_input(const char *home, const char *workload);

#endif
