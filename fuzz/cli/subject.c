/* Reads from the command line what is tested, and how. */
#include "cli/subject.h"

#include "cli/layout.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const hp_built_in_targets[] = {HP_BUILT_IN_TARGETS, NULL};

enum {
    LIB = 0x1000,
    PREFIX,
    RENAME,
    THREADS,
    READS,
    STRICT,
    IGNORE,
    TIMEOUT,
    MEMORY,
    FLOOR,
    JSON,
};

enum {
    MAX_MIB = 1 << 24
};

static const struct argp_option options[] = {
    {NULL, 0, NULL, 0, "TARGET is a built-in name, your own fuzz binary's path, or --lib:", 10},
    {"lib", LIB, "LIBRARY", 0, "a prebuilt malloc-compatible library, by path or soname", 0},
    {"prefix", PREFIX, "TEXT", 0, "its functions are TEXTmalloc, TEXTfree and so on", 0},
    {"rename", RENAME, "NAME=SYMBOL", 0, "one function's symbol; empty to leave it out", 0},
    {"threads", THREADS, NULL, 0, "it is thread-safe: call it from several threads", 0},
    {"reads-live-blocks", READS, NULL, 0, "it may: do not poison them under ASan", 0},
    {NULL, 0, NULL, 0, "What counts as a finding:", 11},
    {"strict", STRICT, NULL, 0, "also check errno, and other points that real allocators neglect",
     0},
    {"ignore", IGNORE, "PROPERTY", 0, "pass over this property; may be repeated", 0},
    {"timeout", TIMEOUT, "SECONDS", 0, "a call that takes longer hangs (1)", 0},
    {"memory", MEMORY, "MIB", 0, "resident memory allowed beyond the live blocks (2048)", 0},
    {"growth-floor", FLOOR, "MIB", 0, "steady growth below this may be a cache (384)", 0},
    {NULL, 0, NULL, 0, "Output:", 12},
    {"json", JSON, NULL, 0, "print one JSON object on standard output", 0},
    {0},
};

uint64_t hp_option_count(const struct argp_state *state, const char *option, const char *text,
                         uint64_t least, uint64_t most)
{
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
        argp_error(state, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                   option, least, most, text);
    return value;
}

double hp_option_seconds(const struct argp_state *state, const char *option, const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (*end || !(value > 0 && value <= 1e9))
        argp_error(state, "%s takes a number of seconds above 0, not '%s'", option, text);
    return value;
}

char *hp_shell_quote(const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%";
    if (*word && word[strspn(word, plain)] == '\0')
        return hp_format("%s", word);
    char *quoted = hp_need(calloc(4 * strlen(word) + 3, 1));
    char *end = stpcpy(quoted, "'");
    for (; *word; word++)
        end = stpcpy(end, *word == '\'' ? "'\\''" : (char[]){*word, '\0'});
    *end = '\'';
    return quoted;
}

static void append(char **text, const char *separator, const char *more)
{
    char *longer = *text ? hp_format("%s%s%s", *text, separator, more) : hp_format("%s", more);
    free(*text);
    *text = longer;
}

static void remember(struct hp_subject *subject, int key, const char *argument)
{
    const struct argp_option *option = options;
    while (option->key != key)
        option++;
    char *name = hp_format("--%s", option->name);
    char *quoted = argument ? hp_shell_quote(argument) : NULL;
    append(&subject->arguments, " ", name);
    if (quoted)
        append(&subject->arguments, " ", quoted);
    free(name);
    free(quoted);
}

