/* Works out which calls a standalone program makes for a trace, and which parts it needs. */
#include "repro/plan.h"

#include "base/die.h"
#include "engine/calls.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW_BLOCKS = 64,       /* a new block is compared with each of so many */
    WHOLE_FILL = 64 << 20, /* bytes in all */
};

#define UNMAPPABLE 0x1p47

const char *const hp_verb_names[HP_VERBS] = {
    "MALLOC",  "CALLOC",       "ALIGNED_ALLOC", "POSIX_MEMALIGN", "MEMALIGN",
    "SKIPPED", "REALLOC_NULL", "REALLOC",       "REALLOCARRAY",   "FREE_AND_MALLOC",
    "FREE",    "FREE_SIZED",   "FREE_ALL",      "FREE_NULL",      "REFUSE",
    "REPEAT",  "THREAD",       "EXIT",          "RESTART",        "NOTHING",
};

/* Finds "word", or "word=...", in a list. Returns what follows the word. */
static const char *find(const char *list, const char *word, const char *separator)
{
    for (const char *next = list; next && *next; next += strspn(next, separator)) {
        if (strncmp(next, word, strlen(word)) == 0 && strchr("= ", next[strlen(word)]))
            return next + strlen(word);
        next += strcspn(next, separator);
    }
    return NULL;
}

char *hp_plan_symbol(const struct hp_plan *plan, const char *function)
{
    const struct hp_origin *origin = plan->origin;
    const char *renamed = find(origin->renames, function, ",");
    if (origin->functions && !find(origin->functions, function, " "))
        return NULL;
    if (!renamed || *renamed != '=')
        return hp_format("%s%s", origin->prefix ? origin->prefix : "", function);
    const size_t length = strcspn(renamed + 1, ",");
    return length ? hp_need(strndup(renamed + 1, length)) : NULL;
}

bool hp_plan_defines(const struct hp_plan *plan, const char *function)
{
    char *symbol = hp_plan_symbol(plan, function);
    const bool defined = symbol != NULL;
    free(symbol);
    return defined;
}

static uint32_t offered_by(const struct hp_plan *plan)
{
    static const struct {
        const char *function;
        enum hp_code code;
    } optional[] = {
        {"calloc", HP_OP_CALLOC},
        {"realloc", HP_OP_REALLOC},
        {"realloc", HP_OP_REALLOC_NULL},
        {"reallocarray", HP_OP_REALLOCARRAY},
        {"aligned_alloc", HP_OP_ALIGNED_ALLOC},
        {"posix_memalign", HP_OP_POSIX_MEMALIGN},
        {"memalign", HP_OP_MEMALIGN},
        {"free_sized", HP_OP_FREE_SIZED},
        {"free_aligned_sized", HP_OP_FREE_SIZED},
    };
    uint64_t offered = HP_BIT(HP_OP_ALLOC);
    for (size_t i = 0; i < HP_COUNT(optional); i++)
        offered |= hp_bit_if(hp_plan_defines(plan, optional[i].function), optional[i].code);
    return (uint32_t)offered;
}

static enum hp_verb verb_of(enum hp_code code)
{
    static const uint8_t verbs[HP_OP_CODES] = {
        [HP_OP_CALLOC] = HP_VERB_CALLOC,
        [HP_OP_REALLOC] = HP_VERB_REALLOC,
        [HP_OP_FREE] = HP_VERB_FREE,
        [HP_OP_REFUSE] = HP_VERB_REFUSE,
        [HP_OP_ALIGNED_ALLOC] = HP_VERB_ALIGNED_ALLOC,
        [HP_OP_POSIX_MEMALIGN] = HP_VERB_POSIX_MEMALIGN,
        [HP_OP_MEMALIGN] = HP_VERB_MEMALIGN,
        [HP_OP_REALLOCARRAY] = HP_VERB_REALLOCARRAY,
        [HP_OP_REALLOC_NULL] = HP_VERB_REALLOC_NULL,
        [HP_OP_FREE_SIZED] = HP_VERB_FREE_SIZED,
        [HP_OP_FREE_NULL] = HP_VERB_FREE_NULL,
        [HP_OP_FREE_ALL] = HP_VERB_FREE_ALL,
        [HP_OP_REPEAT] = HP_VERB_REPEAT,
        [HP_OP_THREAD] = HP_VERB_THREAD,
        [HP_OP_EXIT] = HP_VERB_EXIT,
        [HP_OP_RESTART] = HP_VERB_RESTART,
        [HP_OP_MISUSE] = HP_VERB_FREE,
    };
    return verbs[code] || code == HP_OP_ALLOC ? verbs[code] : HP_VERB_NOTHING;
}

