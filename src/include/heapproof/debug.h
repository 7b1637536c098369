/* The debug heap: a layer over any allocator that names a caller's mistakes and lists its leaks.
 *
 * No function here is thread-safe. Each takes constant time, apart from filling and checking the
 * block itself, unless it says otherwise. A mistake goes to the misuse handler. */
#ifndef HEAPPROOF_DEBUG_H
#define HEAPPROOF_DEBUG_H

#include <heapproof/allocator.h>
#include <heapproof/block_table.h>
#include <heapproof/misuse.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    HP_DEBUG_GUARD_SIZE = 16, /* on each side of a block */
    HP_DEBUG_ALIGNMENT = 16,  /* of every block */
    HP_DEBUG_NEW_BYTE = 0xcd,
    HP_DEBUG_FREED_BYTE = 0xdd,
    HP_DEBUG_GUARD_BYTE = 0xfd,
};

/* A site says where a call was made. This one is the text "FILE:LINE". */
#define HP_HERE __FILE__ ":" HP_DEBUG_TEXT(__LINE__)
#define HP_DEBUG_TEXT(number) HP_DEBUG_QUOTE(number)
#define HP_DEBUG_QUOTE(number) #number

/* A member left at zero takes its default. */
struct hp_debug_settings {
    struct hp_misuse_handler misuse; /* hp_misuse_abort */
    /* Freed blocks are held back and watched while they take no more than this: 4 MiB. The latest
     * one is held whatever its size. */
    size_t quarantine_bytes;
    /* Only so many bytes at the start of a block are filled, and watched once it is freed: 1 MiB. */
    size_t fill_bytes;
    /* Writes a site as a string. By default a site is a string that outlives the heap. */
    void (*describe)(const void *site, char *text, size_t capacity);
};

struct hp_debug_snapshot {
    uint64_t allocations; /* so far, which is also the latest block's serial number */
    size_t live_blocks;
    size_t live_bytes;
    size_t peak_bytes;
};

struct hp_debug_difference {
    uint64_t allocations;
    uint64_t frees;
    ptrdiff_t live_bytes;
};

struct hp_debug_block {
    void *start;
    size_t size;
    uint64_t serial; /* 1 for the first block; a resize makes a new one */
    const void *site;
};

/* The members of these two are private. */
struct hp_debug_list {
    struct hp_debug_header *oldest, *newest;
};

struct hp_debug {
    struct hp_allocator upstream;
    struct hp_debug_settings settings;
    struct hp_debug_snapshot now;
    struct hp_debug_list live, quarantine;
    size_t quarantined_bytes;
    struct hp_block_table known; /* the payloads of the blocks on both lists */
    bool is_asking;              /* for a block, so the table's room for it must stay */
};

/* Copies `upstream` and `settings`; the second may be NULL. Takes no memory and cannot fail. */
void hp_debug_init(struct hp_debug *debug, const struct hp_allocator *upstream,
                   const struct hp_debug_settings *settings);

/* Checks every block and returns it to the upstream, live or not. Linear time. */
void hp_debug_destroy(struct hp_debug *debug);

/* `alignment` is a power of two, or 0 for none; `site` may be NULL. Returns NULL when the upstream
 * refuses even after the quarantine has been given back to it. */
void *hp_debug_alloc(struct hp_debug *debug, size_t size, size_t alignment, const void *site);

/* The result has `alignment`, whatever the block had. A block of up to 16 KiB always moves, so that
 * a stale pointer shows. Returns NULL, and leaves the block whole, when it fails. */
void *hp_debug_resize(struct hp_debug *debug, void *block, size_t size, size_t alignment,
                      const void *site);

/* Both accept NULL. The second also requires the size and alignment that the block was given. */
void hp_debug_free(struct hp_debug *debug, void *block, const void *site);
void hp_debug_free_sized(struct hp_debug *debug, void *block, size_t size, size_t alignment,
                         const void *site);

/* The size that a live block was asked with. */
size_t hp_debug_size(const struct hp_debug *debug, const void *block);

/* Checks the guards of every block, and the contents of the quarantined ones. Linear time. */
void hp_debug_check(const struct hp_debug *debug);

/* Checks the quarantined blocks and returns them to the upstream. Linear in their number. The
 * upstream's out-of-memory handler may call it. */
void hp_debug_trim(struct hp_debug *debug);

struct hp_debug_snapshot hp_debug_take_snapshot(const struct hp_debug *debug);
struct hp_debug_difference hp_debug_compare(const struct hp_debug_snapshot *before,
                                            const struct hp_debug_snapshot *after);

/* Visits, oldest first, the live blocks that were allocated after `since`, or all if that is NULL.
 * `visit` must not change this heap. Linear in their number. */
void hp_debug_walk(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                   void (*visit)(void *context, const struct hp_debug_block *block), void *context);

/* Prints a line for each block that `hp_debug_walk` visits, and returns how many there were. */
size_t hp_debug_list_leaks(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                           FILE *out);

/* This heap as the upstream of another layer. Its frees are sized, and its calls have no site. */
struct hp_allocator hp_debug_allocator(struct hp_debug *debug);

#ifdef __cplusplus
}
#endif

#endif
