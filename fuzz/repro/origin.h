/* What a program is written from, and the two writers. */
#ifndef HP_REPRO_ORIGIN_H
#define HP_REPRO_ORIGIN_H

#include "cli/subject.h"

#include <stdio.h>

struct hp_origin {
    const struct hp_trace *trace;
    enum hp_property property; /* HP_PROPERTIES if it is not known */
    const char *arguments;     /* NULL if no target is named */
    const char *functions;
    struct hp_subject subject;
};

/* Calls the allocator itself, and needs only the C library. */
void hp_repro_write_standalone(FILE *out, const struct hp_origin *origin);

/* Hands the trace to the harness, which is linked with the adapter. */
void hp_repro_write_for_adapter(FILE *out, const struct hp_origin *origin);

/* Opens the program's first comment, with what it shows. */
void hp_repro_print_title(FILE *out, const struct hp_origin *origin);

/* Users' text, which stays text: inside a comment, and as a string with its quotes. */
void hp_repro_print_comment(FILE *out, const char *text);
void hp_repro_print_string(FILE *out, const char *text);

/* One operation in the text form, from malloc. */
char *hp_repro_op_text(const struct hp_trace *trace, size_t index);

#endif
