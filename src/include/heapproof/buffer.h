/* An upstream that serves blocks out of one fixed buffer, and needs no operating system.
 *
 * A block costs its size rounded up to HP_BUFFER_GRAIN and nothing else. Freed blocks merge at
 * once, and a request fails only when no free stretch holds it, with room for the worst gap if it
 * is aligned to more than a grain. A call takes time logarithmic in the number of free stretches.
 * A buffer is not thread-safe. */
#ifndef HEAPPROOF_BUFFER_H
#define HEAPPROOF_BUFFER_H

#include <heapproof/allocator.h>

#include <stdint.h>

#define HP_BUFFER_GRAIN ((size_t)16)

struct hp_extent;

/* The fields are private. */
struct hp_buffer {
    struct hp_extent *grains;
    uint32_t root;
};

#ifdef __cplusplus
extern "C" {
#endif

/* Uses the whole, aligned grains in `size` bytes at `memory`, up to 64 GiB of them. The memory
 * stays the caller's, and there is nothing to destroy. */
void hp_buffer_init(struct hp_buffer *buffer, void *memory, size_t size);

/* The buffer as an upstream. `buffer` must stay where it is while the result is in use. */
struct hp_allocator hp_buffer_allocator(struct hp_buffer *buffer);

/* The largest request, aligned to a grain or less, that would succeed; 0 when the buffer is full. */
size_t hp_buffer_largest(const struct hp_buffer *buffer);

#ifdef __cplusplus
}
#endif

#endif
