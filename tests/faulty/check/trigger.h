/* What a trigger is written with. A trigger is the few calls that show one fault. */
#ifndef FAULTY_TRIGGER_H
#define FAULTY_TRIGGER_H

#include "library.h"

/* Starts the trigger for the table's row `name`. It runs in a new process, on a fresh heap. */
#define TRIGGER(name)          \
    void trigger_##name(void); \
    void trigger_##name(void)

enum {
    PATTERN = 0xA7
};
#define IMPOSSIBLE ((size_t)1 << 62)
#define NO_MORE (256 * KIB) /* for refuse_beyond: room for the stack, and none for an arena */

/* Unless `holds`, ends the trigger with `property` broken. */
void require(bool holds, const char *property);

void *filled_block(size_t size); /* with PATTERN */
void require_aligned(const void *block, size_t alignment);
void require_usable(void *block, size_t size); /* a NULL block passes */
void require_zeroed(size_t size);              /* from calloc */
void require_disjoint(void *first, void *second);
void require_many_keep_contents(size_t count, size_t size);
void require_levels_off(void (*round)(void), int rounds);
void on_new_thread(void (*work)(void)); /* returns once the thread has exited */

#endif
