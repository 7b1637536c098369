/* A plain main, for a target built without libFuzzer: it replays files, and serves the command. */
#include "engine/engine.h"
#include "trace/text.h"

int main(int argc, char **argv)
{
    struct hp_engine *engine = hp_engine_start(false);
    struct hp_paths files = {0};
    for (int i = 1; i < argc; i++)
        hp_paths_add(&files, argv[i]);
    if (files.count == 0)
        hp_die("no input to replay; usage: %s FILE|DIR...", argv[0]);
    engine->board->settings.thorough = true;
    for (size_t i = 0; i < files.count; i++) {
        struct hp_trace trace = {0};
        hp_trace_load(&trace, files.path[i]);
        hp_engine_run(engine, &trace, true);
        hp_trace_clear(&trace);
    }
    printf("%zu replayed, nothing found\n", files.count);
    hp_paths_clear(&files);
    return HP_EXIT_CLEAN;
}
