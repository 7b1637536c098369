/* The commands. Each takes its own name as argv[0], and returns an `enum hp_exit`. */
#ifndef HP_CLI_COMMANDS_H
#define HP_CLI_COMMANDS_H

#include <stdbool.h>

#define HP_DEFAULT_OUT "heapproof-out"

int hp_cli_fuzz(int argc, char **argv);
int hp_cli_replay(int argc, char **argv);
int hp_cli_minimize(int argc, char **argv);
int hp_cli_merge(int argc, char **argv);
int hp_cli_show(int argc, char **argv);
bool hp_cli_asks_for_svg(int argc, char **argv);
int hp_cli_show_svg(int argc, char **argv);
int hp_cli_report(int argc, char **argv);
int hp_cli_list(int argc, char **argv);
int hp_cli_record(int argc, char **argv); /* returns the recorded program's status */

#endif
