/* Defines the list of workloads. A subject includes this once, so that its calls are inlined. */
#ifndef HEAPPROOF_BENCH_ALL_H
#define HEAPPROOF_BENCH_ALL_H

#include "footprint.h"
#include "patterns.h"
#include "programs.h"
#include "replay.h"

/* NOLINTNEXTLINE(misc-definitions-in-headers) */
const struct workload workloads[] = {
    {"pair", pair},           {"lifo", lifo},       {"fifo", fifo},       {"rand4", rand4},
    {"rand6", rand6},         {"burst", burst},     {"fresh", fresh},     {"warm", warm},
    {"scram", scram},         {"scram1", scram1},   {"half", half},       {"phase", phase},
    {"phase1", phase1},       {"half6", half6},     {"sieve", sieve},     {"tree", tree},
    {"queue", queue},         {"grow", grow},       {"request", request}, {"shift", shift},
    {"spiky", spiky},         {"handoff", handoff}, {"fill", fill},       {"spread", spread},
    {"survivors", survivors}, {"creep", creep},     {"replay", replay},   {NULL, NULL},
};

#endif
