/* Turns a step into a call that the target has, and makes that call. Any trace runs on any target:
 * a missing function is replaced by the nearest one. */
#include "engine/calls.h"

uint32_t hp_calls_offered(const struct hp_target *target)
{
    const struct hp_malloc_family *family = target->standard;
    const uint32_t common = hp_bit_if(true, HP_OP_ALLOC) | hp_bit_if(true, HP_OP_FREE) |
                            hp_bit_if(target->trim != NULL, HP_OP_TRIM) |
                            hp_bit_if(family || target->free_takes_null, HP_OP_FREE_NULL);
    if (!family)
        return common | hp_bit_if(target->calloc != NULL, HP_OP_CALLOC) |
               hp_bit_if(target->resize != NULL, HP_OP_REALLOC) |
               hp_bit_if(target->max_alignment != 0, HP_OP_MEMALIGN);
    return common | hp_bit_if(family->calloc != NULL, HP_OP_CALLOC) |
           hp_bit_if(family->realloc != NULL, HP_OP_REALLOC) |
           hp_bit_if(family->realloc != NULL, HP_OP_REALLOC_NULL) |
           hp_bit_if(family->reallocarray != NULL, HP_OP_REALLOCARRAY) |
           hp_bit_if(family->aligned_alloc != NULL, HP_OP_ALIGNED_ALLOC) |
           hp_bit_if(family->posix_memalign != NULL, HP_OP_POSIX_MEMALIGN) |
           hp_bit_if(family->memalign != NULL, HP_OP_MEMALIGN) |
           hp_bit_if(family->free_sized || family->free_aligned_sized, HP_OP_FREE_SIZED);
}

static void plan_aligned(const struct hp_target *target, uint32_t offered,
                         struct hp_request *request)
{
    static const uint8_t nearest[] = {HP_OP_POSIX_MEMALIGN, HP_OP_MEMALIGN, HP_OP_ALIGNED_ALLOC};
    const bool allowed = !target->max_alignment || request->alignment <= target->max_alignment;
    if (target->standard && allowed && request->entry != HP_OP_ALLOC &&
        (offered & HP_BIT(request->entry)))
        return;
    request->entry = HP_OP_ALLOC;
    for (size_t i = 0; i < HP_COUNT(nearest); i++) {
        if (!(offered & HP_BIT(nearest[i])) || !allowed || !hp_is_power_of_two(request->alignment))
            continue;
        if (target->standard)
            request->entry = nearest[i];
        if (request->entry == HP_OP_POSIX_MEMALIGN)
            request->alignment = HP_MAX(request->alignment, sizeof(void *));
        return;
    }
    request->alignment = 0;
}

struct hp_request hp_calls_plan(const struct hp_target *target, uint32_t offered,
                                const struct hp_step *step)
{
    struct hp_request request = {.entry = step->code, .size = step->size};
    const struct hp_op_kind *kind = &hp_op_kinds[step->code];
    if (kind->arg == HP_ARG_FACTOR) {
        request.factor = step->arg;
        request.unit = step->size;
        if (__builtin_mul_overflow(step->arg, step->size, &request.size))
            request.size = SIZE_MAX;
    }
    if (kind->arg == HP_ARG_ALIGNMENT && (step->arg || step->code != HP_OP_ALLOC)) {
        request.alignment = step->arg;
        plan_aligned(target, offered, &request);
    } else if (!(offered & HP_BIT(step->code))) {
        request.entry = kind->role == HP_ROLE_RESIZES && (offered & HP_BIT(HP_OP_REALLOC))
                            ? HP_OP_REALLOC
                            : HP_OP_ALLOC;
    }
    request.impossible = request.size >= HP_IMPOSSIBLE;
    if (target->max_size && request.size > target->max_size)
        request.entry = HP_OP_NONE;
    return request;
}

static struct hp_reply ask_posix(const struct hp_malloc_family *family,
                                 const struct hp_request *request)
{
    static char untouched;
    void *block = &untouched;
    const int code = family->posix_memalign(&block, request->alignment, request->size);
    if (block == &untouched)
        return (struct hp_reply){NULL, code, HP_STORED_NOTHING};
    if (code == 0)
        return (struct hp_reply){block, code, HP_STORED_NOTHING};
    return (struct hp_reply){NULL, code, block ? HP_STORED_POINTER : HP_STORED_NULL};
}

static void *ask_standard(const struct hp_malloc_family *family, const struct hp_request *request,
                          void *old)
{
    switch (request->entry) {
    case HP_OP_ALLOC:
        return family->malloc(request->size);
    case HP_OP_CALLOC:
        return family->calloc(request->factor, request->unit);
    case HP_OP_REALLOCARRAY:
        return family->reallocarray(old, request->factor, request->unit);
    case HP_OP_ALIGNED_ALLOC:
        return family->aligned_alloc(request->alignment, request->size);
    case HP_OP_MEMALIGN:
        return family->memalign(request->alignment, request->size);
    default:
        return family->realloc(old, request->size);
    }
}

struct hp_reply hp_calls_ask(const struct hp_target *target, void *heap,
                             const struct hp_request *request, const struct hp_block *old)
{
    if (request->entry == HP_OP_POSIX_MEMALIGN)
        return ask_posix(target->standard, request);
    struct hp_reply reply = {0};
    if (target->standard)
        reply.block = ask_standard(target->standard, request, old ? old->start : NULL);
    else if (old)
        reply.block = target->resize(heap, old->start, old->size, request->size, old->alignment);
    else if (request->entry == HP_OP_CALLOC)
        reply.block = target->calloc(heap, request->factor, request->unit);
    else
        reply.block = target->alloc(heap, request->size, request->alignment);
    return reply;
}

/* C23 ties each sized free to the functions that may have made the block. */
void hp_calls_free(const struct hp_target *target, void *heap, const struct hp_block *block,
                   bool sized)
{
    const struct hp_malloc_family *family = target->standard;
    if (!family)
        target->free(heap, block->start, block->size, block->alignment);
    else if (sized && family->free_aligned_sized && block->entry == HP_OP_ALIGNED_ALLOC &&
             hp_is_power_of_two(block->alignment))
        family->free_aligned_sized(block->start, block->alignment, block->size);
    else if (sized && family->free_sized &&
             (block->entry == HP_OP_ALLOC || hp_op_kinds[block->entry].arg != HP_ARG_ALIGNMENT))
        family->free_sized(block->start, block->size);
    else
        family->free(block->start);
}
