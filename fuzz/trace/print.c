/* Writes operations in the text form. */
#include "trace/text.h"

#include <inttypes.h>
#include <string.h>

const char *hp_text_name(const struct hp_trace *trace, uint32_t name, char room[HP_NAME_SIZE])
{
    if (trace->names)
        return trace->names[name];
    snprintf(room, HP_NAME_SIZE, "b%" PRIu32, name);
    return room;
}

static void print_number(FILE *out, const char *before, uint64_t value)
{
    fprintf(out, value >> 24 ? "%s0x%" PRIx64 : "%s%" PRIu64, before, value);
}

static void print_field(FILE *out, const struct hp_trace *trace, const struct hp_op *op,
                        const char *field)
{
    char room[HP_NAME_SIZE];
    switch (*field) {
    case 'S':
    case 'N':
        print_number(out, " ", op->size);
        if (op->spread)
            print_number(out, "..", op->size + op->spread);
        break;
    case 'A':
        print_number(out, " ", op->arg);
        break;
    case 'F':
        fprintf(out, " %s", hp_text_name(trace, op->from, room));
        break;
    case 'K':
        fprintf(out, " %s", hp_misuse_names[op->size]);
        break;
    case '[':
        if (op->arg) {
            fprintf(out, " %.*s", (int)strcspn(field + 1, "]"), field + 1);
            print_number(out, " ", op->arg);
        }
        break;
    default:
        fprintf(out, " %.*s", (int)strcspn(field, " "), field);
    }
}

void hp_text_print_op(FILE *out, const struct hp_trace *trace, size_t index)
{
    const struct hp_op *op = &trace->ops[index];
    const char *syntax = hp_op_kinds[op->code].syntax;
    const bool makes = hp_op_role(op) == HP_ROLE_MAKES;
    char room[HP_NAME_SIZE];
    if (hp_op_has_size(op))
        fprintf(out, "%s %s ", hp_text_name(trace, op->name, room), makes && op->held ? "+=" : "=");
    fprintf(out, "%.*s", (int)strcspn(syntax, " "), syntax);
    for (const char *gap = strchr(syntax, ' '); gap; gap = strchr(gap + 1, ' '))
        print_field(out, trace, op, gap + 1);
    if (makes ? op->count > 1 : op->pick != HP_PICK_ALL)
        fprintf(out, " %s %" PRIu32, makes ? "times" : hp_pick_names[op->pick], op->count);
    if (op->seed && (op->spread || op->pick == HP_PICK_RANDOM))
        fprintf(out, " seed %d", op->seed);
}

void hp_text_print(FILE *out, const struct hp_trace *trace, const char *indent)
{
    bool inside = false;
    for (size_t i = 0; i < trace->length; i++) {
        inside &= !hp_op_closes_repeat(&trace->ops[i]);
        fprintf(out, "%s%s", indent, inside ? "    " : "");
        hp_text_print_op(out, trace, i);
        fputc('\n', out);
        inside |= trace->ops[i].code == HP_OP_REPEAT;
    }
}
