/* The checks on a block as it comes and goes: aligned, no_overlap, in_bounds, contents_kept, zeroed
 * and size_honoured. */
#include "model/model.h"

#include "base/bits.h"
#include "model/poison.h"
#include "trace/trace.h"

#include <stdalign.h>

enum {
    FILL_PER_BLOCK = 512,     /* bytes of credit */
    REDZONE_SEARCH = 1 << 20, /* bytes of one block */
};

void hp_model_init(struct hp_model *model, const struct hp_target *target,
                   struct hp_verdict *verdict)
{
    *model = (struct hp_model){
        .target = target,
        .verdict = verdict,
        .ownership = hp_ownership_new(),
        .shadow = target->reads_live_blocks ? NULL : hp_shadow_base(),
        .hosted = target->init && (target->grows || target->buffer_size),
        .blocks = hp_map((HP_MAX_LIVE + 1) * sizeof *model->blocks),
    };
    model->upstream = (struct hp_upstream){
        .verdict = verdict, .ownership = model->ownership, .refusal = &model->refusal};
    if (target->init)
        hp_upstream_open(&model->upstream);
}

static size_t promised_alignment(const struct hp_model *model, size_t size)
{
    const size_t alignment = model->target->alignment_for(size);
    if (alignment & (alignment - 1))
        HP_FAIL(model->verdict, HP_ALIGNED,
                "the adapter's `alignment_for` gives %zu for %zu bytes, which is no power of two",
                alignment, size);
    return HP_MAX(alignment, 1);
}

size_t hp_model_alignment(const struct hp_model *model, const struct hp_request *request)
{
    const struct hp_target *target = model->target;
    const size_t asked = hp_is_power_of_two(request->alignment) ? request->alignment : 1;
    const bool plain =
        request->entry == HP_OP_ALLOC || hp_op_kinds[request->entry].arg != HP_ARG_ALIGNMENT;
    if (target->standard && request->size == 0 && !model->strict)
        return 1; /* nothing can be stored there */
    if (!plain || request->alignment)
        return asked;
    if (target->alignment_for)
        return promised_alignment(model, request->size);
    if (target->alignment || !target->standard)
        return HP_MAX(target->alignment, 1);
    /* C23: enough for any fundamental type that fits. */
    return HP_MIN(HP_BIT(hp_log2(request->size)), alignof(max_align_t));
}

static inline size_t usable_size(const struct hp_model *model, void *heap, void *start, size_t size)
{
    const struct hp_target *target = model->target;
    if (target->standard && target->standard->malloc_usable_size)
        return target->standard->malloc_usable_size(start);
    return target->usable_size ? target->usable_size(heap, start) : size;
}

/* C has each pointer from malloc(0) differ from every other. */
static inline size_t owned_size(const struct hp_model *model, const struct hp_block *block)
{
    return block->usable + (block->usable == 0 && model->target->standard);
}

static inline struct hp_pattern pattern_of(const struct hp_block *block)
{
    return (struct hp_pattern){block->key, block->depth};
}

static void exhibit(struct hp_model *model, const char *role, const struct hp_block *block)
{
    hp_verdict_exhibit(model->verdict, role, block->op, (uintptr_t)block->start, block->usable);
}

bool hp_model_exhibit_live(struct hp_model *model, const char *role, uintptr_t start, size_t size)
{
    for (uint32_t id = 0; id < model->block_limit; id++) {
        const struct hp_block *block = &model->blocks[id];
        const uintptr_t first = (uintptr_t)block->start;
        if (block->start && first < start + size && start < first + owned_size(model, block)) {
            exhibit(model, role, block);
            return true;
        }
    }
    return false;
}

