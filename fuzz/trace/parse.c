/* Reads the lines of a text trace into operations. */
#include "base/bits.h"
#include "base/die.h"
#include "trace/names.h"
#include "trace/text.h"

#include <heapproof/misuse.h>

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 16
};

struct parser {
    struct hp_names names;
    struct hp_mistake *mistake;
    char *target; /* the name before `=` or `+=` */
    bool adds;
    char *words[MAX_WORDS + 1]; /* those after it, up to a NULL */
    char **next;
};

static bool reject(struct parser *parser, const char *format, ...) HP_PRINTF(2, 3);

static bool reject(struct parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->mistake->cause, sizeof parser->mistake->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v';
}

static bool split(struct parser *parser, char *text)
{
    size_t count = 0;
    for (;;) {
        while (is_blank(*text))
            *text++ = '\0';
        if (!*text)
            break;
        if (count == MAX_WORDS)
            return reject(parser, "too many words for one operation");
        parser->words[count++] = text;
        while (*text && !is_blank(*text))
            text++;
    }
    parser->words[count] = NULL;
    parser->next = parser->words;
    return true;
}

static bool split_line(struct parser *parser, char *line)
{
    *strchrnul(line, '#') = '\0';
    char *sign = strchr(line, '=');
    parser->target = NULL;
    parser->adds = sign && sign > line && sign[-1] == '+';
    if (!sign)
        return split(parser, line);
    sign[parser->adds ? -1 : 0] = '\0';
    if (!split(parser, line) || !parser->words[0] || parser->words[1])
        return reject(parser, "expected one name before '='");
    parser->target = parser->words[0];
    return split(parser, sign + 1) &&
           (parser->words[0] || reject(parser, "expected an operation after '='"));
}

/* Whether `word` is the first word of `syntax`, in any case. */
static bool starts(const char *syntax, const char *word)
{
    if (!word)
        return false;
    for (; *word; word++, syntax++)
        if ((*word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word) != *syntax)
            return false;
    return *syntax == '\0' || *syntax == ' ' || *syntax == ']';
}

static bool accept(struct parser *parser, const char *keyword)
{
    const bool found = starts(keyword, *parser->next);
    parser->next += found;
    return found;
}

static bool convert(struct parser *parser, const char *word, uint64_t *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtoull(word, &end, word[0] == '0' && tolower(word[1]) == 'x' ? 16 : 10);
    if (!isdigit((unsigned char)word[0]) || *end)
        return reject(parser, "expected a whole number such as 24 or 0x18, not '%.40s'", word);
    return errno == 0 || reject(parser, "%.40s does not fit in 64 bits", word);
}

static bool missing(struct parser *parser, const char *what)
{
    return reject(parser, "expected %s after '%.40s'", what, parser->next[-1]);
}

static bool number(struct parser *parser, uint64_t *value)
{
    return *parser->next ? convert(parser, *parser->next++, value) : missing(parser, "a number");
}

static bool within(struct parser *parser, uint64_t value, uint64_t least, uint64_t most)
{
    return (least <= value && value <= most) ||
           reject(parser, "%" PRIu64 " is outside the limits of %" PRIu64 " to %" PRIu64, value,
                  least, most);
}

static bool size_range(struct parser *parser, struct hp_op *op)
{
    char *dots = *parser->next ? strstr(*parser->next, "..") : NULL;
    if (dots)
        *dots = '\0';
    uint64_t last = 0;
    if (!number(parser, &op->size) || (dots && !convert(parser, dots + 2, &last)))
        return false;
    if (dots && (last < op->size || last - op->size > UINT32_MAX))
        return reject(parser, "a range of sizes must rise, by less than 4 GiB");
    op->spread = dots ? (uint32_t)(last - op->size) : 0;
    return true;
}

static bool name(struct parser *parser, char *word, uint32_t *number)
{
    const char *end = word;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (*end || isdigit((unsigned char)*word) || starts("null", word) || starts("all", word))
        return reject(parser, "'%.40s' cannot be a name: use letters, digits and _", word);
    if (end - word >= HP_NAME_SIZE)
        return reject(parser, "a name has at most %d characters", HP_NAME_SIZE - 1);
    *number = hp_names_number(&parser->names, word);
    return true;
}

static bool field(struct parser *parser, const char *syntax, struct hp_op *op)
{
    switch (*syntax) {
    case 'S':
        return size_range(parser, op);
    case 'N':
        return number(parser, &op->size);
    case 'A':
        return number(parser, &op->arg);
    case 'F':
        return *parser->next ? name(parser, *parser->next++, &op->from) : missing(parser, "a name");
    case 'K':
        for (op->size = 0; op->size < HP_MISUSE_KINDS; op->size++)
            if (accept(parser, hp_misuse_names[op->size]))
                return true;
        return missing(parser, "a kind of misuse, such as double_free,");
    case '[':
        if (!accept(parser, syntax + 1))
            return true;
        return number(parser, &op->arg) &&
               (op->code != HP_OP_ALLOC || hp_is_power_of_two(op->arg) ||
                reject(parser, "the alignment %" PRIu64 " is not a power of two", op->arg));
    default:
        return accept(parser, syntax);
    }
}

