/* Numbers the names in a text trace. (hsearch hashes only the first eight characters, which makes
 * a million names with a common prefix take hours.) */
#include "trace/names.h"

#include "base/bits.h"
#include "base/die.h"

#include <stdlib.h>
#include <string.h>

/* The hash is kept here, so that only a match costs a look at the text, which is far away. */
struct hp_name_slot {
    uint32_t hash;
    uint32_t number; /* plus one; 0 if the slot is empty */
};

/* With no name, the first empty slot. */
static struct hp_name_slot *slot_of(const struct hp_names *names, uint32_t hash, const char *name)
{
    for (uint64_t index = (uint64_t)hash * names->slots >> 32;; index++) {
        struct hp_name_slot *slot = &names->table[index & (names->slots - 1)];
        if (!slot->number ||
            (name && slot->hash == hash && strcmp(names->by_number[slot->number - 1], name) == 0))
            return slot;
    }
}

static void widen(struct hp_names *names)
{
    const struct hp_names old = *names;
    names->slots = HP_MAX(2 * old.slots, 64);
    names->table = hp_need(calloc(names->slots, sizeof *names->table));
    names->by_number = (char **)hp_need(
        reallocarray((void *)names->by_number, names->slots / 2, sizeof *names->by_number));
    for (uint32_t i = 0; i < old.slots; i++)
        if (old.table[i].number)
            *slot_of(names, old.table[i].hash, NULL) = old.table[i];
    free(old.table);
}

uint32_t hp_names_number(struct hp_names *names, char *name)
{
    if (names->count == names->slots / 2)
        widen(names);
    const uint32_t hash = (uint32_t)(hp_hash(name, strlen(name)) >> 32);
    struct hp_name_slot *slot = slot_of(names, hash, name);
    if (!slot->number) {
        names->by_number[names->count] = name;
        *slot = (struct hp_name_slot){hash, ++names->count};
    }
    return slot->number - 1;
}
