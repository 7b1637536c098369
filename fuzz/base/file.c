/* Reading and writing whole files. */
#include "base/file.h"

#include "base/bits.h"
#include "base/die.h"

#include <errno.h>
#include <fts.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_READ = 4096,
    MAX_FILE_GIB = 2,
};

struct hp_bytes hp_file_read(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        hp_die("cannot read %s: %s", path, strerror(errno));
    struct hp_bytes bytes = {0};
    for (size_t room = FIRST_READ;; room *= 2) {
        bytes.data = hp_need(realloc(bytes.data, room + 1));
        bytes.size += fread(bytes.data + bytes.size, 1, room - bytes.size, file);
        if (bytes.size < room)
            break;
        if (room >> 30 == MAX_FILE_GIB)
            hp_die("%s is larger than the limit of %d GiB", path, MAX_FILE_GIB);
    }
    if (ferror(file))
        hp_die("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    bytes.data[bytes.size] = '\0';
    return bytes;
}

int hp_file_try_write(const char *path, struct hp_bytes bytes)
{
    const char *name = basename(path);
    char *draft = hp_format("%.*s.heapproof-%d", (int)(name - path), path, getpid());
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    FILE *file = fopen(draft, "wbe");
    const bool filled = file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    const int cause = file && fclose(file) == 0 && filled && rename(draft, path) == 0 ? 0 : errno;
    if (cause)
        unlink(draft);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(draft);
    return cause;
}

void hp_file_write(const char *path, struct hp_bytes bytes)
{
    const int cause = hp_file_try_write(path, bytes);
    if (cause)
        hp_die("cannot write %s: %s", path, strerror(cause));
}

void hp_folder_make(const char *path)
{
    char *whole = hp_format("%s/.", path);
    for (char *slash = strchr(whole + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(whole, 0777) != 0 && errno != EEXIST)
            hp_die("cannot make the folder %s: %s", whole, strerror(errno));
        *slash = '/';
    }
    if (access(whole, W_OK) != 0)
        hp_die("cannot write to %s: %s", path, strerror(errno));
    free(whole);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void add_one(struct hp_paths *paths, const char *path)
{
    if (paths->count == 0 || hp_is_power_of_two(paths->count))
        paths->path = (char **)hp_need(
            reallocarray((void *)paths->path, 2 * paths->count + 1, sizeof *paths->path));
    paths->path[paths->count++] = hp_need(strdup(path));
}

void hp_paths_add(struct hp_paths *paths, const char *path)
{
    char *roots[] = {(char *)path, NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL, by_name);
    if (!tree)
        hp_die("cannot read '%s': %s", path, strerror(errno));
    for (FTSENT *entry = fts_read(tree); entry; entry = fts_read(tree)) {
        const bool named = entry->fts_level == FTS_ROOTLEVEL;
        const int kind = entry->fts_info;
        if (!named && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS || kind == FTS_SLNONE)
            hp_die("cannot read %s: %s", entry->fts_path,
                   strerror(entry->fts_errno ? entry->fts_errno : ENOENT));
        else if (kind == FTS_F || (named && kind == FTS_DEFAULT))
            add_one(paths, entry->fts_path);
    }
    fts_close(tree);
}

void hp_paths_clear(struct hp_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->path[i]);
    free((void *)paths->path);
    *paths = (struct hp_paths){0};
}
