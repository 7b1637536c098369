/* Reads a trace file of either form. */
#include "base/die.h"
#include "trace/binary.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    DIGEST_LENGTH = 40 /* libFuzzer names an input by its SHA-1 */
};

bool hp_trace_file_is_text(const char *path, struct hp_bytes contents)
{
    const char *ending = strrchr(basename(path), '.');
    if (ending && (strcasecmp(ending, ".trace") == 0 || strcasecmp(ending, ".txt") == 0))
        return true;
    const size_t length = strlen(path);
    if (length >= DIGEST_LENGTH &&
        strspn(path + length - DIGEST_LENGTH, "0123456789abcdef") == DIGEST_LENGTH)
        return false;
    return hp_text_recognise((const uint8_t *)contents.data, contents.size);
}

void hp_trace_adopt(struct hp_trace *trace, const char *path, struct hp_bytes contents)
{
    struct hp_mistake mistake;
    if (!hp_trace_file_is_text(path, contents)) {
        hp_binary_decode(trace, (const uint8_t *)contents.data, contents.size);
        hp_trace_tidy(trace);
        free(contents.data);
    } else if (!hp_text_parse(trace, contents, &mistake)) {
        if (mistake.line == 0)
            hp_die("%s: %s", path, mistake.cause);
        hp_die("%s:%" PRIu32 ": %s", path, mistake.line, mistake.cause);
    }
}

void hp_trace_load(struct hp_trace *trace, const char *path)
{
    hp_trace_adopt(trace, path, hp_file_read(path));
}
