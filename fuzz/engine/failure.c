/* Judges a request that failed or fetched: clean_failure and no_needless_failure. C lets any request
 * fail, so each rule rests on a promise of the adapter's or on what the heap has just shown. */
#include "engine/executor.h"

#include <errno.h>

enum {
    PLENTY = 64 << 20, /* bytes that show that a heap is not short of memory */
    TINY_SIZE = 256,
    YOUNG_BYTES = 1024, /* a heap that has served no more cannot have run out */
    YOUNG_REQUESTS = 6,
    LIVE_SLACK = 64 << 10,
};

static bool is_sane(const struct hp_request *request)
{
    return request->size > 0 && request->size <= HP_SANE_SIZE &&
           request->alignment <= HP_SANE_ALIGNMENT && hp_calls_valid_alignment(request) &&
           (request->entry != HP_OP_ALIGNED_ALLOC || request->size % request->alignment == 0);
}

static void judge_posix(struct hp_verdict *verdict, const struct hp_request *request,
                        struct hp_reply reply, bool strict)
{
    const bool valid = hp_calls_valid_alignment(request);
    /* An allocator may call an alignment beyond its means invalid. */
    const bool may_be_invalid = !valid || request->alignment > _Alignof(max_align_t);
    const bool may_lack_memory = valid || request->size > HP_SANE_SIZE;
    if (reply.stored == HP_STORED_POINTER || (strict && reply.stored == HP_STORED_NULL))
        HP_FLAG(verdict, HP_CLEAN_FAILURE, "posix_memalign failed, yet changed its first argument");
    if (reply.code == 0 && request->size != 0)
        HP_FLAG(verdict, HP_CLEAN_FAILURE, "posix_memalign returned 0, but gave no block");
    else if (reply.code != 0 && !(reply.code == EINVAL && may_be_invalid) &&
             !(reply.code == ENOMEM && may_lack_memory))
        HP_FLAG(verdict, HP_CLEAN_FAILURE, "posix_memalign returned %d, not %s", reply.code,
                valid ? "ENOMEM" : "EINVAL");
}

static void judge_errno(struct hp_verdict *verdict, const struct hp_request *request, int error)
{
    const bool aligned = request->entry == HP_OP_ALIGNED_ALLOC || request->entry == HP_OP_MEMALIGN;
    if (request->size != 0 && error != ENOMEM && !(aligned && error == EINVAL))
        HP_FLAG(verdict, HP_CLEAN_FAILURE, "the call failed with errno %d, not ENOMEM", error);
}

static void flag_extent(struct hp_verdict *verdict, const struct hp_extent *extent)
{
    hp_verdict_exhibit(verdict, "the free extent", HP_NO_OP, extent->start, extent->size);
}

static struct hp_need need_of(struct hp_executor *executor, const struct hp_request *request)
{
    const struct hp_target *target = &executor->target;
    if (!target->need || request->size > HP_SANE_SIZE || request->alignment > HP_SANE_ALIGNMENT)
        return (struct hp_need){0};
    return target->need(executor->heap, request->size, request->alignment);
}

void hp_judge_fetch(struct hp_executor *executor, const struct hp_request *request,
                    const struct hp_block *block)
{
    const struct hp_upstream *upstream = &executor->model.upstream;
    const struct hp_need need = need_of(executor, request);
    /* Blocks that the handler freed after the last fetch could not have spared it. */
    if (need.size == 0 || executor->call.fetches_at_relief == upstream->fetches)
        return;
    /* A walk after the call will do, unless the call used the very extent in question. */
    if (!executor->walk_is_current || executor->call.fetches_at_relief) {
        executor->in_doubt |=
            !executor->call.fetches_at_relief &&
            hp_upstream_fetch_of(upstream, block->start, 1) <= executor->call.fetches_before;
        if (!hp_executor_walk_on_credit(executor, &executor->needful_walks))
            return;
    }
    const struct hp_extent *extent =
        hp_walk_fit_before_fetch(&executor->walk, need, executor->call.fetches_before);
    if (!extent)
        return;
    flag_extent(executor->model.verdict, extent);
    HP_FLAG(executor->model.verdict, HP_NO_NEEDLESS_FAILURE,
            "a request for %zu bytes took more from the upstream, though a free extent fits",
            request->size);
}

static void judge_promises(struct hp_executor *executor, const struct hp_request *request,
                           bool refused)
{
    const struct hp_target *target = &executor->target;
    struct hp_verdict *verdict = executor->model.verdict;
    const struct hp_need need = need_of(executor, request);
    const size_t least_refused = executor->model.upstream.least_refused;
    if (target->grows && !refused)
        HP_FLAG(verdict, HP_NO_NEEDLESS_FAILURE,
                "a request for %zu bytes failed, though the upstream refused nothing",
                request->size);
    if (target->calls_oom && !executor->call.handler_gave_up)
        HP_FLAG(verdict, HP_NO_NEEDLESS_FAILURE,
                "a request for %zu bytes failed before the out-of-memory handler gave up",
                request->size);
    if (need.fetch && least_refused > need.fetch)
        HP_FLAG(verdict, HP_NO_NEEDLESS_FAILURE,
                "a request for %zu bytes failed without asking the upstream for as little as %zu",
                request->size, need.fetch);
    if (need.size == 0 || !hp_executor_walk_on_credit(executor, &executor->needful_walks))
        return;
    const struct hp_extent *extent = hp_walk_fit_before_failure(&executor->walk, need);
    if (!extent)
        return;
    flag_extent(verdict, extent);
    HP_FLAG(verdict, HP_NO_NEEDLESS_FAILURE,
            "a request for %zu bytes failed, though a free extent fits", request->size);
}

