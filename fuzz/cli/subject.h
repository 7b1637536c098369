/* What is tested and how, as the command line says it. */
#ifndef HP_CLI_SUBJECT_H
#define HP_CLI_SUBJECT_H

#include "engine/board.h"

#include <argp.h>

struct hp_subject {
    const char *word; /* TARGET or the library, as typed */
    char *program;
    char *library; /* as dlopen takes it; NULL unless --lib */
    const char *prefix;
    char *renames;
    bool built_in;
    bool threads;
    bool reads_live_blocks;
    bool json;
    uint32_t ignored;
    struct hp_settings settings;
    char *functions; /* that it is called through, once it has been started */
    char *arguments; /* that name it again, quoted for a shell */

    char **operands; /* the arguments after TARGET */
    size_t operand_count;
};

extern const char *const hp_built_in_targets[]; /* up to a NULL */

/* Parses a command line that names a target: the command's own options, those that all such commands
 * share, and from `least` to `most` operands. `own` reaches the command's parser as its input. */
struct hp_subject hp_subject_parse(const struct argp *command, void *own, size_t least, size_t most,
                                   int argc, char **argv);

struct hp_subject hp_subject_named(const char *target);

/* For an option's argument. It exits with a message if that is no such number. */
uint64_t hp_option_count(const struct argp_state *state, const char *option, const char *text,
                         uint64_t least, uint64_t most);
double hp_option_seconds(const struct argp_state *state, const char *option, const char *text);

/* From malloc. */
char *hp_shell_quote(const char *word);

#endif
