/* Makes the calls that allocate, resize and free, with the model's checks around each. */
#include "engine/executor.h"
#include "engine/syscalls.h"

#include <errno.h>

enum {
    CATCH_EFFORT = 32,
    BYTES_PER_EFFORT = 512,
    EFFORT_UP_TO = 1 << 12,
    MAPPED_FROM = 1 << 17,
    MAPPING_EFFORT = 128,
    TOUCHED_BYTES_PER_EFFORT = 1 << 14,
    ERRNO_MARK = EDOM, /* no allocator has a reason to set it */
};

static bool refuse_system(void *context)
{
    struct hp_executor *executor = context;
    executor->board->effort += CATCH_EFFORT;
    return hp_refusal_strikes(&executor->model.refusal);
}

static enum hp_giant_kind giant_kind(const struct hp_request *request, const struct hp_block *old)
{
    if (!old)
        return request->entry == HP_OP_CALLOC ? HP_GIANT_CALLOC : HP_GIANT_ALLOC;
    if (old->size < HP_GIANT)
        return HP_GIANT_RESIZE;
    return request->size < HP_GIANT ? HP_GIANT_FREE : HP_GIANT_COPY;
}

/* Returns false if the call is not to be made. */
static __attribute__((cold)) bool announce_giant(struct hp_giants *giants,
                                                 const struct hp_request *request,
                                                 const struct hp_block *old, uint64_t reach)
{
    const enum hp_giant_kind kind = giant_kind(request, old);
    if (reach >= HP_UNMAPPABLE && kind != HP_GIANT_COPY)
        return true;
    const uint64_t limits[] = {giants->skipped_from[kind], giants->skipped_from[HP_GIANT_FREE]};
    for (size_t i = 0; kind != HP_GIANT_FREE && i < HP_COUNT(limits); i++) {
        if (limits[i] && reach >= limits[i] && reach < HP_UNMAPPABLE) {
            giants->skipped++;
            return false;
        }
    }
    giants->kind = kind;
    giants->size = reach;
    return true;
}

static inline struct hp_reply ask(struct hp_executor *executor, const struct hp_request *request,
                                  const struct hp_block *old)
{
    struct hp_model *model = &executor->model;
    executor->call = (struct hp_call){model->upstream.fetches, model->refusal.refused, 0, false};
    model->upstream.least_refused = SIZE_MAX;
    /* NULL from realloc(p, 0) could not be told from a failure. */
    const bool refusable = model->refusal.count && !model->hosted && (!old || request->size);
    if (refusable)
        hp_syscalls_catch(refuse_system, executor);
    const struct hp_reply reply = hp_calls_ask(&executor->target, executor->heap, request, old);
    if (refusable)
        hp_syscalls_release();
    executor->board->giants.kind = HP_GIANT_NONE;
    return reply;
}

static inline void note_success(struct hp_executor *executor, const struct hp_request *request,
                                struct hp_block *block, const struct hp_block *old)
{
    struct hp_record *record = &executor->record;
    struct hp_feedback *feedback = &executor->feedback;
    const bool fetched = executor->model.upstream.fetches != executor->call.fetches_before;
    const bool refused = executor->model.refusal.refused != executor->call.refused_before;
    const enum hp_answer unrefused = fetched ? HP_ANSWER_FETCHED : HP_ANSWER_SERVED;
    const enum hp_answer answer = refused ? HP_ANSWER_SERVED_THOUGH_REFUSED : unrefused;
    block->thread = executor->thread;
    if (executor->soaking)
        hp_executor_note_address(executor, block);
    if (request->size > record->largest_served) {
        record->largest_served = request->size;
        feedback->lessons->largest_served =
            HP_MAX(feedback->lessons->largest_served, request->size);
    }
    if (request->size / 2 < record->refused_size && record->refused_size / 2 <= request->size)
        record->refused_size = 0;
    feedback->features->answered[request->entry][answer][hp_scale_of(request->size)] = 1;
    if (old)
        feedback->features->resized[block->start != old->start][hp_scale_of(old->size)]
                                   [hp_scale_of(block->size)] = 1;
    else
        hp_feedback_made(feedback, block, executor->model.live_count);
    if (fetched && !old)
        hp_judge_fetch(executor, request, block);
}

/* Beyond that of a small call. */
static inline uint64_t effort_of(const struct hp_request *request, bool moved)
{
    const size_t reach = request->size | request->alignment;
    if (reach < BYTES_PER_EFFORT)
        return 0;
    const bool touches = (moved || request->entry == HP_OP_CALLOC) && reach < HP_GIANT;
    return (reach > MAPPED_FROM ? MAPPING_EFFORT : HP_MIN(reach, EFFORT_UP_TO) / BYTES_PER_EFFORT) +
           (touches ? request->size / TOUCHED_BYTES_PER_EFFORT : 0);
}

