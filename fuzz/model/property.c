/* The names of the properties. */
#include "model/property.h"

#include <strings.h>

const char *const hp_property_names[HP_PROPERTIES] = {
    [HP_ALIGNED] = "aligned",
    [HP_NO_OVERLAP] = "no_overlap",
    [HP_IN_BOUNDS] = "in_bounds",
    [HP_CONTENTS_KEPT] = "contents_kept",
    [HP_ZEROED] = "zeroed",
    [HP_SIZE_HONOURED] = "size_honoured",
    [HP_CLEAN_FAILURE] = "clean_failure",
    [HP_LISTS_INTACT] = "lists_intact",
    [HP_NOTHING_LOST] = "nothing_lost",
    [HP_NO_NEEDLESS_FAILURE] = "no_needless_failure",
    [HP_BOUNDED_GROWTH] = "bounded_growth",
    [HP_MISUSE_REPORTED] = "misuse_reported",
    [HP_NO_CRASH] = "no_crash",
    [HP_NO_HANG] = "no_hang",
};

enum hp_property hp_property_named(const char *name)
{
    enum hp_property property = HP_ALIGNED;
    while (property < HP_PROPERTIES && strcasecmp(hp_property_names[property], name) != 0)
        property++;
    return property;
}
