/* Runs a program under the recorder's library. */
#ifndef HP_RECORD_RECORDING_H
#define HP_RECORD_RECORDING_H

#include "record/writer.h"

struct hp_recording {
    int spawn_error; /* an errno, if the program could not be started */
    int wait_status;
    bool was_loaded; /* the library, by any process */
    int map_error;   /* an errno, if a process loaded it in vain */
};

/* Gives `writer` the calls that `command` and its children make, until `command` ends. Meanwhile
 * it passes on the signals that ask a program to stop, and it returns with those blocked. */
struct hp_recording hp_record(char **command, const char *library, struct hp_writer *writer);

#endif
