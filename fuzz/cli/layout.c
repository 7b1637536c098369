/* Finds the files that come with the command. The build passes in the relative paths. */
#include "cli/layout.h"

#include "base/die.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

char *hp_layout_find(const char *built, const char *installed, const char *name)
{
    char *command = realpath("/proc/self/exe", NULL);
    if (!command)
        hp_die("cannot find the command's own path in /proc: %s", strerror(errno));
    const char *folder = dirname(command);
    const char *places[] = {built, installed};
    char *found = NULL;
    for (size_t i = 0; !found && i < HP_COUNT(places); i++) {
        char *path = hp_format("%s/%s/%s", folder, places[i], name);
        found = realpath(path, NULL);
        free(path);
    }
    free(command);
    return found;
}

char *hp_layout_program(const char *name)
{
    return hp_layout_find("fuzz/targets", HP_INSTALLED_PROGRAMS, name);
}

char *hp_layout_corpus(const char *target)
{
    return hp_layout_find("fuzz/targets/corpus", HP_INSTALLED_CORPORA, target);
}
