/* The text form of a trace. */
#ifndef HP_TRACE_TEXT_H
#define HP_TRACE_TEXT_H

#include "base/file.h"
#include "trace/trace.h"

#include <stdio.h>

enum {
    HP_NAME_SIZE = 128
};

struct hp_mistake {
    uint32_t line; /* 0 for the file as a whole */
    char cause[256];
};

/* Whether the bytes are what a person would type, rather than the binary form. */
bool hp_text_recognise(const uint8_t *bytes, size_t size);

/* Fills an empty trace, which takes `text` over even when it has a mistake. */
bool hp_text_parse(struct hp_trace *trace, struct hp_bytes text, struct hp_mistake *mistake);

/* Checks that a freshly parsed trace uses its names rightly and keeps to the limits. */
bool hp_text_check(struct hp_trace *trace, struct hp_mistake *mistake);

/* These three take a trace that was parsed or tidied. */
bool hp_text_check_limits(const struct hp_trace *trace, struct hp_mistake *mistake);
void hp_text_print_op(FILE *out, const struct hp_trace *trace, size_t index);
void hp_text_print(FILE *out, const struct hp_trace *trace, const char *indent);

const char *hp_text_name(const struct hp_trace *trace, uint32_t name, char room[HP_NAME_SIZE]);

/* Whether a file holds the text form, by its name and else by its contents. */
bool hp_trace_file_is_text(const char *path, struct hp_bytes contents);

/* Reads a file of either form, ready to print, or dies naming the file, line and cause. */
void hp_trace_load(struct hp_trace *trace, const char *path);

/* The same for contents that were read already, which it takes over. */
void hp_trace_adopt(struct hp_trace *trace, const char *path, struct hp_bytes contents);

#endif
