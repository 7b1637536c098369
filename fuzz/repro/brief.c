/* The body of main for a short trace that gets a wrong answer: one plain call for each step. */
#include "base/bits.h"
#include "repro/plan.h"

#include <inttypes.h>
#include <stdalign.h>

enum {
    MOST_STEPS = 12,
    NUMBER_SIZE = 32,
};

bool hp_brief_suits(const struct hp_plan *plan)
{
    const struct hp_origin *origin = plan->origin;
    bool suits = (origin->property == HP_ALIGNED || origin->property == HP_SIZE_HONOURED) &&
                 origin->trace->length > 0 && origin->trace->length <= MOST_STEPS &&
                 !hp_plan_has(plan, "DRAW") && !hp_plan_has(plan, "SAMPLED") && !plan->giants &&
                 !plan->uses[HP_VERB_FREE_AND_MALLOC] && !plan->uses[HP_VERB_SKIPPED];
    for (size_t verb = HP_VERB_FREE_SIZED; verb < HP_VERBS; verb++)
        suits &= !plan->uses[verb];
    return suits;
}

static const char *number(char room[NUMBER_SIZE], uint64_t value)
{
    snprintf(room, NUMBER_SIZE, value >> 24 ? "0x%" PRIx64 : "%" PRIu64, value);
    return room;
}

static void print_pointer(FILE *out, const struct hp_plan *plan, size_t block)
{
    const bool checked = hp_plan_has(plan, "USABLE") && hp_plan_has(plan, "size_honoured");
    fprintf(out, checked ? "checked(&b[%zu])" : "b[%zu].start", block);
}

static uint64_t promised_alignment(const struct hp_plan *plan, struct hp_move move, uint64_t size)
{
    if (size == 0 && !hp_plan_has(plan, "STRICT"))
        return 1;
    if (move.verb >= HP_VERB_ALIGNED_ALLOC && move.verb <= HP_VERB_MEMALIGN)
        return hp_is_power_of_two(move.alignment) ? move.alignment : 1;
    return HP_MIN(HP_BIT(hp_log2(size)), alignof(max_align_t));
}

static void print_request(FILE *out, const struct hp_plan *plan, size_t index)
{
    static const char *const openings[] = {
        "do_malloc(", "do_calloc(",        "do_aligned_alloc(", "ask_posix(",       "do_memalign(",
        NULL,         "do_realloc(NULL, ", "do_realloc(",       "do_reallocarray(",
    };
    const struct hp_op *op = &plan->origin->trace->ops[index];
    const struct hp_move move = hp_plan_move(plan, index);
    const uint32_t block = plan->places[index].block;
    char room[NUMBER_SIZE];
    uint64_t size = op->size;
    if (hp_op_kinds[op->code].arg == HP_ARG_FACTOR && __builtin_mul_overflow(size, op->arg, &size))
        size = SIZE_MAX;
    const bool takes_factor = move.verb == HP_VERB_CALLOC || move.verb == HP_VERB_REALLOCARRAY;
    fprintf(out, "    got(&b[%" PRIu32 "], %s", block, openings[move.verb]);
    if (hp_op_role(op) == HP_ROLE_RESIZES) {
        print_pointer(out, plan, block);
        fputs(", ", out);
    }
    if (takes_factor || (move.verb >= HP_VERB_ALIGNED_ALLOC && move.verb <= HP_VERB_MEMALIGN))
        fprintf(out, "%s, ", number(room, takes_factor ? op->arg : move.alignment));
    fprintf(out, "%s), ", number(room, takes_factor ? op->size : size));
    fputs(number(room, size), out);
    if (hp_plan_has(plan, "aligned"))
        fprintf(out, ", %s", number(room, promised_alignment(plan, move, size)));
    fputs(");\n", out);
}

static void print_free(FILE *out, const struct hp_plan *plan, size_t block)
{
    fputs("    do_free(", out);
    print_pointer(out, plan, block);
    fputs(");\n", out);
}

void hp_brief_print(FILE *out, const struct hp_plan *plan)
{
    const struct hp_trace *trace = plan->origin->trace;
    bool live[MOST_STEPS] = {false};
    for (size_t i = 0; i < trace->length; i++) {
        const uint32_t block = plan->places[i].block;
        live[block] = hp_op_has_size(&trace->ops[i]);
        if (live[block]) {
            print_request(out, plan, i);
        } else {
            print_free(out, plan, block);
            fprintf(out, "    b[%" PRIu32 "] = (struct block){0};\n", block);
        }
    }
    for (size_t block = 0; block < plan->blocks; block++)
        if (live[block])
            print_free(out, plan, block);
}