static inline void carry_out(struct hp_executor *executor, const struct hp_request *request,
                             uint32_t id, const struct hp_block *old)
{
    const struct hp_target *target = &executor->target;
    struct hp_model *model = &executor->model;
    const bool strict = executor->board->settings.strict;
    if (strict)
        errno = 0;
    const struct hp_reply reply = ask(executor, request, old);
    const int error = strict ? errno : 0;
    model->verdict->tally.calls++;
    executor->board->effort += effort_of(request, old && reply.block != old->start);
    executor->record.requests++;
    if (reply.block) {
        if (request->entry == HP_OP_POSIX_MEMALIGN && !hp_calls_valid_alignment(request))
            HP_FLAG(model->verdict, HP_CLEAN_FAILURE,
                    "posix_memalign succeeded with the invalid alignment %zu", request->alignment);
        hp_model_admit(model, executor->heap, id, request, reply.block, old);
        executor->record.asked_bytes += request->size + request->alignment;
        note_success(executor, request, &model->blocks[id], old);
    } else if (!old || request->size || !(target->standard || target->resize_to_zero_frees)) {
        if (old)
            hp_model_restore(model, &model->blocks[id], old);
        hp_judge_failure(executor, request, reply, error);
    }
}

static void resize(struct hp_executor *executor, struct hp_request *request, uint32_t id)
{
    struct hp_model *model = &executor->model;
    const struct hp_block old = model->blocks[id];
    if (executor->target.resize_keeps_alignment)
        request->alignment = old.alignment;
    hp_model_withdraw(model, executor->heap, &model->blocks[id]);
    if (request->size < old.usable)
        hp_contents_prepare_cut(old.start, request->size, (struct hp_pattern){old.key, old.depth});
    carry_out(executor, request, id, &old);
}

/* An invalid alignment is undefined for memalign. C17 has aligned_alloc fail on one and C11 did not,
 * and allocators in wide use only cope with small ones. */
static bool may_ask(const struct hp_executor *executor, const struct hp_request *request)
{
    return hp_calls_valid_alignment(request) || executor->board->settings.strict ||
           request->entry == HP_OP_POSIX_MEMALIGN ||
           (request->entry == HP_OP_ALIGNED_ALLOC && request->alignment < HP_GIANT);
}

void hp_executor_request(struct hp_executor *executor, const struct hp_step *step)
{
    if (!executor->open && !hp_executor_open(executor))
        return;
    struct hp_request request = hp_calls_plan(&executor->target, executor->offered, step);
    struct hp_block *block = &executor->model.blocks[step->block];
    const bool resizes = hp_op_kinds[request.entry].role == HP_ROLE_RESIZES;
    if (request.entry == HP_OP_NONE || (step->code > HP_OP_REALLOC && !may_ask(executor, &request)))
        return;
    if (block->start && !resizes)
        hp_executor_free(executor, block, false);
    if (!block->start && resizes && !executor->target.standard)
        request.entry = HP_OP_ALLOC;
    const struct hp_block *old = block->start ? block : NULL;
    const uint64_t reach = HP_MAX(HP_MAX(request.size, request.alignment), old ? old->size : 0);
    if (reach >= HP_GIANT && !announce_giant(&executor->board->giants, &request, old, reach))
        return;
    if (old)
        resize(executor, &request, step->block);
    else
        carry_out(executor, &request, step->block, NULL);
}

static inline void call_free(struct hp_executor *executor, const struct hp_block *block, bool sized)
{
    struct hp_board *board = executor->board;
    const bool strict = board->settings.strict && executor->target.standard;
    /* A free may want memory too, as for its first cache on a thread. */
    const bool refusable =
        executor->model.refusal.count && executor->target.standard && !executor->model.hosted;
    if (strict)
        errno = ERRNO_MARK;
    if (refusable)
        hp_syscalls_catch(refuse_system, executor);
    hp_calls_free(&executor->target, executor->heap, block, sized);
    if (refusable)
        hp_syscalls_release();
    board->verdict.tally.calls++;
    if (strict && errno != ERRNO_MARK)
        HP_FLAG(&board->verdict, HP_CLEAN_FAILURE, "free changed errno to %d", errno);
}

void hp_executor_free(struct hp_executor *executor, struct hp_block *block, bool sized)
{
    if (!block->start)
        return;
    const struct hp_block old = *block;
    struct hp_giants *giants = &executor->board->giants;
    hp_model_withdraw(&executor->model, executor->heap, block);
    if (old.size >= HP_GIANT) {
        giants->kind = HP_GIANT_FREE;
        giants->size = old.size;
    }
    call_free(executor, &old, sized);
    giants->kind = HP_GIANT_NONE;
    executor->feedback.last_freed = (uintptr_t)old.start;
    if (old.thread != executor->thread)
        executor->feedback.features->freed_elsewhere[hp_scale_of(old.size)] = 1;
}

void hp_executor_free_null(struct hp_executor *executor)
{
    const struct hp_malloc_family *family = executor->target.standard;
    if (!(executor->offered & HP_BIT(HP_OP_FREE_NULL)) || !hp_executor_open(executor))
        return;
    call_free(executor, &(struct hp_block){.size = sizeof(void *), .entry = HP_OP_ALLOC}, false);
    if (!family)
        return;
    call_free(executor, &(struct hp_block){.entry = HP_OP_ALLOC}, true);
    const size_t usable = family->malloc_usable_size ? family->malloc_usable_size(NULL) : 0;
    if (usable != 0)
        HP_FLAG(&executor->board->verdict, HP_SIZE_HONOURED, "the usable size of NULL is %zu",
                usable);
}
