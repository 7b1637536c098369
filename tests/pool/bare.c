/* Runs the pool on a 16 KiB buffer, in an x86 Linux program with no C library at all.
 * The exit status is the number of the first check that failed. */
#include <heapproof/buffer.h>
#include <heapproof/pool.h>

enum {
    BUFFER_SIZE = 16 * 1024
};

/* What a compiler expects of any freestanding environment. */
void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
void *memmove(void *to, const void *from, size_t size);
void _start(void);

void *memmove(void *to, const void *from, size_t size)
{
    for (size_t done = 0; done < size; done++) {
        const size_t i = (uintptr_t)to < (uintptr_t)from ? done : size - 1 - done;
        ((volatile char *)to)[i] = ((const char *)from)[i];
    }
    return to;
}

void *memcpy(void *to, const void *from, size_t size)
{
    return memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = (char)byte;
    return to;
}

/* Fills the buffer with blocks of one size, and frees them out of order. */
static int fill_and_free(struct hp_pool *pool, size_t size)
{
    static unsigned char *blocks[BUFFER_SIZE / HP_GRAIN];
    size_t count = 0;
    while ((blocks[count] = hp_pool_alloc(pool, size)) != NULL) {
        if ((uintptr_t)blocks[count] % (size % 16 == 0 ? 16 : 8) != 0)
            return 1;
        memset(blocks[count], (unsigned char)count, size);
        count++;
    }
    if (count * size < BUFFER_SIZE * 2 / 3)
        return 2;
    for (size_t first = 0; first < 3; first++) {
        for (size_t i = first; i < count; i += 3) {
            if (blocks[i][0] != (unsigned char)i || blocks[i][size - 1] != (unsigned char)i)
                return 3;
            hp_pool_free(pool, blocks[i], size);
        }
    }
    return hp_pool_stats(pool).live == 0 ? 0 : 4;
}

static int run(size_t list_cap)
{
    static _Alignas(16) char memory[BUFFER_SIZE];
    struct hp_buffer buffer;
    hp_buffer_init(&buffer, memory, sizeof memory);
    const struct hp_allocator upstream = hp_buffer_allocator(&buffer);
    struct hp_pool pool;
    if (hp_pool_init_with(&pool, &(struct hp_pool_options){0}))
        return 5; /* there is no default upstream here */
    if (!hp_pool_init_with(&pool,
                           &(struct hp_pool_options){.upstream = &upstream, .list_cap = list_cap}))
        return 6;
    for (size_t size = 8; size <= 256; size += 8) {
        const int failed = fill_and_free(&pool, size);
        if (failed != 0)
            return failed;
    }
    if (hp_pool_alloc(&pool, SIZE_MAX - 3) != NULL)
        return 7;
    if (hp_pool_resize(&pool, hp_pool_alloc(&pool, 24), 24, BUFFER_SIZE / 2) == NULL)
        return 8;
    hp_pool_destroy(&pool);
    return hp_buffer_largest(&buffer) == BUFFER_SIZE ? 0 : 9;
}

__attribute__((force_align_arg_pointer)) void _start(void)
{
    int status = run(0);
    if (status == 0)
        status = run(2);
#ifdef __x86_64__
    __asm__ volatile("syscall" : : "a"(60), "D"(status));
#else
    __asm__ volatile("int $0x80" : : "a"(1), "b"(status));
#endif
    __builtin_trap();
}
