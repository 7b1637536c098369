/* The program for a library: the trace as a table, and those of parts/ that it needs. The parts
 * repeat the model's rules in small, since a bug report must stand without the harness. */
#include "repro/plan.h"
#include "repro/template.h"
#include "repro/text.h"
#include "trace/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROW_WIDTH = 64,
    ENUM_WIDTH = 80,
    FILL_MIB = 65,
    SOAK_FILL_MIB = 1,
};

static const char *const head[] = {
#include "head_lines.h"
    NULL,
};

static const char *const brief[] = {
#include "brief_lines.h"
    NULL,
};

static const char *const table[] = {
#include "table_lines.h"
    NULL,
};

static const char *const syscalls[] = {
#include "syscalls_lines.h"
    NULL,
};

static const char *const pick_names[HP_PICKS] = {"ALL", "OLDEST", "NEWEST", "RANDOM", "EVERY"};

/* The program has a function if it has one of these features. */
static const struct function {
    const char *name, *result, *parameters, *features[2];
} functions[] = {
    {"malloc", "void *", "size_t", {"MALLOC", "TABLE"}},
    {"free", "void ", "void *", {NULL}},
    {"calloc", "void *", "size_t, size_t", {"CALLOC"}},
    {"realloc", "void *", "void *, size_t", {"REALLOC", "REALLOC_NULL"}},
    {"reallocarray", "void *", "void *, size_t, size_t", {"REALLOCARRAY"}},
    {"aligned_alloc", "void *", "size_t, size_t", {"ALIGNED_ALLOC"}},
    {"posix_memalign", "int ", "void **, size_t, size_t", {"POSIX_MEMALIGN"}},
    {"memalign", "void *", "size_t, size_t", {"MEMALIGN"}},
    {"malloc_usable_size", "size_t ", "void *", {"USABLE"}},
    {"free_sized", "void ", "void *, size_t", {"FREE_SIZED"}},
    {"free_aligned_sized", "void ", "void *, size_t, size_t", {"FREE_SIZED"}},
};

static void print_enum(FILE *out, const char *tag, const char *const *names, size_t count)
{
    int column = fprintf(out, "enum %s {", tag);
    for (size_t i = 0; i < count; i++) {
        if (column > ENUM_WIDTH)
            column = fprintf(out, "\n           ");
        column += fprintf(out, " %s%s", names[i], i + 1 < count ? "," : " };\n");
    }
}

static void print_enums(FILE *out, const struct hp_plan *plan)
{
    const struct hp_settings *settings = &plan->origin->settings;
    const bool soak = hp_plan_has(plan, "SOAK");
    const struct {
        const char *name;
        const char *feature;
        uint64_t value;
    } constants[] = {
        {"NAMES", "BULK", plan->names},
        {"CELLS", "BULK", HP_MIN(4 * plan->names * plan->blocks, HP_MAX_OPS + 4 * HP_MAX_LIVE)},
        {"THREADS", "THREADS", HP_THREADS},
        {"FILL_MIB", "SAMPLED", soak ? SOAK_FILL_MIB : FILL_MIB},
        {"SOAK_FROM", "SOAK", plan->soak + 1},
        {"FLOOR_MIB", "SOAK", settings->growth_floor >> 20},
        {"TIMEOUT_MS", "WATCH", HP_MIN(settings->timeout_ms, INT32_MAX)},
        {"MEMORY_MIB", "WATCH", settings->memory_limit >> 20},
    };
    print_enum(out, "call", hp_verb_names, HP_VERBS);
    if (plan->bulk)
        print_enum(out, "pick", pick_names, HP_PICKS);
    fprintf(out, "enum { STEPS = %zu, BLOCKS = %zu", plan->origin->trace->length + 1, plan->blocks);
    for (size_t i = 0; i < HP_COUNT(constants); i++)
        if (hp_plan_has(plan, constants[i].feature))
            fprintf(out, ", %s = %" PRIu64, constants[i].name, constants[i].value);
    fputs(" };\n", out);
}

static int print_field(FILE *out, const char *name, uint64_t value)
{
    return fprintf(out, value >> 24 ? ", .%s = 0x%" PRIx64 : ", .%s = %" PRIu64, name, value);
}

static int print_unless_zero(FILE *out, const char *name, uint64_t value)
{
    return value ? print_field(out, name, value) : 0;
}

static int print_request(FILE *out, const struct hp_op *op, struct hp_move move)
{
    const bool scaled = hp_op_kinds[op->code].arg == HP_ARG_FACTOR;
    const bool takes_factor = move.verb == HP_VERB_CALLOC || move.verb == HP_VERB_REALLOCARRAY;
    /* To the other calls, a factor of 0 means that there is none. */
    const bool empty = scaled && !takes_factor && op->arg == 0;
    int width = scaled ? print_field(out, "factor", op->arg) : 0;
    width += print_unless_zero(out, "alignment", move.alignment);
    width += print_field(out, "size", empty ? 0 : op->size);
    return width + print_unless_zero(out, "spread", empty ? 0 : op->spread);
}

