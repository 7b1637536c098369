/* Finds the files that come with the command, in a build tree or under any prefix. */
#ifndef HP_CLI_LAYOUT_H
#define HP_CLI_LAYOUT_H

/* Both return a path from malloc, or NULL if there is no such file. */
char *hp_layout_program(const char *name);
char *hp_layout_corpus(const char *target);

/* The same for any file, given its place relative to the command in each layout. */
char *hp_layout_find(const char *built, const char *installed, const char *name);

#endif
