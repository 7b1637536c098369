/* Sorts live blocks into the runtime's and the program's, and totals the program's by site.
 *
 * The runtime keeps stream buffers, locales and the like to the end, through no fault of the
 * program. Its blocks are the loader's, and all that can be reached from those or from its data. */
#define _POSIX_C_SOURCE 200809L
#include "leaks.h"
#include "next.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_SITES_LISTED = 50,
    SITE_CAPACITY = 512,
};

struct entry {
    struct hp_debug_block block; /* once totalled, `size` is that of all the site's blocks */
    size_t count;                /* of leaked blocks: 0 if the runtime holds this one */
    struct entry *next_unscanned;
};

struct census {
    struct entry *entries;
    size_t count;
    struct entry *unscanned;
};

static void enter(void *context, const struct hp_debug_block *block)
{
    struct census *census = context;
    census->entries[census->count++] = (struct entry){*block, 1, NULL};
}

static int order(uintptr_t left, uintptr_t right)
{
    return (left > right) - (left < right);
}

static int by_address(const void *left, const void *right)
{
    return order((uintptr_t)((const struct entry *)left)->block.start,
                 (uintptr_t)((const struct entry *)right)->block.start);
}

static int by_site(const void *left, const void *right)
{
    return order((uintptr_t)((const struct entry *)left)->block.site,
                 (uintptr_t)((const struct entry *)right)->block.site);
}

static int by_falling_size(const void *left, const void *right)
{
    return order(((const struct entry *)right)->block.size,
                 ((const struct entry *)left)->block.size);
}

static int holds_address(const void *key, const void *element)
{
    const uintptr_t address = *(const uintptr_t *)key;
    const struct hp_debug_block *block = &((const struct entry *)element)->block;
    return address - (uintptr_t)block->start < block->size
               ? 0
               : order(address, (uintptr_t)block->start);
}

static void excuse(struct census *census, struct entry *entry)
{
    if (entry && entry->count != 0) {
        entry->count = 0;
        entry->next_unscanned = census->unscanned;
        census->unscanned = entry;
    }
}

static void excuse_targets_in(struct census *census, const char *start, size_t size)
{
    uintptr_t word;
    for (size_t at = -(uintptr_t)start % sizeof word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, start + at, sizeof word);
        excuse(census,
               bsearch(&word, census->entries, census->count, sizeof(struct entry), holds_address));
    }
}

static void excuse_runtime(struct census *census, const struct hp_runtime_data *runtime)
{
    qsort(census->entries, census->count, sizeof(struct entry), by_address);
    for (size_t i = 0; i < runtime->count; i++)
        excuse_targets_in(census, runtime->extents[i].start, runtime->extents[i].size);
    for (size_t i = 0; i < census->count; i++)
        if (hp_site_is_in_loader(census->entries[i].block.site))
            excuse(census, &census->entries[i]);
    while (census->unscanned) {
        const struct entry *entry = census->unscanned;
        census->unscanned = entry->next_unscanned;
        excuse_targets_in(census, entry->block.start, entry->block.size);
    }
}

static void total_by_site(struct census *census, const struct hp_debug_snapshot *since)
{
    qsort(census->entries, census->count, sizeof(struct entry), by_site);
    size_t sites = 0;
    for (size_t i = 0; i < census->count; i++) {
        const struct entry *entry = &census->entries[i];
        if (entry->count == 0 || entry->block.serial <= since->allocations)
            continue;
        if (sites != 0 && census->entries[sites - 1].block.site == entry->block.site) {
            census->entries[sites - 1].block.size += entry->block.size;
            census->entries[sites - 1].count++;
        } else {
            census->entries[sites++] = *entry;
        }
    }
    census->count = sites;
    qsort(census->entries, census->count, sizeof(struct entry), by_falling_size);
}

/* `dprintf` would wait for the C library's list of streams, whose holder may be waiting for us. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...)
{
    char line[2 * SITE_CAPACITY];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const ssize_t written = write(STDERR_FILENO, line, strlen(line));
    (void)written; /* there is nowhere left to complain */
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void print(const struct census *census)
{
    size_t bytes = 0;
    size_t blocks = 0;
    for (size_t i = 0; i < census->count; i++) {
        const struct entry *entry = &census->entries[i];
        bytes += entry->block.size;
        blocks += entry->count;
        if (i >= MAX_SITES_LISTED)
            continue;
        char site[SITE_CAPACITY];
        hp_site_describe(entry->block.site, site, sizeof site);
        say("heapproof: leak: %zu byte%s in %zu block%s, allocated at %s\n", entry->block.size,
            plural(entry->block.size), entry->count, plural(entry->count), site);
    }
    if (census->count > 1)
        say("heapproof: never freed: %zu bytes in %zu blocks from %zu sites\n", bytes, blocks,
            census->count);
}

void hp_leaks_list(const struct hp_debug *debug, const struct hp_debug_snapshot *since,
                   const struct hp_runtime_data *runtime)
{
    const size_t live = hp_debug_take_snapshot(debug).live_blocks;
    struct census census = {.entries = hp_next()->calloc(live + 1, sizeof *census.entries)};
    if (!census.entries) {
        say("heapproof: no memory left to list the leaks\n");
        return;
    }
    hp_debug_walk(debug, NULL, enter, &census);
    excuse_runtime(&census, runtime);
    total_by_site(&census, since);
    print(&census);
    hp_next()->free(census.entries);
}