static int print_choice(FILE *out, const struct hp_plan *plan, const struct hp_op *op)
{
    const enum hp_role role = hp_op_role(op);
    int width = plan->draws || plan->bulk ? print_unless_zero(out, "seed", op->seed) : 0;
    if (!plan->bulk)
        return width;
    if (role == HP_ROLE_MAKES)
        return width + print_field(out, "count", op->count);
    width += print_field(out, "from", op->from);
    if (op->pick == HP_PICK_ALL)
        return width;
    width += fprintf(out, ", .pick = %s", pick_names[op->pick]);
    return width + print_field(out, "count", op->count);
}

static void print_step(FILE *out, const struct hp_plan *plan, size_t index)
{
    const struct hp_trace *trace = plan->origin->trace;
    const struct hp_op *op = &trace->ops[index];
    const struct hp_move move = hp_plan_move(plan, index);
    int width = fprintf(out, "    {.call = %s", hp_verb_names[move.verb]);
    if (move.verb <= HP_VERB_FREE_SIZED && !plan->bulk)
        width += print_field(out, "block", plan->places[index].block);
    else if (hp_op_has_size(op))
        width += print_field(out, "name", op->name);
    if (hp_op_has_size(op))
        width += print_request(out, op, move);
    if (move.verb <= HP_VERB_FREE_SIZED)
        width += print_choice(out, plan, op);
    if (move.verb == HP_VERB_REFUSE || move.verb == HP_VERB_REPEAT)
        width += print_field(out, "count", op->size);
    if (move.verb == HP_VERB_REFUSE)
        width += print_unless_zero(out, "after", op->arg);
    if (move.verb == HP_VERB_REPEAT)
        width +=
            print_field(out, "body", hp_repeat_end(trace->ops, trace->length, index) - index - 1);
    if (move.verb == HP_VERB_THREAD || move.verb == HP_VERB_EXIT)
        width += print_field(out, "thread", op->size);
    fprintf(out, "},%*s/* ", HP_MAX(ROW_WIDTH - width, 1), "");
    hp_text_print_op(out, trace, index);
    fputs(" */\n", out);
}

static void print_steps(FILE *out, const struct hp_plan *plan)
{
    for (size_t i = 0; i < plan->origin->trace->length; i++)
        print_step(out, plan, i);
    fputs("    {.call = FREE_ALL},\n", out);
}

static bool is_used(const struct hp_plan *plan, const struct function *function)
{
    const char *const *features = function->features;
    return !features[0] || hp_plan_has(plan, features[0]) ||
           (features[1] && hp_plan_has(plan, features[1]));
}

/* Few C libraries have the sized frees, and a plain free stands in for them. */
static bool is_optional(const struct function *function)
{
    return strstr(function->name, "_sized") != NULL;
}

/* With `lookups` the lines in main, and else the declarations. */
static void print_functions(FILE *out, const struct hp_plan *plan, bool lookups)
{
    for (const struct function *next = functions; next < functions + HP_COUNT(functions); next++) {
        if (!is_used(plan, next))
            continue;
        char *symbol = hp_plan_symbol(plan, next->name);
        const bool linked = symbol && strcmp(symbol, next->name) == 0 && !is_optional(next);
        if (!lookups) {
            fprintf(out, "static %s(*volatile do_%s)(%s)%s%s;\n", next->result, next->name,
                    next->parameters, linked ? " = " : "", linked ? symbol : "");
        } else if (symbol && !linked) {
            fprintf(out, "    *(void *volatile *)&do_%s = look_up(", next->name);
            hp_repro_print_string(out, symbol);
            fprintf(out, ", %d);\n", !is_optional(next));
        }
        free(symbol);
    }
}

static void insert(const void *context, FILE *out, const char *name)
{
    if (strcmp(name, "enums") == 0)
        print_enums(out, context);
    else if (strcmp(name, "steps") == 0)
        print_steps(out, context);
    else if (strcmp(name, "calls") == 0)
        hp_brief_print(out, context);
    else if (strcmp(name, "blocks") == 0)
        fprintf(out, "} b[%zu];\n", ((const struct hp_plan *)context)->blocks);
    else if (strcmp(name, "syscalls") != 0)
        print_functions(out, context, strcmp(name, "lookups") == 0);
    else
        for (const char *const *line = syscalls; *line; line++)
            if (!strstr(*line, "#include \""))
                fprintf(out, "%s\n", *line);
}

static bool has(const void *context, const char *feature)
{
    return hp_plan_has(context, feature);
}

void hp_repro_write_standalone(FILE *out, const struct hp_origin *origin)
{
    const struct hp_plan plan = hp_plan_make(origin);
    const char *library = origin->library;
    if (!hp_plan_defines(&plan, "malloc") || !hp_plan_defines(&plan, "free"))
        hp_die("the target lacks malloc or free, by its list of functions or a --rename");
    hp_repro_print_title(out, origin);
    fputs(" *   cc repro.c -o repro && LD_PRELOAD=", out);
    hp_repro_print_comment(out, library ? library : "LIBRARY");
    fputs(" ./repro\n *\n", out);
    if (library && strpbrk(library, " :"))
        fputs(" * LD_PRELOAD splits at spaces and colons, so first copy the library elsewhere.\n",
              out);
    fputs(" * It exits 0 if all is well, and else names the property that broke. */\n", out);
    hp_template_print(out, &(struct hp_template){head, has, insert, &plan});
    hp_template_print(out, &(struct hp_template){plan.brief ? brief : table, has, insert, &plan});
    free(plan.places);
}
