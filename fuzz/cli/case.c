/* Saves and explains a finding. */
#include "cli/case.h"

#include "engine/explain.h"
#include "trace/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LOG_LINES = 10
};

struct hp_case hp_case_from(const struct hp_launch *failed)
{
    const struct hp_board *board = failed->client.board;
    struct hp_case found = {.finding = board->verdict.finding, .log = hp_launch_log(failed)};
    found.after_other_heaps = board->description.in_process && !board->settings.serves;
    hp_trace_splice(&found.trace, 0, 0, board->ops, board->length);
    return found;
}

void hp_case_clear(struct hp_case *found)
{
    hp_trace_clear(&found->trace);
    free(found->file);
    free(found->log);
}

/* A line break in a path must not end the comment that holds it. */
static char *one_line(const char *text)
{
    char *line = hp_format("%s", text);
    for (char *next = strpbrk(line, "\r\n"); next; next = strpbrk(next, "\r\n"))
        *next = '?';
    return line;
}

bool hp_case_save(struct hp_case *found, const struct hp_subject *subject, const char *folder)
{
    const char *property = hp_property_names[found->finding.property];
    char *word = one_line(subject->word);
    char *arguments = one_line(subject->arguments);
    struct hp_bytes text = {0};
    FILE *out = hp_need(open_memstream(&text.data, &text.size));
    fputs(found->confirmed ? "# " : "# Unconfirmed: ", out);
    hp_explain(out, &found->finding, &found->trace, word, "#   ");
    const long evidence_end =
        ftell(out); /* addresses differ from run to run; the name should not */
    fprintf(out, "# property: %s\n# target: %s\n# functions: %s\n", property, arguments,
            subject->functions);
    hp_text_print(out, &found->trace, "");
    fclose(out);
    const uint64_t hash = hp_hash(text.data + evidence_end, text.size - (size_t)evidence_end);
    free(found->file);
    found->file = hp_format("%s/%s-%08" PRIx64 ".trace", folder, property, hash >> 32);
    const bool writes = found->confirmed || access(found->file, F_OK) != 0;
    const int cause = writes ? hp_file_try_write(found->file, text) : 0;
    if (cause) {
        fputs(text.data, stderr);
        hp_die("cannot write the finding above to %s: %s", found->file, strerror(cause));
    }
    free(text.data);
    free(word);
    free(arguments);
    return writes;
}

static size_t line_length(const char *line)
{
    return strcspn(line, "\n");
}

/* ASan's headline starts with its marker, and UBSan's with a place in the source. */
static const char *headline(const char *log)
{
    const char *line = strstr(log, "runtime error: ");
    if (!line)
        return strstr(log, "ERROR: ");
    while (line > log && line[-1] != '\n')
        line--;
    return line;
}

/* A sanitizer's report from its headline to the end of the allocator's frames, or the last lines. */
static void print_log(FILE *out, const char *log)
{
    const char *line = headline(log);
    const bool report = line != NULL;
    if (!report) {
        line = log + strlen(log);
        for (int lines = 0; line > log && lines <= LOG_LINES / 2; line--)
            lines += line[-1] == '\n';
        line += line > log ? line_length(line) + 1 : 0;
    }
    for (int lines = 0; *line && lines < LOG_LINES; lines++) {
        const size_t length = line_length(line);
        if (report && (length == 0 || memmem(line, length, "/engine/", strlen("/engine/"))))
            break;
        fprintf(out, "%s  | %.*s\n", lines ? "" : "\n", (int)HP_MIN(length, 200), line);
        if (report && strncmp(line, "SUMMARY: ", strlen("SUMMARY: ")) == 0)
            break;
        line += length + (line[length] != '\0');
    }
}

void hp_case_print(FILE *out, const struct hp_case *found, const struct hp_subject *subject,
                   bool was_saved)
{
    char *command = hp_shell_quote(program_invocation_name); /* it may not be on PATH */
    char *file = hp_shell_quote(found->file);
    fputs("heapproof: ", out);
    hp_explain(out, &found->finding, &found->trace, subject->word, "  ");
    if (!found->confirmed)
        fputs("  unconfirmed: it did not fail again in a fresh process\n", out);
    if (!found->confirmed && found->after_other_heaps)
        fputs("  if `init` leaves state from an earlier heap, --keep-going can confirm it\n", out);
    print_log(out, found->log);
    fputc('\n', out);
    hp_explain_trace(out, &found->finding, &found->trace);
    fprintf(out, "\n%-11s %s\n", was_saved ? "saved:" : "trace:", found->file);
    fprintf(out, "%-11s %s %s %s %s\n", was_saved ? "replay:" : "shrink:", command,
            was_saved ? "replay" : "minimize", subject->arguments, file);
    fprintf(out, "as C:       %s show --c %s\n\n", command, file);
    fflush(out);
    free(command);
    free(file);
}
