/* Writes and verifies what a block holds. The pattern differs from block to block and from word to
 * word, so a stale or shifted copy never passes. None of this goes through the C library, whose
 * functions a sanitizer would check against the very poison that the harness sets. */
#ifndef HP_MODEL_CONTENTS_H
#define HP_MODEL_CONTENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HP_ALWAYS_WHOLE = 1024, /* a larger block may be sampled */
    HP_JUNK = 0xa5,
};

#define HP_INTACT SIZE_MAX

/* How much of a block is used. Each takes in all of the next. */
enum hp_depth {
    HP_DEPTH_WHOLE,
    HP_DEPTH_SAMPLES, /* both ends, and some lines between */
    HP_DEPTH_ENDS,
};

struct hp_pattern {
    uint32_t key; /* 0 stands for zeros */
    enum hp_depth depth;
};

void hp_contents_write(unsigned char *block, size_t size, struct hp_pattern pattern);

/* Makes sure that the bytes just below `cut` hold the pattern, in a sampled block too. */
void hp_contents_prepare_cut(unsigned char *block, size_t cut, struct hp_pattern pattern);

/* Verifies the first `kept` bytes of a block that was written with `size` bytes, and adds the bytes
 * read to `*verified`. Returns the offset of the first wrong one, or HP_INTACT. */
size_t hp_contents_verify(const unsigned char *block, size_t size, size_t kept,
                          struct hp_pattern pattern, uint64_t *verified);

unsigned char hp_contents_byte(struct hp_pattern pattern, size_t offset);

void hp_contents_junk(unsigned char *start, size_t size);
void hp_contents_copy(unsigned char *to, const unsigned char *from, size_t size);

#endif
