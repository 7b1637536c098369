/* An allocator that appends each call to the file $CALL_LOG. It maps each block, so that a refusal
 * shows, and logs a block by its number and a hash of what it holds. */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE = 4096,
    LARGEST = 1 << 24,
};

struct header {
    size_t number;
    size_t size;
};

void *logged_malloc(size_t size);
void logged_free(void *block);
void *logged_calloc(size_t count, size_t size);
void *logged_realloc(void *block, size_t size);
void *logged_reallocarray(void *block, size_t count, size_t size);
void *logged_aligned_alloc(size_t alignment, size_t size);
int logged_posix_memalign(void **block, size_t alignment, size_t size);
void *logged_memalign(size_t alignment, size_t size);
size_t logged_malloc_usable_size(void *block);
void logged_free_sized(void *block, size_t size);
void logged_free_aligned_sized(void *block, size_t alignment, size_t size);

static struct header *header_of(void *block)
{
    static struct header none;
    return block ? (struct header *)((char *)block - PAGE) : &none;
}

static void *note(const char *call, void *block, size_t first, size_t second, void *result)
{
    static int file;
    static unsigned threads;
    static _Thread_local unsigned thread;
    const char *path = getenv("CALL_LOG");
    if (!file && path)
        file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    thread = thread ? thread : ++threads;
    uint64_t hash = 0;
    for (size_t i = 0; block && i < header_of(block)->size; i++)
        hash = hash * 31 + ((unsigned char *)block)[i];
    if (file)
        dprintf(file, "thread %u: %s #%zu (%llx) %zu %zu = #%zu\n", thread, call,
                header_of(block)->number, (unsigned long long)hash, first, second,
                header_of(result)->number);
    return result;
}

static void *make(size_t alignment, size_t count, size_t size, void *old)
{
    static size_t blocks;
    if (__builtin_mul_overflow(count, size, &size) || size > LARGEST || alignment > PAGE)
        return NULL;
    char *pages =
        mmap(NULL, PAGE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    *header_of(pages + PAGE) = (struct header){++blocks, size};
    if (old)
        memcpy(pages + PAGE, old, size < header_of(old)->size ? size : header_of(old)->size);
    return pages + PAGE;
}

void *logged_malloc(size_t size)
{
    return note("malloc", NULL, size, 0, make(1, 1, size, NULL));
}

void logged_free(void *block)
{
    note("free", block, 0, 0, NULL);
}

void *logged_calloc(size_t count, size_t size)
{
    return note("calloc", NULL, count, size, make(1, count, size, NULL));
}

void *logged_realloc(void *block, size_t size)
{
    return note("realloc", block, size, 0, make(1, 1, size, block));
}

void *logged_reallocarray(void *block, size_t count, size_t size)
{
    return note("reallocarray", block, count, size, make(1, count, size, block));
}

void *logged_aligned_alloc(size_t alignment, size_t size)
{
    return note("aligned_alloc", NULL, alignment, size, make(alignment, 1, size, NULL));
}

int logged_posix_memalign(void **block, size_t alignment, size_t size)
{
    const int valid = __builtin_popcountll(alignment) == 1 && alignment >= sizeof(void *);
    void *made = valid ? make(alignment, 1, size, NULL) : NULL;
    if (!note("posix_memalign", NULL, alignment, size, made))
        return valid ? ENOMEM : EINVAL;
    *block = made;
    return 0;
}

void *logged_memalign(size_t alignment, size_t size)
{
    return note("memalign", NULL, alignment, size, make(alignment, 1, size, NULL));
}

size_t logged_malloc_usable_size(void *block)
{
    note("malloc_usable_size", NULL, header_of(block)->number, 0, NULL);
    return header_of(block)->size;
}

void logged_free_sized(void *block, size_t size)
{
    note("free_sized", block, size, 0, NULL);
}

void logged_free_aligned_sized(void *block, size_t alignment, size_t size)
{
    note("free_aligned_sized", block, alignment, size, NULL);
}