struct hp_move hp_plan_move(const struct hp_plan *plan, size_t index)
{
    static const struct hp_malloc_family family;
    const struct hp_op *op = &plan->origin->trace->ops[index];
    const enum hp_verb verb = verb_of(op->code);
    if (index == plan->soak)
        return (struct hp_move){HP_VERB_FREE_ALL, 0};
    if ((verb == HP_VERB_THREAD || verb == HP_VERB_EXIT) && !plan->origin->threads)
        return (struct hp_move){HP_VERB_NOTHING, 0};
    if (verb == HP_VERB_FREE_SIZED && !(plan->offered & HP_BIT(HP_OP_FREE_SIZED)))
        return (struct hp_move){HP_VERB_FREE, 0};
    if (!hp_op_has_size(op))
        return (struct hp_move){verb, 0};
    const struct hp_request request =
        hp_calls_plan(&(struct hp_target){.standard = &family}, plan->offered,
                      &(struct hp_step){.code = op->code, .size = op->size, .arg = op->arg});
    const bool undefined =
        !hp_calls_valid_alignment(&request) &&
        (request.entry == HP_OP_MEMALIGN ||
         (request.entry == HP_OP_ALIGNED_ALLOC && request.alignment >= HP_GIANT));
    if (undefined && !plan->origin->settings.strict)
        return (struct hp_move){HP_VERB_SKIPPED, request.alignment};
    const bool replaces = hp_op_role(op) == HP_ROLE_RESIZES && request.entry == HP_OP_ALLOC;
    return (struct hp_move){replaces ? HP_VERB_FREE_AND_MALLOC : verb_of(request.entry),
                            request.alignment};
}

static void measure(void *context, const struct hp_step *steps, size_t count)
{
    struct hp_plan *plan = context;
    for (const struct hp_step *step = steps; step < steps + count; step++) {
        const struct hp_op_kind *kind = &hp_op_kinds[step->code];
        struct hp_place *place = &plan->places[step->op];
        if (kind->role != HP_ROLE_NONE && step->op < plan->origin->trace->length &&
            hp_op_role(&plan->origin->trace->ops[step->op]) != HP_ROLE_NONE) {
            plan->bulk |= place->steps++ && place->block != step->block;
            place->block = step->block;
        }
        if (kind->role != HP_ROLE_MAKES && kind->role != HP_ROLE_RESIZES)
            continue;
        const double arg = (double)step->arg;
        const double size = (double)step->size * (kind->arg == HP_ARG_FACTOR ? arg : 1);
        const double reach = size + (kind->arg == HP_ARG_ALIGNMENT ? arg : 0);
        plan->blocks = HP_MAX(plan->blocks, (size_t)step->block + 1);
        plan->giants |= reach >= (double)HP_GIANT && reach < UNMAPPABLE;
        plan->bytes += size < UNMAPPABLE ? size : 0;
    }
}

/* A program needs no groups if each operation takes one block, and the same in every lap. */
static void survey(struct hp_plan *plan)
{
    const struct hp_trace *trace = plan->origin->trace;
    struct hp_expander *expander = hp_expander_new(measure, plan);
    if (!hp_expand(expander, trace->ops, 0, plan->soak) ||
        !hp_expand(expander, trace->ops, HP_MIN(plan->soak + 1, trace->length), trace->length))
        hp_die("the trace passes the limit of %d live blocks", HP_MAX_LIVE);
    hp_expander_delete(expander);
    plan->bulk |= plan->blocks > FEW_BLOCKS;
    uint64_t laps = 1;
    for (size_t i = 0; i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        if (hp_op_closes_repeat(op))
            laps = op->code == HP_OP_REPEAT ? op->size : 1;
        plan->bulk |= hp_op_role(op) != HP_ROLE_NONE && plan->places[i].steps != laps;
    }
}

