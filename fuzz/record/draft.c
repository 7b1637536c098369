/* Writes a file under no name, and then names it. */
#include "record/draft.h"

#include "base/die.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_open_as(int descriptor, const struct stat *status)
{
    struct stat opened;
    return fstat(descriptor, &opened) == 0 && opened.st_dev == status->st_dev &&
           opened.st_ino == status->st_ino;
}

/* /dev/stdout may lead to a regular file, which others are writing to. */
static bool can_be_replaced(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           !is_open_as(STDOUT_FILENO, &status) && !is_open_as(STDERR_FILENO, &status);
}

static char *beside(const char *path, const char *name)
{
    return hp_format("%.*s%s", (int)(basename(path) - path), path, name);
}

/* Where the file system has no nameless files, memory stands in. */
static FILE *open_nameless(const char *destination)
{
    char *folder = beside(destination, ".");
    int file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (file < 0 && errno == EOPNOTSUPP)
        file = memfd_create("draft", MFD_CLOEXEC);
    free(folder);
    return file < 0 ? NULL : fdopen(file, "w");
}

struct hp_draft hp_draft_open(const char *path)
{
    struct hp_draft draft = {.path = path};
    struct stat status;
    if (lstat(path, &status) != 0)
        draft.destination = errno == ENOENT ? hp_format("%s", path) : NULL;
    else if (can_be_replaced(path))
        draft.destination = realpath(path, NULL);
    draft.out = draft.destination ? open_nameless(draft.destination) : fopen(path, "ae");
    if (!draft.out)
        hp_die("cannot write %s: %s", path, strerror(errno));
    return draft;
}

/* Returns 0 or an errno. A link cannot replace a file, so it is made under another name first. */
static int give_name(int file, const char *destination)
{
    char *source = hp_format("/proc/self/fd/%d", file);
    char *name = hp_format(".heapproof-%d", getpid());
    char *link = beside(destination, name);
    int cause = 0;
    unlink(link);
    if (linkat(AT_FDCWD, source, AT_FDCWD, link, AT_SYMLINK_FOLLOW) != 0 ||
        rename(link, destination) != 0)
        cause = errno;
    unlink(link);
    if (cause == EXDEV) {
        const struct hp_bytes contents = hp_file_read(source);
        cause = hp_file_try_write(destination, contents);
        free(contents.data);
    }
    free(link);
    free(name);
    free(source);
    return cause;
}

void hp_draft_finish(struct hp_draft *draft)
{
    errno = EIO; /* for an earlier failure, unless this last write fails too and says why */
    int cause = fflush(draft->out) != 0 || ferror(draft->out) ? errno : 0;
    if (!cause && draft->destination)
        cause = give_name(fileno(draft->out), draft->destination);
    if (cause || fclose(draft->out) != 0)
        hp_die("cannot write %s: %s", draft->path, strerror(cause ? cause : errno));
    free(draft->destination);
}