static inline void own(struct hp_model *model, struct hp_block *block)
{
    const size_t size = owned_size(model, block);
    if (!hp_ownership_claim(model->ownership, (uintptr_t)block->start, size)) {
        exhibit(model, "the new block", block);
        hp_model_exhibit_live(model, "overlaps live", (uintptr_t)block->start, size);
        HP_FAIL(model->verdict, HP_NO_OVERLAP, "two live blocks share memory");
    }
    if (model->history)
        block->spell = hp_history_begin(model->history, HP_USE_LIVE, (uintptr_t)block->start,
                                        block->usable, block->op);
    model->live_count++;
    model->live_bytes += block->usable;
    if (block->size >= HP_GIANT)
        model->giant_bytes += block->usable;
    model->live_footprint += block->footprint;
}

static inline void paint(const struct hp_model *model, const struct hp_block *block,
                         unsigned char value)
{
    if (model->shadow)
        hp_shadow_paint(model->shadow, block->start, block->usable, value);
}

static __attribute__((cold)) void note_change(struct hp_model *model, enum hp_property property,
                                              const struct hp_block *block,
                                              struct hp_pattern pattern, size_t offset)
{
    exhibit(model, "the block", block);
    static const char *const moments[HP_PROPERTIES] = {
        [HP_CONTENTS_KEPT] = "",
        [HP_CLEAN_FAILURE] = " after its resize failed",
        [HP_ZEROED] = " straight from calloc",
    };
    const char *when = moments[property];
    hp_verdict_note(model->verdict, property, "byte %zu of the block is 0x%02x, not 0x%02x%s",
                    offset, block->start[offset], hp_contents_byte(pattern, offset), when);
    hp_verdict_settle(model->verdict);
}

/* Verifies the first `kept` bytes at `block->start` against what was written for `written` bytes. */
static inline void verify(struct hp_model *model, enum hp_property property,
                          const struct hp_block *block, struct hp_pattern pattern, size_t written,
                          size_t kept)
{
    const size_t wrong = hp_contents_verify(block->start, written, kept, pattern,
                                            &model->verdict->tally.verified_bytes);
    if (wrong != HP_INTACT)
        note_change(model, property, block, pattern, wrong);
}

/* Without books of its own, the model can still ask ASan. */
static inline bool asan_objects(struct hp_model *model, const struct hp_block *block)
{
    if (model->hosted || !hp_has_asan())
        return false;
    if (block->size <= HP_POISON_UP_TO && __asan_region_is_poisoned(block->start, block->size))
        return !hp_ownership_touches(model->ownership, (uintptr_t)block->start, block->usable);
    return (block->usable > block->size || block->size > HP_POISON_UP_TO) &&
           hp_reaches_redzone(block->start, HP_MIN(block->usable, REDZONE_SEARCH));
}

static inline void check_place(struct hp_model *model, const struct hp_request *request,
                               struct hp_block *block)
{
    const size_t alignment = hp_model_alignment(model, request);
    if ((uintptr_t)block->start & (alignment - 1)) {
        exhibit(model, "the new block", block);
        HP_FLAG(model->verdict, HP_ALIGNED, "the block is %zu bytes past a multiple of %zu",
                (size_t)((uintptr_t)block->start % alignment), alignment);
    }
    const bool in_bounds =
        hp_model_in_bounds(model, block->start, block->usable) && !asan_objects(model, block);
    if (!in_bounds && block->usable) {
        exhibit(model, "the new block", block);
        HP_FAIL(model->verdict, HP_IN_BOUNDS, "the block is not all in memory that the heap holds");
    }
}

static inline void measure(struct hp_model *model, void *heap, const struct hp_request *request,
                           struct hp_block *block)
{
    if (request->impossible) {
        hp_verdict_exhibit(model->verdict, "the new block", block->op, (uintptr_t)block->start, 0);
        HP_FAIL(model->verdict, HP_SIZE_HONOURED, "a request for an impossible size succeeded");
    }
    block->usable = usable_size(model, heap, block->start, block->size);
    if (block->usable < block->size || block->usable > PTRDIFF_MAX) {
        exhibit(model, "the new block", block);
        HP_FAIL(model->verdict, HP_SIZE_HONOURED,
                "%zu bytes were asked, and the usable size is %zu", block->size, block->usable);
    }
}

