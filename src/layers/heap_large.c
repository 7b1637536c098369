/* Passes large blocks to the upstream, and keeps them in a hash table with linear probing. */
#include "heap_large.h"

#define MIN_CAPACITY 16
#define SLOT_ALIGNMENT _Alignof(struct hp_large_block)

static size_t home_of(const struct hp_large_table *table, const void *address)
{
    const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    const uint64_t hash = (uint64_t)((uintptr_t)address / HP_HEAP_GRANULE) * golden_ratio;
    return (size_t)(hash >> (64 - __builtin_ctzll(table->capacity)));
}

/* The slot that holds `address`, or else the empty one where it belongs. */
static struct hp_large_block *probe(const struct hp_large_table *table, const void *address)
{
    size_t slot = home_of(table, address);
    while (table->slots[slot].address != NULL && table->slots[slot].address != address)
        slot = (slot + 1) & (table->capacity - 1);
    return &table->slots[slot];
}

static void insert(struct hp_large_table *table, struct hp_large_block block)
{
    *probe(table, block.address) = block;
    table->count++;
    table->bytes += block.size;
}

/* Moves later entries back into the hole, so that no probe stops short of them. */
static void erase(struct hp_large_table *table, const struct hp_large_block *entry)
{
    const size_t mask = table->capacity - 1;
    size_t hole = (size_t)(entry - table->slots);
    table->count--;
    table->bytes -= entry->size;
    for (size_t slot = (hole + 1) & mask; table->slots[slot].address; slot = (slot + 1) & mask) {
        const size_t home = home_of(table, table->slots[slot].address);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            table->slots[hole] = table->slots[slot];
            hole = slot;
        }
    }
    table->slots[hole].address = NULL;
}

static void free_slots(const struct hp_allocator *upstream, const struct hp_large_table *table)
{
    if (table->slots != NULL)
        upstream->free(upstream->context, table->slots, table->capacity * sizeof *table->slots,
                       SLOT_ALIGNMENT);
}

/* If the upstream refuses, the table stays as it was. */
static bool rehash(struct hp_heap *heap, size_t capacity)
{
    const struct hp_large_table old = heap->large;
    struct hp_large_block *slots =
        heap->upstream.alloc(heap->upstream.context, capacity * sizeof *slots, SLOT_ALIGNMENT);
    if (slots == NULL)
        return false;
    for (size_t slot = 0; slot < capacity; slot++)
        slots[slot].address = NULL;
    heap->large = (struct hp_large_table){.slots = slots, .capacity = capacity};
    for (size_t slot = 0; slot < old.capacity; slot++) {
        if (old.slots[slot].address != NULL)
            insert(&heap->large, old.slots[slot]);
    }
    free_slots(&heap->upstream, &old);
    return true;
}

/* Keeps the table from an eighth to a half full. Only an allocation comes here, so that freeing
 * never asks for memory. */
static bool make_room(struct hp_heap *heap)
{
    const size_t count = heap->large.count + 1;
    const bool fits = 2 * count <= heap->large.capacity;
    if (fits && (heap->large.capacity == MIN_CAPACITY || 8 * count >= heap->large.capacity))
        return true;
    size_t capacity = MIN_CAPACITY;
    while (capacity < 3 * count)
        capacity *= 2;
    return rehash(heap, capacity) || fits;
}

struct hp_large_block *hp_large_find(const struct hp_heap *heap, const void *address)
{
    if (heap->large.count == 0)
        return NULL;
    struct hp_large_block *entry = probe(&heap->large, address);
    return entry->address != NULL ? entry : NULL;
}

void *hp_large_alloc(struct hp_heap *heap, size_t size, size_t alignment)
{
    if (size > PTRDIFF_MAX || !make_room(heap))
        return NULL;
    void *block = heap->upstream.alloc(heap->upstream.context, size, alignment);
    if (block != NULL)
        insert(&heap->large, (struct hp_large_block){block, size, alignment});
    return block;
}

void *hp_large_resize(struct hp_heap *heap, struct hp_large_block *entry, size_t size)
{
    if (size > PTRDIFF_MAX)
        return NULL;
    const struct hp_large_block old = *entry;
    void *block =
        heap->upstream.resize(heap->upstream.context, old.address, old.size, size, old.alignment);
    if (block != NULL) {
        erase(&heap->large, entry);
        insert(&heap->large, (struct hp_large_block){block, size, old.alignment});
    }
    return block;
}

void hp_large_free(struct hp_heap *heap, struct hp_large_block *entry)
{
    const struct hp_large_block old = *entry;
    erase(&heap->large, entry);
    heap->upstream.free(heap->upstream.context, old.address, old.size, old.alignment);
    if (heap->large.count == 0 && heap->large.capacity > MIN_CAPACITY)
        hp_large_free_all(heap);
}

void hp_large_free_all(struct hp_heap *heap)
{
    for (size_t slot = 0; slot < heap->large.capacity; slot++) {
        const struct hp_large_block *entry = &heap->large.slots[slot];
        if (entry->address != NULL)
            heap->upstream.free(heap->upstream.context, entry->address, entry->size,
                                entry->alignment);
    }
    free_slots(&heap->upstream, &heap->large);
    heap->large = (struct hp_large_table){0};
}
