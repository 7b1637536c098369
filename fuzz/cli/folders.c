/* The folders that a fuzzing run writes to. Several runs may share them. */
#include "cli/campaign.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

void hp_folders_make(struct hp_folders *folders, const char *out, const char *target)
{
    char *name = hp_format("%s", *target ? target : "_");
    for (char *next = name; *next; next++)
        if (*next == '/' || (next == name && *next == '.'))
            *next = '_';
    *folders = (struct hp_folders){
        .findings = hp_format("%s/findings", out),
        .corpus = hp_format("%s/corpus/%s", out, name),
        /* libFuzzer would take a leading dash for a flag. */
        .incoming = hp_format("%s%s/corpus/%s/.incoming", *out == '-' ? "./" : "", out, name),
    };
    free(name);
    hp_folder_make(out);
    hp_folder_make(folders->findings);
    hp_folder_make(folders->incoming);
}

/* libFuzzer creates a file and then fills it with one write, so one that is not empty is whole. What
 * a killed run left behind is published by the next. */
void hp_folders_publish(struct hp_folders *folders)
{
    DIR *incoming = opendir(folders->incoming);
    const int folder = incoming ? dirfd(incoming) : -1;
    if (folder < 0)
        hp_die("cannot read %s: %s", folders->incoming, strerror(errno));
    for (const struct dirent *entry = readdir(incoming); entry; entry = readdir(incoming)) {
        struct stat file;
        if (entry->d_name[0] == '.' || fstatat(folder, entry->d_name, &file, 0) != 0 ||
            file.st_size == 0)
            continue;
        char *path = hp_format("%s/%s", folders->corpus, entry->d_name);
        if (renameat(folder, entry->d_name, AT_FDCWD, path) == 0)
            folders->kept++;
        else if (errno != ENOENT) /* another run was first */
            hp_die("cannot write %s: %s", path, strerror(errno));
        free(path);
    }
    closedir(incoming);
    /* libFuzzer does not look at whether a write worked, so a full disk has to be noticed here. */
    struct statvfs disk;
    if (statvfs(folders->corpus, &disk) == 0 && disk.f_blocks && disk.f_bavail == 0)
        hp_die("cannot write to %s: %s", folders->corpus, strerror(ENOSPC));
}
