/* Misuses a block on purpose, and requires the right report and no other: misuse_reported. */
#include "engine/executor.h"
#include "trace/text.h"

enum {
    FOREIGN_BYTES = 1024
};

void hp_executor_hear_misuse(void *context, const struct hp_misuse *misuse)
{
    struct hp_executor *executor = context;
    if (!executor->misuse_escape)
        HP_FAIL(executor->model.verdict, HP_MISUSE_REPORTED,
                "it reported a misuse where there was none: %s", misuse->message);
    executor->reported = *misuse;
    longjmp(*executor->misuse_escape, 1);
}

/* The byte to damage, or NULL where the misuse is in the call. */
static unsigned char *byte_of(const struct hp_block *block, enum hp_misuse_kind kind,
                              struct hp_defence defence, size_t offset)
{
    if (kind == HP_MISUSE_UNDERRUN)
        return block->start - 1 - offset % defence.reach;
    if (kind == HP_MISUSE_OVERRUN)
        return block->start + block->usable + offset % defence.reach;
    return kind == HP_MISUSE_WRITE_AFTER_FREE ? block->start + offset % block->size : NULL;
}

/* Returns whether a report came. */
static bool commit(struct hp_executor *executor, enum hp_misuse_kind kind,
                   const struct hp_block *block, unsigned char *byte, unsigned char flipped)
{
    const struct hp_target *target = &executor->target;
    if (kind == HP_MISUSE_DOUBLE_FREE || kind == HP_MISUSE_WRITE_AFTER_FREE)
        hp_calls_free(target, executor->heap, block, false);
    if (byte)
        *byte ^= flipped;
    jmp_buf escape;
    executor->misuse_escape = &escape;
    if (setjmp(escape) != 0) {
        executor->misuse_escape = NULL;
        return true;
    }
    if (kind == HP_MISUSE_WRITE_AFTER_FREE)
        executor->target.check(executor->heap);
    else
        hp_calls_free(&executor->target, executor->heap, block, true);
    executor->misuse_escape = NULL;
    return false;
}

static void judge(struct hp_executor *executor, enum hp_misuse_kind kind, unsigned reports,
                  const void *block, const void *byte)
{
    struct hp_verdict *verdict = executor->model.verdict;
    const struct hp_misuse *reported = &executor->reported;
    if (reported->kind >= HP_MISUSE_KINDS || !(reports & HP_BIT(reported->kind)))
        HP_FLAG(verdict, HP_MISUSE_REPORTED, "%s was reported as %s", hp_misuse_names[kind],
                reported->kind < HP_MISUSE_KINDS ? hp_misuse_names[reported->kind]
                                                 : "nothing known");
    if (reported->block != block || (byte && reported->byte && reported->byte != byte))
        HP_FLAG(verdict, HP_MISUSE_REPORTED, "%s of block %p at byte %p was reported of %p at %p",
                hp_misuse_names[kind], block, byte, reported->block, reported->byte);
}

void hp_executor_misuse(struct hp_executor *executor, const struct hp_step *step)
{
    static _Alignas(FOREIGN_BYTES) unsigned char foreign[2 * FOREIGN_BYTES];
    const struct hp_target *target = &executor->target;
    struct hp_block *live = &executor->model.blocks[step->block];
    struct hp_block block = *live;
    const enum hp_misuse_kind kind = (enum hp_misuse_kind)step->size;
    const struct hp_defence defence = block.start && target->defence
                                          ? target->defence(kind, block.size, block.alignment)
                                          : (struct hp_defence){0};
    const bool strays = kind == HP_MISUSE_UNDERRUN || kind == HP_MISUSE_OVERRUN;
    if (!defence.reports || (strays && !defence.reach) ||
        (kind == HP_MISUSE_WRITE_AFTER_FREE && !(block.size && target->check))) {
        hp_executor_free(executor, live, false);
        return;
    }
    hp_model_withdraw(&executor->model, executor->heap, live);
    unsigned char *byte = byte_of(&block, kind, defence, step->arg);
    if (strays && !hp_model_in_bounds(&executor->model, byte, 1))
        HP_FAIL(executor->model.verdict, HP_MISUSE_REPORTED,
                "the adapter's `defence` watches %zu bytes, past the memory that the heap holds",
                defence.reach);
    if (kind == HP_MISUSE_FOREIGN_POINTER)
        block.start = foreign + FOREIGN_BYTES;
    if (kind == HP_MISUSE_WRONG_SIZE)
        block.size = step->arg % 2 && step->arg / 2 < block.size
                         ? block.size - 1 - step->arg / 2
                         : block.size + 1 + step->arg / 2 % FOREIGN_BYTES;
    executor->model.verdict->tally.calls++;
    if (commit(executor, kind, &block, byte,
               (unsigned char)(1 + hp_scale(hp_mix(step->arg), UINT8_MAX))))
        judge(executor, kind, defence.reports, block.start, byte);
    else
        HP_FLAG(executor->model.verdict, HP_MISUSE_REPORTED,
                "%s of a block of %zu bytes went unreported", hp_misuse_names[kind], live->size);
    hp_executor_abandon(executor);
}
