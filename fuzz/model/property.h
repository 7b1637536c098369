/* The properties. Each has one name, in contracts, checks, findings and docs. */
#ifndef HP_MODEL_PROPERTY_H
#define HP_MODEL_PROPERTY_H

enum hp_property {
    HP_ALIGNED,
    HP_NO_OVERLAP,
    HP_IN_BOUNDS,
    HP_CONTENTS_KEPT,
    HP_ZEROED,
    HP_SIZE_HONOURED,
    HP_CLEAN_FAILURE,
    HP_LISTS_INTACT,
    HP_NOTHING_LOST,
    HP_NO_NEEDLESS_FAILURE,
    HP_BOUNDED_GROWTH,
    HP_MISUSE_REPORTED,
    HP_NO_CRASH,
    HP_NO_HANG,
    HP_PROPERTIES
};

extern const char *const hp_property_names[HP_PROPERTIES];

/* HP_PROPERTIES when there is none of that name. */
enum hp_property hp_property_named(const char *name);

#endif
