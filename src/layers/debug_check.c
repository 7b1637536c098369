/* Looks at a debug heap without changing it, and puts what is wrong into words. */
#include "debug_block.h"
#include "debug_set.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum {
    SITE_CAPACITY = 512,
    LINE_CAPACITY = 3 * SITE_CAPACITY
};

struct line {
    size_t length;
    char text[LINE_CAPACITY];
};

__attribute__((format(printf, 2, 3))) static void append(struct line *line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text + line->length, sizeof line->text - line->length, format, arguments);
    va_end(arguments);
    line->length = strlen(line->text);
}

static void append_site(struct line *line, const struct hp_debug *debug, const char *event,
                        const void *site)
{
    if (!site)
        return;
    char text[SITE_CAPACITY] = "";
    if (debug->settings.describe)
        debug->settings.describe(site, text, sizeof text);
    append(line, ", %s at %s", event, debug->settings.describe ? text : (const char *)site);
}

static void append_block(struct line *line, const struct hp_debug *debug,
                         const struct hp_debug_header *header)
{
    append(line, "block #%" PRIu64 " (%zu bytes at %p)", header->serial, header->size,
           (void *)hp_debug_payload_of(header));
    append_site(line, debug, "allocated", header->site);
    append_site(line, debug, "freed", header->free_site);
}

static _Noreturn void report(const struct hp_debug *debug, enum hp_misuse_kind kind,
                             const void *block, const void *byte, const struct line *line)
{
    const struct hp_misuse misuse = {kind, block, byte, line->text};
    debug->settings.misuse.report(debug->settings.misuse.context, &misuse);
    __builtin_trap(); /* a handler must not return */
}

__attribute__((cold, noinline)) static _Noreturn void
report_byte(const struct hp_debug *debug, const struct hp_debug_header *header,
            const unsigned char *byte, unsigned char pattern)
{
    const unsigned char *payload = hp_debug_payload_of(header);
    const enum hp_misuse_kind beside = byte < payload ? HP_MISUSE_UNDERRUN : HP_MISUSE_OVERRUN;
    const char *name = byte < payload ? "underrun" : "overrun";
    struct line line = {0};
    append(&line, "%s: 0x%02x in place of 0x%02x at byte %td of ",
           header->is_freed ? "write after free" : name, *byte, pattern, byte - payload);
    append_block(&line, debug, header);
    report(debug, header->is_freed ? HP_MISUSE_WRITE_AFTER_FREE : beside, payload, byte, &line);
}

/* A cache line's worth of bytes, at any address. */
typedef uint64_t stripe
    __attribute__((vector_size(4 * sizeof(hp_debug_lane)), aligned(1), may_alias));

static inline bool is_zero(hp_debug_lane lane)
{
    _Static_assert(sizeof lane == 2 * sizeof lane[0], "a lane is two words");
    return (lane[0] | lane[1]) == 0;
}

/* Zero if each word of the stripe at `bytes` is `whole`. */
static inline hp_debug_lane damage_in(const unsigned char *bytes, uint64_t whole)
{
    const stripe wrong = *(const stripe *)bytes ^ whole;
    return (hp_debug_lane){wrong[0], wrong[1]} | (hp_debug_lane){wrong[2], wrong[3]} |
           (hp_debug_lane){wrong[4], wrong[5]} | (hp_debug_lane){wrong[6], wrong[7]};
}

static bool is_filled(const unsigned char *bytes, size_t count, unsigned char pattern)
{
    /* All are equal to the first exactly when each is equal to the next. */
    if (count < sizeof(stripe))
        return count == 0 || (bytes[0] == pattern && memcmp(bytes, bytes + 1, count - 1) == 0);
    const uint64_t whole = hp_debug_lane_of(pattern)[0];
    const unsigned char *last = bytes + count - sizeof(stripe);
    hp_debug_lane damage = damage_in(last, whole);
    for (; bytes < last; bytes += sizeof(stripe))
        damage |= damage_in(bytes, whole);
    return is_zero(damage);
}

static void check_pattern(const struct hp_debug *debug, const struct hp_debug_header *header,
                          const unsigned char *bytes, size_t count, unsigned char pattern)
{
    if (is_filled(bytes, count, pattern))
        return;
    for (size_t at = 0; at < count; at++)
        if (bytes[at] != pattern)
            report_byte(debug, header, bytes + at, pattern);
}

static inline void check_guard(const struct hp_debug *debug, const struct hp_debug_header *header,
                               const unsigned char *guard)
{
    if (!is_zero(*(const hp_debug_lane *)guard ^ hp_debug_lane_of(HP_DEBUG_GUARD_BYTE)))
        check_pattern(debug, header, guard, HP_DEBUG_GUARD_SIZE, HP_DEBUG_GUARD_BYTE);
}

static inline bool is_sealed(const struct hp_debug_header *header)
{
    return header->seal == hp_debug_seal_of(header);
}

/* The block that ends nearest below `address` or holds it, of those with a header to trust. */
static const struct hp_debug_header *block_below(const struct hp_debug *debug, const void *address)
{
    const struct hp_debug_header *nearest = NULL;
    for (size_t slot = 0; slot < debug->known.capacity; slot++) {
        const struct hp_block_entry *window = &debug->known.slots[slot];
        for (const struct hp_debug_header *payload = NULL;
             (payload = hp_set_next(window, payload));) {
            if ((uintptr_t)payload < (uintptr_t)address &&
                (uintptr_t)payload > (uintptr_t)nearest && is_sealed(payload - 1))
                nearest = payload - 1;
        }
    }
    return nearest;
}

