/* The rules of C and POSIX for the malloc family: bad arguments, size zero and errno. */
#include "family.h"

#include "chosen.h"
#include "heap.h"
#include "tiers.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void *fail(int error)
{
    if (!QUIRK(no_errno))
        errno = error;
    return NULL;
}

static bool is_power_of_two(size_t value)
{
    return value && !(value & (value - 1));
}

static bool is_declined(size_t size)
{
    return QUIRK(null_for_size_zero) && size == 0;
}

static void *try_alloc(size_t size, size_t alignment, bool zero)
{
    if (size > PTRDIFF_MAX && !FAULT(page_rounding_wraps))
        return NULL;
    char *block = heap.alloc(size, alignment, zero);
    if (FAULT(tiny_alignment_writes_before_block) && block && alignment > 1 &&
        alignment < sizeof block && tier_of(block) == TIER_SLAB)
        memset(block - alignment, 0, alignment);
    if (QUIRK(errno_set_on_success) && block)
        errno = ENOMEM;
    return block;
}

static void *alloc(size_t size, size_t alignment, bool zero)
{
    if (is_declined(size))
        return NULL;
    void *block = try_alloc(size, alignment, zero);
    return block ? block : fail(ENOMEM);
}

void *family_malloc(size_t size)
{
    return alloc(size, 1, false);
}

void family_free(void *block)
{
    if (block)
        heap.free(block);
}

void *family_calloc(size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) && !FAULT(calloc_product_wraps))
        return FAULT(calloc_overflow_sets_no_errno) ? NULL : fail(ENOMEM);
    if (FAULT(calloc_of_no_elements_aborts) && count == 0 && size > 0)
        abort();
    uint32_t narrow = 0;
    if (FAULT(calloc_factors_cut_to_32_bits))
        return __builtin_mul_overflow((uint32_t)count, (uint32_t)size, &narrow)
                   ? fail(ENOMEM)
                   : alloc(narrow, 1, true);
    return alloc(total, 1, true);
}

void *family_realloc(void *block, size_t size)
{
    if (!block)
        return family_malloc(size);
    if (size == 0 && !QUIRK(realloc_to_zero_stays_live)) {
        if (!FAULT(realloc_to_zero_leaks))
            heap.free(block);
        return NULL;
    }
    const bool wraps = FAULT(realloc_size_plus_tag_wraps) && size > SIZE_MAX - 2 * GRAIN &&
                       tier_of(block) == TIER_SPAN;
    if (wraps)
        return span_resize(block, size) ? block : fail(ENOMEM);
    if (size > PTRDIFF_MAX)
        return fail(ENOMEM);
    void *resized = heap.resize(block, size);
    return resized || FAULT(failed_realloc_sets_no_errno) ? resized : fail(ENOMEM);
}

void *family_reallocarray(void *block, size_t count, size_t size)
{
    size_t total = 0;
    if (__builtin_mul_overflow(count, size, &total) &&
        !(FAULT(reallocarray_wraps_to_zero) && total == 0))
        return fail(ENOMEM);
    return family_realloc(block, total);
}

void *family_aligned_alloc(size_t alignment, size_t size)
{
    if (!is_power_of_two(alignment))
        return fail(EINVAL);
    if (QUIRK(choosy_aligned_alloc) && (alignment < sizeof(void *) || size % alignment != 0))
        return fail(EINVAL);
    if (FAULT(size_plus_alignment_wraps))
        size = round_up(size, alignment);
    return alloc(size, alignment, false);
}

int family_posix_memalign(void **block, size_t alignment, size_t size)
{
    if (FAULT(any_pointer_multiple_accepted) && alignment && alignment % sizeof(void *) == 0)
        alignment &= -alignment;
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return FAULT(bad_alignment_gives_enomem) ? ENOMEM : EINVAL;
    if (FAULT(empty_page_aligned_request_aborts) && size == 0 && alignment >= PAGE)
        abort();
    void *result = is_declined(size) ? NULL : try_alloc(size, alignment, false);
    const int error = result || is_declined(size) ? 0 : ENOMEM;
    if (!error || FAULT(failed_posix_memalign_stores_null))
        *block = result;
    return error;
}

void *family_memalign(size_t alignment, size_t size)
{
    return is_power_of_two(alignment) ? alloc(size, alignment, false) : fail(EINVAL);
}

void *family_valloc(size_t size)
{
    return alloc(size, PAGE, false);
}

void *family_pvalloc(size_t size)
{
    return size > PTRDIFF_MAX ? fail(ENOMEM) : family_valloc(round_up(size, PAGE));
}

size_t family_malloc_usable_size(void *block)
{
    return block ? heap.usable(block) : 0;
}

void family_free_sized(void *block, size_t size)
{
    if (block && heap.free_sized)
        heap.free_sized(block, size);
    else
        family_free(block);
}

void family_free_aligned_sized(void *block, size_t alignment, size_t size)
{
    (void)alignment;
    family_free_sized(block, size);
}
