/* Writes a trace as a C program that fails as the trace does. It runs nothing. */
#ifndef HP_REPRO_REPRO_H
#define HP_REPRO_REPRO_H

#include "engine/board.h"

#include <stdio.h>

/* What a program is written from. Any of the strings may be NULL. */
struct hp_origin {
    const struct hp_trace *trace; /* parsed or tidied */
    enum hp_property property;    /* HP_PROPERTIES for all that are not ignored */
    uint32_t ignored;
    struct hp_settings settings;
    const char *arguments; /* the target and its options, as typed */
    const char *built_in;  /* the target's name, if it is one of those */

    const char *library;   /* quoted for a shell */
    const char *functions; /* those that it defines; NULL for all */
    const char *prefix;
    const char *renames;
    bool threads;
};

/* Calls the allocator itself, and needs only the C library. */
void hp_repro_write_standalone(FILE *out, const struct hp_origin *origin);

/* Hands the trace to the harness, which is linked with the adapter. */
void hp_repro_write_for_adapter(FILE *out, const struct hp_origin *origin);

#endif
