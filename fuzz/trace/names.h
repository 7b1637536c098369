/* Numbers the names in a text trace. */
#ifndef HP_TRACE_NAMES_H
#define HP_TRACE_NAMES_H

#include <stddef.h>
#include <stdint.h>

struct hp_names {
    char **by_number; /* the caller's to free */
    struct hp_name_slot *table;
    uint32_t count;
    uint32_t slots;
};

/* `name` must outlive `names`. */
uint32_t hp_names_number(struct hp_names *names, char *name);

#endif
