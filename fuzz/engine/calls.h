/* Turns a step into a call that the target has, and makes that call. */
#ifndef HP_ENGINE_CALLS_H
#define HP_ENGINE_CALLS_H

#include "base/bits.h"
#include "model/model.h"
#include "trace/expand.h"

/* What posix_memalign did, beside the block. */
struct hp_reply {
    void *block;
    int code;
    enum {
        HP_STORED_NOTHING,
        HP_STORED_NULL,
        HP_STORED_POINTER
    } stored; /* though it failed */
};

/* The operations that the target has a function of its own for, a bit each. */
uint32_t hp_calls_offered(const struct hp_target *target);

/* An address in the program or library that holds the allocator. */
static inline uintptr_t hp_calls_home(const struct hp_target *target)
{
    return target->standard ? (uintptr_t)target->standard->malloc : (uintptr_t)target->alloc;
}

/* The nearest call that the target has. Its entry is HP_OP_NONE where the target may not be asked. */
struct hp_request hp_calls_plan(const struct hp_target *target, uint32_t offered,
                                const struct hp_step *step);

static inline bool hp_calls_valid_alignment(const struct hp_request *request)
{
    if (request->entry == HP_OP_ALLOC || hp_op_kinds[request->entry].arg != HP_ARG_ALIGNMENT)
        return true;
    return hp_is_power_of_two(request->alignment) &&
           (request->entry != HP_OP_POSIX_MEMALIGN || request->alignment >= sizeof(void *));
}

/* `old` is the block to resize, or NULL. */
struct hp_reply hp_calls_ask(const struct hp_target *target, void *heap,
                             const struct hp_request *request, const struct hp_block *old);
void hp_calls_free(const struct hp_target *target, void *heap, const struct hp_block *block,
                   bool sized);

#endif
