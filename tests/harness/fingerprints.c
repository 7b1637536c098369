/* Prints what each stored file decodes and expands to, as a hash, for comparison with a pinned list. */
#include "fingerprint.h"

#include <inttypes.h>
#include <string.h>

int main(int argc, char **argv)
{
    struct hp_paths files = {0};
    for (int i = 1; i < argc; i++)
        hp_paths_add(&files, argv[i]);
    for (size_t i = 0; i < files.count; i++) {
        struct hp_trace trace = {0};
        hp_trace_load(&trace, files.path[i]);
        const struct fingerprint print = fingerprint_of(&trace);
        printf("%s %zu %" PRIu64 " %016" PRIx64 "\n", basename(files.path[i]), trace.length,
               print.steps, print.hash);
        hp_trace_clear(&trace);
    }
    hp_paths_clear(&files);
    return 0;
}
