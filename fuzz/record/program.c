/* Finds a program's file, and reads its mode and its ELF headers. */
#include "record/program.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static bool is_program(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

static bool locate(const char *name, char path[PATH_MAX], struct stat *status)
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, status);
    const char *folders = getenv("PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        const int length = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            is_program(path, status))
            return true;
        folder += length;
        if (*folder == '\0')
            return false;
    }
}

static bool changes_identity(const char *path, const struct stat *status)
{
    struct statvfs mount;
    if (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID))
        return false;
    return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
           ((status->st_mode & S_ISGID) && (status->st_mode & S_IXGRP) &&
            status->st_gid != getgid());
}

/* The kernel ignores a script's setuid and setgid bits. */
static bool is_script(int file)
{
    char start[2];
    return pread(file, start, sizeof start, 0) == sizeof start && memcmp(start, "#!", 2) == 0;
}

static const char *elf_obstacle(int file)
{
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return "is built for another word size than the recorder's library";
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        const off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is statically linked, so it cannot load the recorder's library";
}

const char *hp_preload_obstacle(const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    if (!locate(name, path, &status))
        return NULL;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const char *obstacle = elf_obstacle(file);
    if (changes_identity(path, &status) && !is_script(file))
        obstacle = "is setuid or setgid, so the loader will not give it the recorder's library";
    if (file >= 0)
        close(file);
    return obstacle;
}
