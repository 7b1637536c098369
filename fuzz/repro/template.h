/* Prints the lines of a template that a set of features selects.
 *
 * `#if`, `#else` and `#endif` nest and work as in C. A condition is made of features, `!`, `&&`
 * and `||`, with no brackets. `#insert NAME` calls back. */
#ifndef HP_REPRO_TEMPLATE_H
#define HP_REPRO_TEMPLATE_H

#include <stdbool.h>
#include <stdio.h>

struct hp_template {
    const char *const *lines; /* up to a NULL */
    bool (*has)(const void *context, const char *feature);
    void (*insert)(const void *context, FILE *out, const char *name);
    const void *context;
};

void hp_template_print(FILE *out, const struct hp_template *template);

#endif