/* Whether the heap serves PLENTY bytes in blocks of this size. They are chained through their first
 * words, and freed again. */
static bool has_plenty(struct hp_executor *executor, const struct hp_request *like, size_t size)
{
    const struct hp_target *target = &executor->target;
    const size_t unit = HP_MAX(like->alignment, sizeof(void *));
    const struct hp_request request = {
        .entry = like->alignment ? like->entry : HP_OP_ALLOC,
        .size = hp_round_up(size, unit),
        .alignment = like->alignment,
    };
    struct hp_block chain = {.size = request.size, .alignment = request.alignment};
    if (target->max_size && request.size > target->max_size)
        return false;
    size_t served = 0;
    for (; served < PLENTY; served += request.size) {
        unsigned char *block = hp_calls_ask(target, executor->heap, &request, NULL).block;
        if (!block)
            break;
        executor->model.verdict->blame = HP_IN_BOUNDS;
        hp_contents_copy(block, (const unsigned char *)&chain.start, sizeof chain.start);
        executor->model.verdict->blame = HP_NO_CRASH;
        chain.start = block;
        executor->model.verdict->beats++;
    }
    while (chain.start) {
        const struct hp_block block = chain;
        hp_contents_copy((unsigned char *)&chain.start, block.start, sizeof chain.start);
        hp_calls_free(target, executor->heap, &block, false);
        executor->model.verdict->beats++;
    }
    return served >= PLENTY;
}

/* For a heap that promises nothing, after a sane request failed with nothing refused. */
static void judge_by_record(struct hp_executor *executor, const struct hp_request *request)
{
    struct hp_record *record = &executor->record;
    struct hp_model *model = &executor->model;
    const size_t size = request->size;
    const bool plain = request->alignment == 0;
    const bool retried = size / 2 < record->refused_size && record->refused_size / 2 <= size;
    const bool young = executor->target.standard && size <= TINY_SIZE &&
                       record->asked_bytes <= YOUNG_BYTES && record->requests <= YOUNG_REQUESTS;
    if (plain &&
        ((young && record->failures) || (retried && size <= record->largest_served &&
                                         model->live_bytes <= record->refused_live + LIVE_SLACK)))
        HP_FLAG(model->verdict, HP_CLEAN_FAILURE,
                "after an earlier failure, a request for %zu bytes fails though nothing is refused",
                size);
    else if (plain && young)
        HP_FLAG(model->verdict, HP_NO_NEEDLESS_FAILURE,
                "a request for %zu bytes failed on an all but unused heap", size);
    if (retried)
        record->refused_size = 0;
    if (record->limited[!plain] || model->live_bytes > PLENTY / 4 || size > PLENTY / 8)
        return;
    record->limited[!plain] = !has_plenty(executor, request, 2 * size + 16) ||
                              (size >= 64 && !has_plenty(executor, request, size / 2));
    if (!record->limited[!plain])
        HP_FLAG(model->verdict, HP_NO_NEEDLESS_FAILURE,
                "a request for %zu bytes failed, yet %d MiB of both larger and smaller blocks are "
                "served",
                size, PLENTY >> 20);
}

void hp_judge_failure(struct hp_executor *executor, const struct hp_request *request,
                      struct hp_reply reply, int error)
{
    struct hp_model *model = &executor->model;
    struct hp_record *record = &executor->record;
    struct hp_lessons *lessons = executor->feedback.lessons;
    const bool refused = model->refusal.refused != executor->call.refused_before;
    executor->feedback.features
        ->answered[request->entry][refused ? HP_ANSWER_REFUSED : HP_ANSWER_FAILED]
                  [hp_scale_of(request->size)] = 1;
    if (request->entry == HP_OP_POSIX_MEMALIGN)
        judge_posix(model->verdict, request, reply, executor->board->settings.strict);
    else if (executor->board->settings.strict && executor->target.standard)
        judge_errno(model->verdict, request, error);

    if (is_sane(request)) {
        record->unexcused += !refused;
        if (!refused && request->size > lessons->largest_served && !request->alignment)
            lessons->least_failed = request->size;
        if (model->hosted || executor->target.need)
            judge_promises(executor, request, refused);
        if (!model->hosted && refused) {
            record->refused_size = request->size;
            record->refused_live = model->live_bytes;
        } else if (!model->hosted && model->refusal.count == 0) {
            judge_by_record(executor, request);
        }
    }
    record->failures++;
}