/* Each page that is touched for the first time costs as much as dozens of calls. */
static uint8_t affordable_depth(struct hp_model *model, size_t size)
{
    model->samples.earned++;
    const bool samples = hp_credit_spend(&model->samples, HP_SAMPLES_COST);
    if (hp_credit_spend(&model->fill, size))
        return HP_DEPTH_WHOLE;
    return samples ? HP_DEPTH_SAMPLES : HP_DEPTH_ENDS;
}

void hp_model_admit(struct hp_model *model, void *heap, uint32_t id,
                    const struct hp_request *request, void *start, const struct hp_block *old)
{
    struct hp_verdict *verdict = model->verdict;
    struct hp_block block = {
        .start = start,
        .size = request->size,
        .alignment = request->alignment,
        .op = verdict->op,
        .key = ++model->keys | (uint32_t)HP_BIT(31),
        .entry = request->entry,
    };
    measure(model, heap, request, &block);
    check_place(model, request, &block);
    if (model->target->footprint)
        block.footprint = model->target->footprint(heap, start, block.size, block.alignment);
    own(model, &block);

    model->fill.earned += FILL_PER_BLOCK;
    block.depth =
        block.usable > HP_ALWAYS_WHOLE ? affordable_depth(model, block.usable) : HP_DEPTH_WHOLE;
    verdict->blame = HP_IN_BOUNDS;
    if (old)
        verify(model, HP_CONTENTS_KEPT, &block, pattern_of(old), old->usable,
               HP_MIN(old->usable, block.size));
    else if (request->entry == HP_OP_CALLOC)
        verify(model, HP_ZEROED, &block, (struct hp_pattern){0, block.depth}, block.size,
               block.size);
    hp_contents_write(start, block.usable, pattern_of(&block));
    verdict->blame = HP_NO_CRASH;
    paint(model, &block, HP_SHADOW_POISON);

    model->blocks[id] = block;
    model->block_limit = HP_MAX(model->block_limit, id + 1);
    verdict->tally.blocks += block.size < HP_GIANT;
    verdict->tally.block_bytes += block.size < HP_GIANT ? block.size : 0;
}

static inline void disown(struct hp_model *model, struct hp_block *block)
{
    hp_ownership_release(model->ownership, (uintptr_t)block->start, owned_size(model, block));
    if (model->history)
        hp_history_end(model->history, block->spell);
    model->live_count--;
    model->live_bytes -= block->usable;
    if (block->size >= HP_GIANT)
        model->giant_bytes -= block->usable;
    model->live_footprint -= block->footprint;
    block->start = NULL;
}

void hp_model_forget(struct hp_model *model, struct hp_block *block)
{
    paint(model, block, HP_SHADOW_OPEN);
    disown(model, block);
}

void hp_model_withdraw(struct hp_model *model, void *heap, struct hp_block *block)
{
    model->verdict->blame = HP_CONTENTS_KEPT;
    verify(model, HP_CONTENTS_KEPT, block, pattern_of(block), block->usable, block->usable);
    model->verdict->blame = HP_NO_CRASH;
    paint(model, block, HP_SHADOW_OPEN);
    const size_t usable = usable_size(model, heap, block->start, block->usable);
    if (usable < block->usable) {
        exhibit(model, "the block", block);
        HP_FLAG(model->verdict, HP_SIZE_HONOURED,
                "the usable size of a live block fell from %zu to %zu", block->usable, usable);
    }
    disown(model, block);
}

void hp_model_restore(struct hp_model *model, struct hp_block *block, const struct hp_block *old)
{
    model->verdict->blame = HP_CLEAN_FAILURE;
    if (old->usable && !hp_model_in_bounds(model, old->start, old->usable)) {
        exhibit(model, "the block", old);
        HP_FAIL(model->verdict, HP_CLEAN_FAILURE, "a failed resize gave the block's memory back");
    }
    verify(model, HP_CLEAN_FAILURE, old, pattern_of(old), old->usable, old->usable);
    model->verdict->blame = HP_NO_CRASH;
    struct hp_block restored = *old;
    own(model, &restored);
    paint(model, old, HP_SHADOW_POISON);
    *block = restored;
}
