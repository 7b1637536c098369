/* heapproof replay */
#include "cli/commands.h"
#include "cli/replayer.h"

int hp_cli_replay(int argc, char **argv)
{
    const struct argp command = {
        .args_doc = "TARGET FILE|DIR...",
        .doc = "Run each trace in a fresh process, and explain those that fail.",
    };
    struct hp_subject subject = hp_subject_parse(&command, NULL, 1, SIZE_MAX, argc, argv);
    struct hp_paths files = {0};
    for (size_t i = 0; i < subject.operand_count; i++)
        hp_paths_add(&files, subject.operands[i]);
    if (files.count == 0)
        hp_die("no input to replay in %s", subject.operands[0]);
    struct hp_replayer replayer = hp_replayer_start(&subject);
    for (size_t i = 0; i < files.count; i++)
        hp_replayer_check(&replayer, files.path[i], hp_file_read(files.path[i]));
    hp_paths_clear(&files);
    return hp_replayer_finish(&replayer);
}