static void ignore(struct argp_state *state, struct hp_subject *subject, const char *names)
{
    char *copy = hp_format("%s", names);
    for (char *rest = copy; rest;) {
        const char *name = strsep(&rest, ",");
        const enum hp_property property = hp_property_named(name);
        if (property == HP_PROPERTIES)
            argp_error(state, "unknown property '%s'; `heapproof list` names them", name);
        subject->ignored |= (uint32_t)HP_BIT(property);
    }
    subject->settings.carries_on = true;
    free(copy);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct hp_subject *subject = state->input;
    struct hp_settings *settings = &subject->settings;
    if (key < LIB || key > JSON)
        return ARGP_ERR_UNKNOWN;
    if (key == LIB && (subject->word || !*argument))
        argp_error(state, "--lib takes one library");
    if (key == RENAME && !strchr(argument, '='))
        argp_error(state, "--rename takes NAME=SYMBOL, not '%s'", argument);
    if (key == LIB)
        subject->word = argument;
    else if (key == PREFIX)
        subject->prefix = argument;
    else if (key == RENAME)
        append(&subject->renames, ",", argument);
    else if (key == IGNORE)
        ignore(state, subject, argument);
    else if (key == TIMEOUT)
        settings->timeout_ms = (uint32_t)hp_min(
            (uint64_t)(1000 * hp_option_seconds(state, "--timeout", argument)), UINT32_MAX);
    else if (key == MEMORY)
        settings->memory_limit = hp_option_count(state, "--memory", argument, 64, MAX_MIB) << 20;
    else if (key == FLOOR)
        settings->growth_floor = hp_option_count(state, "--growth-floor", argument, 1, MAX_MIB)
                                 << 20;
    subject->threads |= key == THREADS;
    subject->reads_live_blocks |= key == READS;
    settings->strict |= key == STRICT;
    subject->json |= key == JSON;
    if (key != JSON)
        remember(subject, key, argument);
    return 0;
}

static char *find_program(const char *name)
{
    char *program = hp_layout_program(name);
    if (!program)
        hp_die("the target program '%s' is missing from this build or installation", name);
    return program;
}

static void resolve_target(struct hp_subject *subject, const char *word)
{
    subject->word = word;
    for (const char *const *name = hp_built_in_targets; *name; name++)
        subject->built_in |= strcmp(*name, word) == 0;
    subject->program = subject->built_in ? find_program(word) : realpath(word, NULL);
    if (!subject->program && strchr(word, '/'))
        hp_die("cannot run %s: %s", word, strerror(errno));
    if (!subject->program)
        hp_die("unknown target '%s'; `heapproof list` names the built-in ones, and --lib takes a "
               "library",
               word);
    struct stat about;
    if (stat(subject->program, &about) == 0 && S_ISDIR(about.st_mode))
        hp_die("%s is a folder, where a TARGET is expected", word);
    char *quoted = hp_shell_quote(word);
    if (subject->arguments)
        append(&quoted, " ", subject->arguments);
    free(subject->arguments);
    subject->arguments = quoted;
}

struct hp_subject hp_subject_named(const char *target)
{
    struct hp_subject subject = {.settings = HP_DEFAULT_SETTINGS};
    resolve_target(&subject, target);
    return subject;
}

struct parse {
    struct hp_subject subject;
    void *own;
    size_t least;
    size_t most;
};

static void finish(struct argp_state *state, struct parse *parse)
{
    struct hp_subject *subject = &parse->subject;
    if (subject->word) {
        /* dlopen would not look in the current folder, where a user does. */
        const bool here = !strchr(subject->word, '/') && access(subject->word, F_OK) == 0;
        subject->library = hp_format("%s%s", here ? "./" : "", subject->word);
        subject->program = find_program("lib");
    } else if (subject->operand_count == 0) {
        argp_error(state, "name a TARGET, or a library with --lib");
    } else if (subject->prefix || subject->renames || subject->threads ||
               subject->reads_live_blocks) {
        argp_error(state, "--prefix, --rename, --threads and --reads-live-blocks go with --lib; an "
                          "adapter declares these things itself");
    } else {
        subject->operand_count--;
        resolve_target(subject, *subject->operands++);
    }
    if (subject->operand_count < parse->least)
        argp_error(state, "too few arguments: a file or folder is missing");
    if (subject->operand_count > parse->most)
        argp_error(state, "unexpected argument '%s'", subject->operands[parse->most]);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the type */
static error_t parse_operands(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    struct parse *parse = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = parse->own;
        state->child_inputs[1] = &parse->subject;
    } else if (key == ARGP_KEY_ARGS) {
        parse->subject.operands = state->argv + state->next;
        parse->subject.operand_count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_SUCCESS) {
        finish(state, parse);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

struct hp_subject hp_subject_parse(const struct argp *command, void *own, size_t least, size_t most,
                                   int argc, char **argv)
{
    const struct argp shared = {.options = options, .parser = parse_option};
    const struct argp_child children[] = {{.argp = command}, {.argp = &shared}, {0}};
    struct parse parse = {{.settings = HP_DEFAULT_SETTINGS}, own, least, most};
    argp_parse(&(struct argp){.parser = parse_operands, .children = children}, argc, argv, 0, NULL,
               &parse);
    return parse.subject;
}
