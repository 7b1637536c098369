/* Tells in advance whether the loader will preload a library into a program. */
#ifndef HP_RECORD_PROGRAM_H
#define HP_RECORD_PROGRAM_H

/* `name` is looked up as `execvp` does it. Returns what stands in the way, in words that follow
 * the name, or NULL if nothing is known to. */
const char *hp_preload_obstacle(const char *name);

#endif
