/* A trace: the operations that are run on an allocator. docs/traces.md gives their meaning. */
#ifndef HP_TRACE_TRACE_H
#define HP_TRACE_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HP_MAX_OPS = 1 << 24,
    HP_MAX_LIVE = 1 << 22,
    HP_MAX_CALLS = 1 << 30, /* that a trace expands to */
    HP_THREADS = 4,
};

/* From this size up, a block is address space more than memory. */
#define HP_GIANT (UINT64_C(1) << 26)
/* More address space than the usual system has, and than any has. */
#define HP_UNMAPPABLE (UINT64_C(1) << 47)
#define HP_IMPOSSIBLE (UINT64_C(1) << 57)

/* Stored inputs hold these numbers, so new codes go at the end. */
enum hp_code {
    HP_OP_NONE,
    HP_OP_ALLOC,
    HP_OP_CALLOC,
    HP_OP_REALLOC,
    HP_OP_FREE,
    HP_OP_REFUSE,
    HP_OP_ALIGNED_ALLOC,
    HP_OP_POSIX_MEMALIGN,
    HP_OP_MEMALIGN,
    HP_OP_REALLOCARRAY,
    HP_OP_REALLOC_NULL,
    HP_OP_FREE_SIZED,
    HP_OP_FREE_NULL,
    HP_OP_FREE_ALL,
    HP_OP_TRIM,
    HP_OP_OFFER,
    HP_OP_REPEAT,
    HP_OP_END,
    HP_OP_THREAD,
    HP_OP_EXIT,
    HP_OP_RESTART,
    HP_OP_MISUSE,
    HP_OP_SOAK,
    HP_OP_CODES
};

/* Which of a name's blocks an operation takes. Stored inputs hold these numbers too. */
enum hp_pick {
    HP_PICK_ALL,
    HP_PICK_OLDEST,
    HP_PICK_NEWEST,
    HP_PICK_RANDOM,
    HP_PICK_EVERY,
    HP_PICKS
};

/* What an operation does to the blocks under its name. */
enum hp_role {
    HP_ROLE_NONE,
    HP_ROLE_MAKES,
    HP_ROLE_RESIZES,
    HP_ROLE_ENDS,
    HP_ROLE_MARKS,
};

/* What `arg` holds. */
enum hp_arg {
    HP_ARG_NONE,
    HP_ARG_ALIGNMENT,
    HP_ARG_FACTOR, /* of `size` */
    HP_ARG_OTHER,
};

struct hp_op_kind {
    /* The text form. Upper-case letters stand for fields: Size (may be a range), Number (in
     * `size`), Arg, From, Kind of misuse. A lower-case word in brackets introduces an optional Arg. */
    const char *syntax;
    enum hp_role role;
    enum hp_arg arg;
};

extern const struct hp_op_kind hp_op_kinds[HP_OP_CODES];
extern const char *const hp_pick_names[HP_PICKS];
extern const char *const hp_misuse_names[];

struct hp_op {
    uint8_t code;
    uint8_t pick;
    uint8_t seed;    /* of random sizes and picks */
    bool held;       /* set by `hp_trace_mark`: `from` may hold blocks already */
    uint32_t name;   /* under which the blocks are afterwards */
    uint32_t from;   /* and before: the same, unless a resize renames them */
    uint32_t count;  /* blocks made or picked, at least 1 */
    uint32_t spread; /* sizes are drawn from `size` to `size + spread` */
    uint32_t line;   /* in a text file, or 0 */
    uint64_t size;
    uint64_t arg;
};

struct hp_trace {
    struct hp_op *ops;
    size_t length;
    size_t capacity;
    char **names; /* by number, into `text`; NULL when they are b0, b1, ... */
    char *text;
};

static inline enum hp_role hp_op_role(const struct hp_op *op)
{
    return hp_op_kinds[op->code].role;
}

/* The plainest operation with that role. */
static inline uint8_t hp_plain_code(enum hp_role role)
{
    const uint8_t codes[] = {HP_OP_NONE, HP_OP_ALLOC, HP_OP_REALLOC, HP_OP_FREE, HP_OP_OFFER};
    return codes[role];
}

static inline bool hp_op_has_size(const struct hp_op *op)
{
    return hp_op_role(op) == HP_ROLE_MAKES || hp_op_role(op) == HP_ROLE_RESIZES;
}

/* Whether the operation closes an open `repeat`. */
static inline bool hp_op_closes_repeat(const struct hp_op *op)
{
    return op->code == HP_OP_END || op->code == HP_OP_REPEAT || op->code == HP_OP_SOAK;
}

/* One past the body of the `repeat` at `index`. */
size_t hp_repeat_end(const struct hp_op *ops, size_t length, size_t index);

/* Makes room for `added` operations in place of `removed` ones at `index`, and copies them in. */
void hp_trace_splice(struct hp_trace *trace, size_t index, size_t removed, const struct hp_op *ops,
                     size_t added);
void hp_trace_push(struct hp_trace *trace, struct hp_op op);
void hp_trace_clear(struct hp_trace *trace);

/* One more than the highest name. */
size_t hp_trace_name_count(const struct hp_trace *trace);

/* Sets `held` throughout. */
void hp_trace_mark(struct hp_trace *trace);

/* Gives the same calls a form that prints as valid text: drops what does nothing, closes each
 * `repeat`, and numbers the names in order. */
void hp_trace_tidy(struct hp_trace *trace);

#endif
