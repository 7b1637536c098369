/* A finding with its trace, from first sight to a file and an explanation. */
#ifndef HP_CLI_CASE_H
#define HP_CLI_CASE_H

#include "cli/launch.h"

#include <signal.h>

struct hp_case {
    struct hp_finding finding;
    struct hp_trace trace;
    bool confirmed;         /* it failed again in a fresh process */
    bool after_other_heaps; /* in the same process, which the trace does not hold */
    double seconds;         /* from the start of the run to first sight */
    char *file;
    char *log; /* what the allocator or a sanitizer printed */
};

/* Set by a signal once `hp_catch_interrupts` was called. Shrinking then ends early. */
extern volatile sig_atomic_t hp_interrupted;
void hp_catch_interrupts(void);

/* Takes the finding, the log and a copy of the journal from a process that has just failed. */
struct hp_case hp_case_from(const struct hp_launch *failed);

/* Confirms and shrinks the case, and saves it in `folder`: at once, and again when it is shorter.
 * `failed` is the board that it came from. Returns false, leaving no file, if it turns out to be a
 * finding that is passed over. */
bool hp_case_pursue(struct hp_case *found, struct hp_subject *subject,
                    const struct hp_board *failed, const char *folder, double seconds);

/* Writes it under `folder`, named by its trace. Unless it is confirmed, a file of that name is left
 * as it is. Returns whether it wrote. */
bool hp_case_save(struct hp_case *found, const struct hp_subject *subject, const char *folder);
void hp_case_print(FILE *out, const struct hp_case *found, const struct hp_subject *subject,
                   bool was_saved);
void hp_case_clear(struct hp_case *found);

#endif