struct hp_plan hp_plan_make(const struct hp_origin *origin)
{
    const struct hp_trace *trace = origin->trace;
    struct hp_plan plan = {.origin = origin, .names = hp_trace_name_count(trace), .blocks = 1};
    plan.offered = offered_by(&plan);
    plan.checked =
        origin->property == HP_PROPERTIES ? ~origin->ignored : (uint32_t)HP_BIT(origin->property);
    plan.places = hp_need(calloc(trace->length + 1, sizeof *plan.places));
    while (plan.soak < trace->length && trace->ops[plan.soak].code != HP_OP_SOAK)
        plan.soak++;
    for (size_t i = 0; i < trace->length; i++) {
        const struct hp_op *op = &trace->ops[i];
        plan.uses[hp_plan_move(&plan, i).verb] = true;
        plan.draws |= op->spread != 0;
        plan.factors |= hp_op_kinds[op->code].arg == HP_ARG_FACTOR;
    }
    plan.uses[HP_VERB_FREE_SIZED] |=
        plan.uses[HP_VERB_FREE_NULL] && (plan.offered & HP_BIT(HP_OP_FREE_SIZED));
    survey(&plan);
    plan.brief = hp_brief_suits(&plan);
    return plan;
}

static bool checks(const struct hp_plan *plan, enum hp_property property)
{
    return plan->checked & HP_BIT(property);
}

static bool has_part(const struct hp_plan *plan, const char *name)
{
    const struct hp_origin *origin = plan->origin;
    const bool *uses = plan->uses;
    const bool soak = plan->soak < plan->origin->trace->length;
    const bool resize = uses[HP_VERB_REALLOC] || uses[HP_VERB_REALLOCARRAY];
    const bool failures = checks(plan, HP_CLEAN_FAILURE);
    const bool contents = checks(plan, HP_CONTENTS_KEPT);
    const bool watch = plan->giants || checks(plan, HP_NO_HANG) || checks(plan, HP_BOUNDED_GROWTH);
    const struct {
        const char *name;
        bool needed;
    } parts[] = {
        {"AGAIN", plan->origin->property != HP_PROPERTIES},
        {"BULK", plan->bulk},
        {"DRAW", plan->bulk || plan->draws},
        {"FACTOR", plan->factors},
        {"LOOKUP", origin->prefix || origin->renames || uses[HP_VERB_FREE_SIZED]},
        {"RECORD", soak || failures || checks(plan, HP_NO_NEEDLESS_FAILURE)},
        {"RESIZE", resize},
        {"SAMPLED", soak || plan->bytes > (double)WHOLE_FILL},
        {"SOAK", soak},
        {"STRICT", origin->settings.strict},
        {"TABLE", !plan->brief},
        {"THREADS", uses[HP_VERB_THREAD] || uses[HP_VERB_EXIT]},
        {"USABLE", hp_plan_defines(plan, "malloc_usable_size")},
        {"VERIFY",
         contents || (failures && resize) || (checks(plan, HP_ZEROED) && uses[HP_VERB_CALLOC])},
        {"VITALS", watch || soak},
        {"WATCH", watch},
    };
    for (size_t i = 0; i < HP_COUNT(parts); i++)
        if (strcmp(parts[i].name, name) == 0)
            return parts[i].needed;
    hp_die("the template names the unknown feature %s", name);
}

bool hp_plan_has(const struct hp_plan *plan, const char *feature)
{
    for (size_t verb = 0; verb < HP_VERBS; verb++)
        if (strcmp(hp_verb_names[verb], feature) == 0)
            return plan->uses[verb];
    const enum hp_property property = hp_property_named(feature);
    return property == HP_PROPERTIES ? has_part(plan, feature) : checks(plan, property);
}
