/* Names each logged block for as long as it lives, and writes a line for each call. */
#include "record/writer.h"

#include "base/bits.h"
#include "trace/trace.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

struct hp_named_block {
    uint64_t address; /* 0 in an empty slot */
    uint32_t process;
    uint32_t name;
};

enum {
    FIRST_CAPACITY = 1024,
    SLOTS_A_BLOCK = 4, /* at least; so a search seldom takes a second step */
    LOOK_AHEAD = 12,   /* events; hides the wait for a slot that is not in the cache */
    LONGEST_LINE = 96,
};

/* Between the two events of a realloc, a block goes by an address that no real block has. */
static uint64_t resizing_address(uint64_t event_index)
{
    return ~event_index;
}

static size_t home_of(const struct hp_writer *writer, uint64_t address, uint32_t process)
{
    const uint64_t key = address >> 3 ^ (uint64_t)process << 44;
    return (size_t)(key * HP_GOLDEN >> (64 - __builtin_ctzll(writer->capacity)));
}

static struct hp_named_block *find(const struct hp_writer *writer, uint64_t address,
                                   uint32_t process)
{
    for (size_t at = home_of(writer, address, process);; at = (at + 1) & (writer->capacity - 1)) {
        struct hp_named_block *slot = &writer->slots[at];
        if (slot->address == 0 || (slot->address == address && slot->process == process))
            return slot;
    }
}

/* Empties a slot, and places anew the entries that follow it without a gap. */
static void vacate(struct hp_writer *writer, struct hp_named_block *slot)
{
    slot->address = 0;
    const size_t mask = writer->capacity - 1;
    for (size_t at = (size_t)(slot - writer->slots); writer->slots[at = (at + 1) & mask].address;) {
        const struct hp_named_block moved = writer->slots[at];
        writer->slots[at].address = 0;
        *find(writer, moved.address, moved.process) = moved;
    }
}

static size_t table_size(size_t capacity)
{
    return capacity * sizeof(struct hp_named_block) + capacity / SLOTS_A_BLOCK * sizeof(uint32_t);
}

/* Every name is in use when the table grows, so there are no spare ones to move. */
static bool grow(struct hp_writer *writer)
{
    const size_t old_capacity = writer->capacity;
    const size_t capacity = old_capacity ? 2 * old_capacity : FIRST_CAPACITY;
    struct hp_named_block *old = writer->slots;
    struct hp_named_block *slots = mmap(NULL, table_size(capacity), PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slots == MAP_FAILED)
        return false;
    madvise(slots, table_size(capacity), MADV_HUGEPAGE);
    writer->slots = slots;
    writer->capacity = capacity;
    writer->spare_names = (uint32_t *)(slots + capacity);
    for (size_t at = 0; at < old_capacity; at++)
        if (old[at].address)
            *find(writer, old[at].address, old[at].process) = old[at];
    munmap(old, table_size(old_capacity));
    return true;
}

/* Lines are built by hand: with `fprintf`, writing them takes longer than the program's own work.
 * This may write eight bytes, however short the number. */
static char *put_number(char *at, uint64_t number)
{
    if (number >= 100000000)
        return at + sprintf(at, "%" PRIu64, number);
    /* Splits into halves, then pairs of digits, then digits, each in a lane of one word. The
     * products and shifts divide by 100 and by 10. */
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007f0000007f);
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & UINT64_C(0x000f000f000f000f);
    const uint64_t digits = tens | (pairs - 10 * tens) << 8;
    const int leading_zeros = __builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    const uint64_t text = htole64((digits | UINT64_C(0x3030303030303030)) >> 8 * leading_zeros);
    memcpy(at, &text, sizeof text);
    return at + sizeof text - leading_zeros;
}

static inline char *put(char *at, const char *words, uint64_t number)
{
    return put_number(stpcpy(at, words), number);
}

static char *end_line(struct hp_writer *writer, char *at)
{
    writer->operations++;
    *at = '\n';
    return at + 1;
}

static char *take_free(struct hp_writer *writer, char *at, struct hp_named_block *slot)
{
    if (slot->address == 0)
        return at; /* a block from before a fork, which the parent's trace owns */
    at = put(at, "free b", slot->name);
    writer->spare_names[writer->spare_count++] = slot->name;
    writer->live--;
    vacate(writer, slot);
    return end_line(writer, at);
}

static char *take_alloc(struct hp_writer *writer, char *at, const struct hp_event *event,
                        enum hp_event_kind kind, uint32_t process)
{
    if (writer->live == HP_MAX_LIVE) {
        writer->state = HP_WRITER_LIVE_LIMIT;
        return at;
    }
    const uint32_t name =
        writer->spare_count ? writer->spare_names[--writer->spare_count] : (uint32_t)writer->live;
    *find(writer, event->address, process) = (struct hp_named_block){event->address, process, name};
    writer->live++;