__attribute__((cold, noinline)) static _Noreturn void
report_header(const struct hp_debug *debug, const struct hp_debug_header *header)
{
    /* A long overrun of the block below ends here too, and then that block is the one to name. */
    const struct hp_debug_header *below = block_below(debug, header);
    if (below)
        check_guard(debug, below, hp_debug_payload_of(below) + below->size);
    struct line line = {0};
    append(&line,
           "underrun: the header of the block at %p is overwritten, %d to %zu bytes before it",
           (void *)hp_debug_payload_of(header), HP_DEBUG_GUARD_SIZE + 1, sizeof *header);
    report(debug, HP_MISUSE_UNDERRUN, hp_debug_payload_of(header), NULL, &line);
}

void hp_debug_check_block(const struct hp_debug *debug, const struct hp_debug_header *header)
{
    if (!is_sealed(header))
        report_header(debug, header);
    /* A walk and the quarantine both come to that block next, and it has long been untouched. */
    __builtin_prefetch(header->newer);
    check_guard(debug, header, header->guard);
    if (header->is_freed)
        check_pattern(debug, header, hp_debug_payload_of(header),
                      hp_debug_filled_size(debug, header->size), HP_DEBUG_FREED_BYTE);
    check_guard(debug, header, hp_debug_payload_of(header) + header->size);
}

__attribute__((cold, noinline)) static _Noreturn void
report_foreign(const struct hp_debug *debug, const void *pointer, const char *use)
{
    struct line line = {0};
    append(&line, "foreign pointer: %s of %p, which ", use, pointer);
    const struct hp_debug_header *below = block_below(debug, pointer);
    const size_t offset = below ? (uintptr_t)pointer - (uintptr_t)hp_debug_payload_of(below) : 0;
    if (below && offset <= below->size) {
        append(&line, "is byte %zu of ", offset);
        append_block(&line, debug, below);
    } else {
        append(&line, "this heap never gave out, or took back long ago");
    }
    report(debug, HP_MISUSE_FOREIGN_POINTER, pointer, NULL, &line);
}

__attribute__((cold, noinline)) static _Noreturn void
report_freed(const struct hp_debug *debug, const struct hp_debug_header *header, const char *use)
{
    struct line line = {0};
    append(&line, "double free: %s of the freed ", use);
    append_block(&line, debug, header);
    report(debug, HP_MISUSE_DOUBLE_FREE, hp_debug_payload_of(header), NULL, &line);
}

struct hp_debug_header *hp_debug_check_live(const struct hp_debug *debug, const void *block,
                                            const char *use)
{
    if (!hp_set_has(&debug->known, block))
        report_foreign(debug, block, use);
    struct hp_debug_header *header = (struct hp_debug_header *)block - 1;
    hp_debug_check_block(debug, header);
    if (header->is_freed)
        report_freed(debug, header, use);
    return header;
}

void hp_debug_report_size(const struct hp_debug *debug, const struct hp_debug_header *header,
                          size_t size, size_t alignment)
{
    struct line line = {0};
    if (size != header->size)
        append(&line, "wrong size: %zu given for ", size);
    else
        append(&line, "wrong size: alignment %zu given for the %zu-aligned ", alignment,
               hp_debug_alignment_of(header));
    append_block(&line, debug, header);
    report(debug, HP_MISUSE_WRONG_SIZE, hp_debug_payload_of(header), NULL, &line);
}

size_t hp_debug_size(const struct hp_debug *debug, const void *block)
{
    return hp_debug_check_live(debug, block, "size query")->size;
}

static void check_list(const struct hp_debug *debug, const struct hp_debug_list *list)
{
    for (const struct hp_debug_header *header = list->oldest; header; header = header->newer)
        hp_debug_check_block(debug, header);
}

void hp_debug_check(const struct hp_debug *debug)
{
    check_list(debug, &debug->live);
    check_list(debug, &debug->quarantine);
}

/* Checks that header and all that are newer, so their links are safe to follow. */
static const struct hp_debug_header *oldest_since(const struct hp_debug *debug,
                                                  const struct hp_debug_snapshot *since)
{
    const struct hp_debug_header *oldest = NULL;
    for (const struct hp_debug_header *at = debug->live.newest; at; at = at->older) {
        if (!is_sealed(at))
            report_header(debug, at);
        if (since && at->serial <= since->allocations)
            break;
        oldest = at;
    }
    return oldest;
}

void hp_debug_walk(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                   void (*visit)(void *context, const struct hp_debug_block *block), void *context)
{
    for (const struct hp_debug_header *at = oldest_since(debug, since); at; at = at->newer)
        visit(context,
              &(struct hp_debug_block){hp_debug_payload_of(at), at->size, at->serial, at->site});
}

size_t hp_debug_list_leaks(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                           FILE *out)
{
    size_t count = 0;
    for (const struct hp_debug_header *at = oldest_since(debug, since); at; at = at->newer) {
        struct line line = {0};
        append_block(&line, debug, at);
        (void)fprintf(out, "heapproof: leak: %s\n", line.text);
        count++;
    }
    return count;
}

struct hp_debug_snapshot hp_debug_take_snapshot(const struct hp_debug *debug)
{
    return debug->now;
}

struct hp_debug_difference hp_debug_compare(const struct hp_debug_snapshot *before,
                                            const struct hp_debug_snapshot *after)
{
    const uint64_t allocations = after->allocations - before->allocations;
    return (struct hp_debug_difference){
        .allocations = allocations,
        .frees = allocations + before->live_blocks - after->live_blocks,
        .live_bytes = (ptrdiff_t)after->live_bytes - (ptrdiff_t)before->live_bytes,
    };
}
