/* Numbers the names in a text trace. (hsearch hashes only the first eight characters, which makes
 * a million names with a common prefix take hours.) */
#include "trace/names.h"

#include "base/bits.h"
#include "base/die.h"

#include <stdlib.h>
#include <string.h>

static uint32_t *slot_of(const struct hp_names *names, const char *name)
{
    uint64_t slot = hp_scale(hp_hash(name, strlen(name)), names->slots);
    while (names->table[slot] && strcmp(names->by_number[names->table[slot] - 1], name) != 0)
        slot = (slot + 1) & (names->slots - 1);
    return &names->table[slot];
}

static void widen(struct hp_names *names)
{
    names->slots = HP_MAX(4 * names->slots, 64);
    free(names->table);
    names->table = hp_need(calloc(names->slots, sizeof *names->table));
    names->by_number = (char **)hp_need(
        reallocarray((void *)names->by_number, names->slots / 2, sizeof *names->by_number));
    for (uint32_t number = 0; number < names->count; number++)
        *slot_of(names, names->by_number[number]) = number + 1;
}

uint32_t hp_names_number(struct hp_names *names, char *name)
{
    if (names->count == names->slots / 2)
        widen(names);
    uint32_t *slot = slot_of(names, name);
    if (*slot == 0) {
        names->by_number[names->count] = name;
        *slot = ++names->count;
    }
    return *slot - 1;
}
