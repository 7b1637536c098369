/* heapproof merge */
#include "cli/commands.h"
#include "cli/replayer.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct merge {
    struct hp_replayer replayer;
    const char *into;
    size_t added;
    uint8_t seen[HP_FEATURES + HP_MAX_COVERAGE]; /* a bit for each scale of count */
};

static bool absorb(uint8_t *seen, uint8_t *counts, size_t size)
{
    bool news = false;
    for (size_t i = 0; i < size; i++) {
        const uint8_t bit = counts[i] ? (uint8_t)HP_BIT(hp_log2(counts[i]) / 3) : 0;
        news |= bit & ~seen[i];
        seen[i] |= bit;
    }
    return news;
}

/* Returns whether the file passes, and sets `*news` if it reached something that none before it did. */
static bool run(struct merge *merge, const char *path, struct hp_bytes contents, bool *news)
{
    struct hp_board *board = merge->replayer.server.client.board;
    struct hp_bytes copy = {hp_need(malloc(contents.size + 1)), contents.size};
    memcpy(copy.data, contents.data, contents.size + 1);
    memset(board->features, 0, sizeof board->features);
    memset(board->coverage, 0, board->description.counters);
    if (!hp_replayer_check(&merge->replayer, path, copy))
        return false;
    *news = absorb(merge->seen, board->features, HP_FEATURES);
    *news |= absorb(merge->seen + HP_FEATURES, board->coverage, board->description.counters);
    return true;
}

static bool holds(const char *path, struct hp_bytes contents)
{
    const struct hp_bytes there = hp_file_read(path);
    const bool same =
        there.size == contents.size && memcmp(there.data, contents.data, there.size) == 0;
    free(there.data);
    return same;
}

/* A file keeps its name, unless that is taken by other contents. */
static void add(struct merge *merge, const char *from, struct hp_bytes contents)
{
    char *path = hp_format("%s/%s", merge->into, basename(from));
    if (access(path, F_OK) == 0 && !holds(path, contents)) {
        free(path);
        path = hp_format("%s/%016" PRIx64 "-%s", merge->into, hp_hash(contents.data, contents.size),
                         basename(from));
    }
    if (access(path, F_OK) != 0) {
        hp_file_write(path, contents);
        merge->added++;
    }
    free(path);
}

static int by_size(const void *a, const void *b)
{
    const char *paths[] = {*(char *const *)a, *(char *const *)b};
    struct stat files[2] = {0};
    stat(paths[0], &files[0]);
    stat(paths[1], &files[1]);
    const int order = (files[0].st_size > files[1].st_size) - (files[0].st_size < files[1].st_size);
    return order ? order : strcmp(paths[0], paths[1]);
}

static void take(struct merge *merge, const struct hp_paths *files, bool adds)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *path = files->path[i];
        const struct hp_bytes contents = hp_file_read(path);
        bool news = false;
        const bool passes = run(merge, path, contents, &news);
        /* Someone wrote or chose a text trace, and a failing input is the most valuable of all. */
        if (adds && (news || !passes || hp_trace_file_is_text(path, contents)))
            add(merge, path, contents);
        free(contents.data);
    }
}

int hp_cli_merge(int argc, char **argv)
{
    const struct argp command = {
        .args_doc = "TARGET INTO-DIR FROM-DIR...",
        .doc = "Copy into INTO-DIR every text trace, every input that fails, and, smallest first, "
               "the inputs that reach something new. Nothing is removed.",
    };
    struct hp_subject subject = hp_subject_parse(&command, NULL, 2, SIZE_MAX, argc, argv);
    struct hp_paths offered = {0};
    struct hp_paths present = {0};
    for (size_t i = 1; i < subject.operand_count; i++)
        hp_paths_add(&offered, subject.operands[i]);
    if (offered.count == 0)
        hp_die("no input to merge in %s", subject.operands[1]);
    qsort((void *)offered.path, offered.count, sizeof *offered.path, by_size);

    struct merge *merge = hp_need(calloc(1, sizeof *merge));
    merge->replayer = hp_replayer_start(&subject);
    merge->into = subject.operands[0];
    hp_folder_make(merge->into);
    hp_paths_add(&present, merge->into);
    take(merge, &present, false);
    take(merge, &offered, true);
    fprintf(hp_summary_stream(&merge->replayer.summary),
            "added %zu of %zu files to the %zu in %s\n", merge->added, offered.count, present.count,
            merge->into);
    json_object_set_new(merge->replayer.summary.object, "added",
                        json_integer((json_int_t)merge->added));
    const int status = hp_replayer_finish(&merge->replayer);
    hp_paths_clear(&offered);
    hp_paths_clear(&present);
    free(merge);
    return status;
}
