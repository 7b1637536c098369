/* Writes and verifies what a block holds. Word i of the pattern is first + i * step. */
#include "model/contents.h"

#include "base/bits.h"
#include "base/die.h"

typedef uint64_t word __attribute__((aligned(1), may_alias));
typedef uint64_t pair __attribute__((vector_size(16), aligned(1), may_alias));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's low byte comes first");

enum {
    WORD = sizeof(word),
    PAIR = sizeof(pair),
    LINE = 4 * PAIR,
    END_BYTES = 256,
    MIN_STRIDE = 4096,
    LOG_SAMPLES = 3,
};

struct series {
    uint64_t first;
    uint64_t step;
};

static inline struct series series_of(struct hp_pattern pattern)
{
    const uint64_t first = pattern.key * HP_GOLDEN;
    return (struct series){first ^ first >> 32, pattern.key ? UINT64_C(0x1b2d3f4759657d8b) : 0};
}

/* The eight bytes from any offset. */
static inline uint64_t word_at(struct series series, size_t offset)
{
    const uint64_t low = series.first + offset / WORD * series.step;
    const unsigned shift = offset % WORD * 8;
    return low >> shift | (low + series.step) << 1 << (63 - shift);
}

unsigned char hp_contents_byte(struct hp_pattern pattern, size_t offset)
{
    return (unsigned char)word_at(series_of(pattern), offset);
}

/* Writes [from, to), where `from` is a multiple of WORD, or returns nonzero if it differs. The last
 * words overlap those before, which spares a loop over odd bytes. */
static inline __attribute__((always_inline)) uint64_t sweep(unsigned char *block, size_t from,
                                                            size_t to, struct series series,
                                                            bool writes)
{
    uint64_t wrong = 0;
    if (to - from < WORD) {
        for (uint64_t bytes = word_at(series, from); from < to; from++, bytes >>= 8) {
            if (writes)
                block[from] = (unsigned char)bytes;
            else
                wrong |= block[from] ^ (unsigned char)bytes;
        }
        return wrong;
    }
    const uint64_t first = series.first + from / WORD * series.step;
    const size_t ends[] = {HP_MAX(to, from + PAIR) - PAIR, to - WORD};
    const pair step = {2 * series.step, 2 * series.step};
    pair value = {first, first + series.step};
    pair differs = {0, 0};
    size_t at = from;
    for (; at + LINE < to; at += LINE) {
#pragma GCC unroll 4
        for (size_t i = 0; i < LINE; i += PAIR, value += step) {
            if (writes)
                *(pair *)(block + at + i) = value;
            else
                differs |= *(pair *)(block + at + i) ^ value;
        }
    }
    for (; at + PAIR < to; at += PAIR, value += step) {
        if (writes)
            *(pair *)(block + at) = value;
        else
            differs |= *(pair *)(block + at) ^ value;
    }
    for (size_t i = 0; i < HP_COUNT(ends); i++) {
        if (writes)
            *(word *)(block + ends[i]) = word_at(series, ends[i]);
        else
            wrong |= *(word *)(block + ends[i]) ^ word_at(series, ends[i]);
    }
    return wrong | differs[0] | differs[1];
}

static void write_range(unsigned char *block, size_t from, size_t to, struct series series)
{
    sweep(block, from, to, series, true);
}

static inline size_t verify_range(const unsigned char *block, size_t from, size_t to,
                                  struct series series, uint64_t *verified)
{
    *verified += to - from;
    if (sweep((unsigned char *)block, from, to, series, false) == 0)
        return HP_INTACT;
    while (from < to - 1 && block[from] == (unsigned char)word_at(series, from))
        from++;
    return from;
}

/* Powers of two, so that blocks of different sizes at one address share their samples, and calloc
 * is checked where an earlier block left marks. */
static size_t stride_of(size_t size, enum hp_depth depth)
{
    return depth == HP_DEPTH_ENDS ? size : HP_MAX(HP_BIT(hp_log2(size)) >> LOG_SAMPLES, MIN_STRIDE);
}

static size_t tail_of(size_t size)
{
    return size < END_BYTES ? 0 : (size - END_BYTES) / WORD * WORD;
}

void hp_contents_prepare_cut(unsigned char *block, size_t cut, struct hp_pattern pattern)
{
    if (pattern.depth != HP_DEPTH_WHOLE)
        write_range(block, tail_of(cut), cut, series_of(pattern));
}

void hp_contents_write(unsigned char *block, size_t size, struct hp_pattern pattern)
{
    const struct series series = series_of(pattern);
    if (pattern.depth == HP_DEPTH_WHOLE) {
        sweep(block, 0, size, series, true);
        return;
    }
    for (size_t at = 0; at < size; at += stride_of(size, pattern.depth))
        write_range(block, at, HP_MIN(at + (at ? LINE : END_BYTES), size), series);
    write_range(block, tail_of(size), size, series);
}

static size_t verify_samples(const unsigned char *block, size_t size, size_t kept,
                             struct hp_pattern pattern, uint64_t *verified)
{
    const struct series series = series_of(pattern);
    for (size_t at = 0; at < kept; at += stride_of(size, pattern.depth)) {
        const size_t end = HP_MIN(at + (at ? LINE : END_BYTES), kept);
        const size_t wrong = verify_range(block, at, end, series, verified);
        if (wrong != HP_INTACT)
            return wrong;
    }
    return verify_range(block, tail_of(kept), kept, series, verified);
}

size_t hp_contents_verify(const unsigned char *block, size_t size, size_t kept,
                          struct hp_pattern pattern, uint64_t *verified)
{
    if (pattern.depth != HP_DEPTH_WHOLE)
        return verify_samples(block, size, kept, pattern, verified);
    return verify_range(block, 0, kept, series_of(pattern), verified);
}

void hp_contents_junk(unsigned char *start, size_t size)
{
    write_range(start, 0, size, (struct series){UINT64_MAX / UINT8_MAX * HP_JUNK, 0});
}

void hp_contents_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    size_t at = 0;
    for (; at + PAIR <= size; at += PAIR)
        *(pair *)(to + at) = *(const pair *)(from + at);
    for (; at < size; at++)
        to[at] = from[at];
}