    at = put(at, "b", name);
    if (kind == HP_EVENT_CALLOC)
        at = put(put(at, " = calloc ", event->extra), " ", event->size);
    else
        at = put(at, " = alloc ", event->size);
    if (kind == HP_EVENT_ALLOC && event->extra != 0)
        at = put(at, " align ", UINT64_C(1) << (event->extra - 1) % 64);
    return end_line(writer, at);
}

/* Returns the block's slot, or NULL if no block has the address `from`. */
static const struct hp_named_block *readdress(struct hp_writer *writer, uint32_t process,
                                              uint64_t from, uint64_t to)
{
    struct hp_named_block *slot = find(writer, from, process);
    if (slot->address == 0)
        return NULL;
    const struct hp_named_block moved = {to, process, slot->name};
    vacate(writer, slot);
    slot = find(writer, to, process);
    *slot = moved;
    return slot;
}

/* For an event that gives the program a block, at an address that is not live. */
static char *take_result(struct hp_writer *writer, char *at, const struct hp_event *event,
                         enum hp_event_kind kind, uint32_t process)
{
    if (kind == HP_EVENT_ALLOC || kind == HP_EVENT_CALLOC)
        return take_alloc(writer, at, event, kind, process);
    const struct hp_named_block *block =
        readdress(writer, process, resizing_address(event->extra), event->address);
    if (kind == HP_EVENT_NOT_RESIZED)
        return at;
    if (!block)
        return take_alloc(writer, at, event, kind, process);
    at = put(put(put(at, "b", block->name), " = realloc b", block->name), " ", event->size);
    return end_line(writer, at);
}

/* Writes at most one line, and moves `*index` on if it is done with that event. */
static char *take_event(struct hp_writer *writer, char *at, const struct hp_event *event,
                        uint32_t tag, uint64_t *index)
{
    const enum hp_event_kind kind = (enum hp_event_kind)(tag % HP_EVENT_KINDS);
    const uint32_t process = tag / HP_EVENT_KINDS;
    struct hp_named_block *slot = find(writer, event->address, process);
    if (kind == HP_EVENT_FREE)
        at = take_free(writer, at, slot);
    else if (kind == HP_EVENT_RESIZING)
        readdress(writer, process, event->address, resizing_address(*index));
    else if (slot->address != 0) /* freed by a call that is not logged, such as `sdallocx` */
        return take_free(writer, at, slot);
    else
        at = take_result(writer, at, event, kind, process);
    ++*index;
    return at;
}

static void prefetch_slot(const struct hp_writer *writer, const struct hp_event *event)
{
    const uint32_t tag = atomic_load_explicit(&event->tag, memory_order_acquire);
    if (tag != HP_EVENT_UNWRITTEN)
        __builtin_prefetch(&writer->slots[home_of(writer, event->address, tag / HP_EVENT_KINDS)]);
}

static enum hp_writer_state state_before(struct hp_writer *writer, const struct hp_event *event,
                                         uint32_t tag)
{
    const uint32_t kind = tag % HP_EVENT_KINDS;
    if (event->address == 0 || tag < HP_EVENT_KINDS || kind == HP_EVENT_UNWRITTEN ||
        kind > HP_EVENT_NOT_RESIZED)
        return HP_WRITER_LOG_DAMAGED;
    if (writer->operations == writer->max_operations)
        return HP_WRITER_OPERATION_LIMIT;
    const bool is_full = writer->live == writer->capacity / SLOTS_A_BLOCK;
    return is_full && writer->live < HP_MAX_LIVE && !grow(writer) ? HP_WRITER_OUT_OF_MEMORY
                                                                  : HP_WRITER_OPEN;
}

uint64_t hp_writer_take(struct hp_writer *writer, const struct hp_event *batch, uint64_t first,
                        uint64_t end)
{
    char text[64 << 10];
    char *at = text;
    uint64_t index = first;
    while (index < end && writer->state == HP_WRITER_OPEN) {
        const struct hp_event *event = &batch[index % HP_LOG_BATCH];
        const uint32_t tag = atomic_load_explicit(&event->tag, memory_order_acquire);
        if (tag == HP_EVENT_UNWRITTEN)
            break;
        writer->state = state_before(writer, event, tag);
        if (writer->state != HP_WRITER_OPEN)
            break;
        if (end - index > LOOK_AHEAD)
            prefetch_slot(writer, event + LOOK_AHEAD);
        at = take_event(writer, at, event, tag, &index);
        if (at > text + sizeof text - LONGEST_LINE) {
            fwrite(text, 1, (size_t)(at - text), writer->out);
            at = text;
        }
    }
    fwrite(text, 1, (size_t)(at - text), writer->out);
    return index;
}
