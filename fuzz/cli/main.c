/* The `heapproof` command: picks the subcommand. */
#include "base/die.h"
#include "cli/commands.h"

#include <argp.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"fuzz", hp_cli_fuzz, "search for a trace that breaks a property"},
    {"replay", hp_cli_replay, "run saved traces and corpora"},
    {"minimize", hp_cli_minimize, "shrink a trace that fails"},
    {"merge", hp_cli_merge, "add to a corpus the inputs that reach something new"},
    {"show", hp_cli_show, "print a trace as text, as a C program, or as a picture"},
    {"record", hp_cli_record, "write a program's allocation calls as a trace"},
    {"report", hp_cli_report, "make one HTML page of several runs' results"},
    {"list", hp_cli_list, "name the built-in targets and what is checked on each"},
};

static void print_help(FILE *out)
{
    fputs("Usage: heapproof COMMAND [OPTION...] [ARGUMENT...]\n"
          "Fuzz a memory allocator against a shadow model.\n\n",
          out);
    for (size_t i = 0; i < HP_COUNT(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`heapproof COMMAND --help` says more.\n"
          "Exit status: 0 nothing found, 1 a finding, 2 could not run.\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return HP_EXIT_TROUBLE;
    }
    for (size_t i = 0; i < HP_COUNT(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            argv[1] = hp_format("heapproof %s", commands[i].name);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        print_help(stdout);
    else if (strcmp(argv[1], "--version") == 0)
        puts("heapproof " HP_VERSION);
    else
        hp_die("unknown %s '%s'; see heapproof --help", argv[1][0] == '-' ? "option" : "command",
               argv[1]);
    return HP_EXIT_CLEAN;
}

int main(int argc, char **argv)
{
    argp_err_exit_status = HP_EXIT_TROUBLE;
    signal(SIGCHLD, SIG_DFL); /* if it was ignored, no child could be waited for */
    const int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        hp_die("cannot write the output: %s", strerror(errno));
    return status;
}
