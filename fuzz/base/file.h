/* Reading and writing whole files. Each function dies with the cause when it fails. */
#ifndef HP_BASE_FILE_H
#define HP_BASE_FILE_H

#include <stddef.h>

struct hp_bytes {
    char *data; /* from malloc, with a NUL after the last byte */
    size_t size;
};

struct hp_paths {
    char **path;
    size_t count;
};

struct hp_bytes hp_file_read(const char *path);

/* The file appears whole or not at all. */
void hp_file_write(const char *path, struct hp_bytes bytes);

/* The same, but it returns 0 or an errno, and does not die. */
int hp_file_try_write(const char *path, struct hp_bytes bytes);

/* Makes the folder and its parents, and checks that it can be written to. */
void hp_folder_make(const char *path);

/* Adds a file, or in order of name all files below a folder that are not hidden. */
void hp_paths_add(struct hp_paths *paths, const char *path);
void hp_paths_clear(struct hp_paths *paths);

#endif
