/* Conditions that are chosen when a module is linked, so that the base is compiled only once. */
#ifndef FAULTY_CHOSEN_H
#define FAULTY_CHOSEN_H

#include <stddef.h>

/* True in libNAME.so alone: only its link line defines the weak symbol `chosen_NAME`. */
#define CHOSEN(name)                                                                 \
    (__extension__({                                                                 \
        extern const char chosen_##name __attribute__((weak, visibility("hidden"))); \
        &chosen_##name != NULL;                                                      \
    }))

/* Read every FAULT and QUIRK as false, and what remains is the correct base. */
#define FAULT(name) CHOSEN(name)
#define QUIRK(name) CHOSEN(name)

#endif
