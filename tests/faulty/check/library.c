/* Loads a module for a test, and controls the memory that the system will give it. */
#include "library.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct hp_malloc_family lib;

static void *own_symbol(void *module, const char *path, const char *prefix, const char *name)
{
    char full_name[64];
    (void)snprintf(full_name, sizeof full_name, "%s%s", prefix, name);
    void *symbol = dlsym(module, full_name);
    Dl_info origin;
    return symbol && dladdr(symbol, &origin) && !strcmp(origin.dli_fname, path) ? symbol : NULL;
}

void load_library(const char *path, const char *prefix)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!module)
        errx(2, "%s", dlerror());
#define BIND(name) (*(void **)&lib.name = own_symbol(module, path, prefix, #name))
    BIND(malloc);
    BIND(free);
    BIND(calloc);
    BIND(realloc);
    BIND(reallocarray);
    BIND(aligned_alloc);
    BIND(posix_memalign);
    BIND(memalign);
    BIND(malloc_usable_size);
    BIND(free_sized);
    BIND(free_aligned_sized);
    if (!lib.malloc || !lib.free)
        errx(2, "%s does not define %smalloc and %sfree", path, prefix, prefix);
}

size_t mapped_bytes(void)
{
    char text[128] = "";
    const int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0 || read(file, text, sizeof text - 1) <= 0)
        err(2, "/proc/self/statm");
    close(file);
    return strtoul(text, NULL, 10) * (size_t)getpagesize();
}

static void limit_address_space(rlim_t bytes)
{
    struct rlimit limit = {0, 0};
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    if (setrlimit(RLIMIT_AS, &limit) != 0)
        err(2, "setrlimit");
}

void refuse_beyond(size_t more_bytes)
{
    limit_address_space(mapped_bytes() + more_bytes);
}

void relent(void)
{
    limit_address_space(RLIM_INFINITY);
}

bool is_filled(const void *block, size_t size, unsigned char byte)
{
    const unsigned char *bytes = block;
    return size == 0 || (bytes[0] == byte && !memcmp(bytes, bytes + 1, size - 1));
}
