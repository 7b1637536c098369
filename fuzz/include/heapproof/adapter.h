/* The adapter interface: how an allocator presents itself to the harness.
 *
 * Define one `const struct hp_target hp_target`. Only `name` and the calls to allocate and free are
 * required. The harness uses what is filled in and checks what is promised, and nothing else. */
#ifndef HEAPPROOF_ADAPTER_H
#define HEAPPROOF_ADAPTER_H

#include <heapproof/allocator.h>
#include <heapproof/misuse.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the harness lends to a heap; valid until `destroy`. It keeps books on `upstream` and
 * `pages`, which brings `in_bounds` and `nothing_lost`, and makes them refuse on a trace's word.
 * A target that sets `buffer_size` or `grows` is hosted: all its blocks must lie in this memory. */
struct hp_host {
    struct hp_allocator upstream;
    struct hp_pages pages;
    struct hp_oom_handler oom;       /* frees live blocks through `free` */
    struct hp_misuse_handler misuse; /* see `defence` */
    void *buffer;                    /* `buffer_size` bytes, 16-aligned; the harness's to free */
    unsigned variant;                /* below `variants`: which settings to run with */
};

/* Which free extents must serve a request. */
enum hp_fit {
    HP_FIT_NONE,      /* no promise */
    HP_FIT_SAME_SIZE, /* one of exactly the size needed */
    HP_FIT_LARGER,    /* any one that holds it */
    HP_FIT_MERGED,    /* any run of touching ones that holds it */
};

/* What a request takes out of a free extent. */
struct hp_need {
    size_t size;      /* headers and rounding included; 0 if free extents never serve it */
    size_t alignment; /* of the first of those bytes; 0 for any */
    size_t fetch;     /* unless 0, it fails only once the host has refused this much or less */
};

/* How an allocator answers one kind of misuse of one block. */
struct hp_defence {
    unsigned reports; /* a bit, 1u << kind, for each right report; 0 if it may go unseen */
    size_t reach;     /* underrun and overrun: how many bytes beside the usable ones are watched */
};

/* A walker enumerates and the harness judges. These calls do not return when something is broken,
 * so report a node before reading its links, and a stray link or a cycle needs no care. */
struct hp_walk;

/* The extents that follow belong to one list, and have from `min_size` to `max_size` bytes. A
 * request that one of them fits by the rule `before_fetch` takes nothing new from the host. */
void hp_walk_list(struct hp_walk *walk, size_t min_size, size_t max_size, enum hp_fit before_fetch);
void hp_walk_free(struct hp_walk *walk, const void *start, size_t size);
/* Bytes from the host that are neither free nor in a live block's `footprint`. */
void hp_walk_overhead(struct hp_walk *walk, const void *start, size_t size);
/* A fact that the allocator records twice: a back link, a bit, a count, a cookie. */
void hp_walk_agree(struct hp_walk *walk, const char *what, uint64_t recorded, uint64_t found);

/* The C library's allocation functions, under any names. NULL for those that are missing. */
struct hp_malloc_family {
    void *(*malloc)(size_t size);
    void (*free)(void *block);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    void *(*reallocarray)(void *block, size_t count, size_t size);
    void *(*aligned_alloc)(size_t alignment, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void *(*memalign)(size_t alignment, size_t size);
    size_t (*malloc_usable_size)(void *block);
    void (*free_sized)(void *block, size_t size);
    void (*free_aligned_sized)(void *block, size_t alignment, size_t size);
};

/* In every call, `size` and `alignment` are what the block was last asked with, and an
 * `alignment` of 0 means that none was asked. A failed request returns NULL. */
struct hp_target {
    const char *name;

    /* Runs once, first, on a copy of this structure, which it may complete. Returns NULL, or why
     * the target cannot run. */
    const char *(*setup)(struct hp_target *target);

    /* The heap. `init` makes a new one in `heap_size` bytes of junk that the harness provides, and
     * returns true, or false if the host refuses. It runs many times in one process, so it must
     * reset any static state too. Without `init` the heap is the process's own, and the harness
     * gets a new one by starting a new process. */
    size_t heap_size;
    size_t buffer_size;
    unsigned variants;
    bool (*init)(void *heap, const struct hp_host *host);
    void (*destroy)(void *heap); /* returns all to the host, live blocks too */

    /* The calls. Either these, or `standard`, which brings the promises of C and POSIX.
     * `free` does nothing in an arena. */
    void *(*alloc)(void *heap, size_t size, size_t alignment);
    void (*free)(void *heap, void *block, size_t size, size_t alignment);
    void *(*resize)(void *heap, void *block, size_t old_size, size_t new_size, size_t alignment);
    void *(*calloc)(void *heap, size_t count, size_t size);
    size_t (*usable_size)(void *heap, void *block);
    void (*trim)(void *heap);
    const struct hp_malloc_family *standard;

    /* The promises. */
    size_t alignment;                     /* of every block; a power of two */
    size_t (*alignment_for)(size_t size); /* instead, where it depends on the size */
    size_t max_alignment;                 /* the most that may be asked; 0 if none may */
    size_t max_size;                      /* the most that may be asked; 0 for any size */
    bool resize_keeps_alignment;
    bool resize_to_zero_frees; /* else NULL from that is a failure, which keeps the block */
    bool free_takes_null;
    bool thread_safe;
    bool grows;        /* from the host: a request of a sane size fails only when that refuses */
    bool calls_oom;    /* and only once `host->oom` has returned false */
    bool returns_idle; /* with all freed and trimmed, it holds at most `idle_bytes` of the host's */
    size_t idle_bytes;
    bool keeps_freed;       /* as an arena does, so that `bounded_growth` is not checked */
    bool reads_live_blocks; /* so they are not poisoned while the allocator runs */

    /* `lists_intact`: a walker, a self-check that returns NULL or what is wrong, or both. */
    void (*walk)(void *heap, struct hp_walk *walk);
    const char *(*check)(void *heap);
    bool merges_at_once; /* no two free extents touch */

    /* `nothing_lost`, with `walk` and a host: the bytes that a live block occupies, with headers. */
    size_t (*footprint)(void *heap, void *block, size_t size, size_t alignment);

    /* `no_needless_failure`, with `walk`. */
    struct hp_need (*need)(void *heap, size_t size, size_t alignment);
    enum hp_fit before_failure;

    /* `misuse_reported`: the harness commits the misuse, frees the block (after a write to a freed
     * block, calls `check`), and requires a report through `host->misuse` that names the block. */
    struct hp_defence (*defence)(enum hp_misuse_kind kind, size_t size, size_t alignment);
};

extern const struct hp_target hp_target;

#ifdef __cplusplus
}
#endif

#endif
