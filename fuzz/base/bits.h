/* Arithmetic on bits: logarithms, hashes and a small random generator. */
#ifndef HP_BASE_BITS_H
#define HP_BASE_BITS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HP_GOLDEN UINT64_C(0x9e3779b97f4a7c15)
#define HP_BIT(n) (UINT64_C(1) << (n))

/* Unlike the macros, these take arguments that draw random numbers. */
static inline uint64_t hp_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t hp_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint32_t hp_bit_if(bool condition, unsigned bit)
{
    return (uint32_t)condition << bit;
}

/* Rounded down, and 0 for 0. */
static inline unsigned hp_log2(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value | 1);
}

static inline bool hp_is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

static inline uint64_t hp_round_up(uint64_t value, uint64_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* Stored traces draw their sizes through this function and `hp_scale`: neither may change. */
static inline uint64_t hp_mix(uint64_t value)
{
    value = (value + 1) * HP_GOLDEN;
    return (value ^ value >> 29) * HP_GOLDEN;
}

/* Maps a hash to [0, limit), for a limit of at most 2^32. */
static inline uint64_t hp_scale(uint64_t hash, uint64_t limit)
{
    return (hash >> 32) * limit >> 32;
}

static inline uint64_t hp_hash(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = (hash + ((const uint8_t *)bytes)[i]) * HP_GOLDEN;
    return hp_mix(hash);
}

static inline uint64_t hp_below(uint64_t *random, uint64_t limit)
{
    *random += HP_GOLDEN;
    return hp_scale(hp_mix(*random), limit);
}

static inline bool hp_one_in(uint64_t *random, uint64_t odds)
{
    return hp_below(random, odds) == 0;
}

#endif