static bool accept_count_word(struct parser *parser, struct hp_op *op)
{
    if (hp_op_role(op) == HP_ROLE_MAKES)
        return accept(parser, "times");
    for (unsigned pick = HP_PICK_ALL + 1; pick < HP_PICKS; pick++) {
        if (accept(parser, hp_pick_names[pick])) {
            op->pick = (uint8_t)pick;
            return true;
        }
    }
    return false;
}

static bool bulk_words(struct parser *parser, struct hp_op *op)
{
    uint64_t count = 1;
    uint64_t seed = 0;
    if (accept_count_word(parser, op) &&
        !(number(parser, &count) && within(parser, count, 1, HP_MAX_LIVE)))
        return false;
    if (accept(parser, "seed") && !(number(parser, &seed) && within(parser, seed, 0, UINT8_MAX)))
        return false;
    op->count = (uint32_t)count;
    op->seed = (uint8_t)seed;
    return true;
}

static uint8_t find_code(const struct parser *parser)
{
    for (uint8_t code = HP_OP_CODES - 1; code > HP_OP_NONE; code--) {
        const char *syntax = hp_op_kinds[code].syntax;
        if (!starts(syntax, parser->words[0]))
            continue;
        const char *second = strchr(syntax, ' ');
        if (!second || !islower((unsigned char)second[1]) || starts(second + 1, parser->words[1]))
            return code;
    }
    return HP_OP_NONE;
}

/* Leaves `held` saying whether the line had `+=`, for `hp_text_check`. */
static bool bind(struct parser *parser, struct hp_op *op)
{
    const char *keyword = parser->words[0];
    op->name = op->from;
    op->held = parser->adds;
    if (!hp_op_has_size(op))
        return !parser->target || reject(parser, "'%s' gives no block to name", keyword);
    if (!parser->target)
        return reject(parser, "the block needs a name, as in 'a = %s ...'", keyword);
    if (!name(parser, parser->target, &op->name))
        return false;
    if (hp_op_role(op) == HP_ROLE_MAKES)
        op->from = op->name;
    return op->name == op->from || op->pick == HP_PICK_ALL ||
           reject(parser, "a resize of only some blocks cannot rename them");
}

static bool operation(struct parser *parser, struct hp_op *op)
{
    op->code = find_code(parser);
    if (op->code == HP_OP_NONE)
        return reject(parser, "unknown operation '%.40s'", parser->words[0]);
    parser->next++;
    for (const char *gap = strchr(hp_op_kinds[op->code].syntax, ' '); gap;
         gap = strchr(gap + 1, ' '))
        if (!field(parser, gap + 1, op))
            return false;
    if (hp_op_role(op) != HP_ROLE_NONE && *parser->next && !bulk_words(parser, op))
        return false;
    if (*parser->next)
        return reject(parser, "unexpected '%.40s'", *parser->next);
    if (op->code == HP_OP_THREAD || op->code == HP_OP_EXIT)
        return within(parser, op->size, 0, HP_THREADS - 1) && bind(parser, op);
    return (op->code != HP_OP_REPEAT || within(parser, op->size, 1, HP_MAX_CALLS)) &&
           bind(parser, op);
}

static bool lines(struct parser *parser, struct hp_trace *trace, char *text)
{
    for (uint32_t line = 1; *text; line++) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        parser->mistake->line = line;
        if (!split_line(parser, text))
            return false;
        text = next;
        if (!parser->words[0])
            continue;
        struct hp_op op = {.count = 1, .line = line};
        if (trace->length == HP_MAX_OPS)
            return reject(parser, "more than the limit of %d operations", HP_MAX_OPS);
        if (!operation(parser, &op))
            return false;
        hp_trace_push(trace, op);
    }
    return true;
}

static size_t mark_length(const void *bytes, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

bool hp_text_recognise(const uint8_t *bytes, size_t size)
{
    bool comment = false;
    for (size_t i = mark_length(bytes, size); i < size; i++) {
        const uint8_t byte = bytes[i];
        comment = byte == '#' || (comment && byte != '\n');
        if (byte < ' ' ? !isspace(byte) : byte > '~' && !comment)
            return false;
    }
    return true;
}

bool hp_text_parse(struct hp_trace *trace, struct hp_bytes text, struct hp_mistake *mistake)
{
    struct parser parser = {.mistake = mistake};
    mistake->line = 0;
    trace->text = text.data;
    if (memchr(text.data, '\0', text.size))
        return reject(&parser, "it has NUL bytes: save a text trace as UTF-8, not UTF-16");
    const bool read = lines(&parser, trace, text.data + mark_length(text.data, text.size));
    free(parser.names.table);
    trace->names = parser.names.by_number;
    return read && hp_text_check(trace, mistake);
}
