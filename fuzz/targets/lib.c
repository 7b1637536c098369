/* The adapter for a prebuilt malloc-compatible library, which the environment names:
 *   HEAPPROOF_LIB      its path or soname
 *   HEAPPROOF_PREFIX   what comes before each standard name
 *   HEAPPROOF_RENAMES  single names, as "malloc_usable_size=scalable_msize,free=my_free"
 *   HEAPPROOF_THREADS  set if it is thread-safe
 *   HEAPPROOF_READS    set if it reads live blocks */
#include <heapproof/adapter.h>

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION(name) {#name, offsetof(struct hp_malloc_family, name)}

enum {
    SYMBOL_SIZE = 256,
    REQUIRED = 2,
};

static const struct {
    const char *name;
    size_t offset;
} functions[] = {
    FUNCTION(malloc),
    FUNCTION(free),
    FUNCTION(calloc),
    FUNCTION(realloc),
    FUNCTION(reallocarray),
    FUNCTION(aligned_alloc),
    FUNCTION(memalign),
    FUNCTION(posix_memalign),
    FUNCTION(malloc_usable_size),
    FUNCTION(free_sized),
    FUNCTION(free_aligned_sized),
};

static struct hp_malloc_family family;
static char trouble[1024];

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* RTLD_DEEPBIND makes the library's calls to its own malloc reach its own malloc, as they do when it
 * is preloaded. The sanitizers' dlopen refuses that flag, so the C library's is called. */
static void *open_privately(const char *path)
{
    void *(*open_library)(const char *, int) = NULL;
    void *found = dlsym(RTLD_NEXT, "dlopen");
    memcpy((void *)&open_library, (const void *)&found, sizeof found);
    return open_library(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
}

/* dlsym also searches the library's dependencies, and would mix glibc's functions in. */
static void *own_symbol(void *library, const char *symbol)
{
    struct link_map *wanted = NULL;
    struct link_map *origin = NULL;
    Dl_info info;
    void *address = dlsym(library, symbol);
    const bool own = address && dlinfo(library, RTLD_DI_LINKMAP, (void *)&wanted) == 0 &&
                     dladdr1(address, &info, (void **)&origin, RTLD_DL_LINKMAP) && origin == wanted;
    return own ? address : NULL;
}

/* Returns whether the user gave this function a name of its own. */
static bool symbol_for(const char *name, char symbol[SYMBOL_SIZE])
{
    const size_t length = strlen(name);
    for (const char *next = setting("HEAPPROOF_RENAMES"); *next; next += strspn(next, ",")) {
        const size_t pair = strcspn(next, ",");
        if (strncmp(next, name, length) == 0 && next[length] == '=') {
            snprintf(symbol, SYMBOL_SIZE, "%.*s", (int)(pair - length - 1), next + length + 1);
            return true;
        }
        next += pair;
    }
    snprintf(symbol, SYMBOL_SIZE, "%s%s", setting("HEAPPROOF_PREFIX"), name);
    return false;
}

static const char *find_functions(void *library, const char *path)
{
    size_t unused_renames = 0;
    for (const char *next = setting("HEAPPROOF_RENAMES"); *next; next++)
        unused_renames += *next == '=';
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        char symbol[SYMBOL_SIZE];
        const bool renamed = symbol_for(functions[i].name, symbol);
        void *address = own_symbol(library, symbol);
        unused_renames -= renamed;
        /* "calloc=" leaves a function out. */
        if (!address && (i < REQUIRED || (renamed && symbol[0]))) {
            snprintf(trouble, sizeof trouble, "%.400s does not define %s%s", path, symbol,
                     renamed ? "" : "; for other names see --prefix and --rename");
            return trouble;
        }
        memcpy((char *)&family + functions[i].offset, (const void *)&address, sizeof address);
    }
    return unused_renames ? "a rename names no function of the malloc family, or names one twice"
                          : NULL;
}

static const char *setup(struct hp_target *target)
{
    const char *path = setting("HEAPPROOF_LIB");
    if (!*path)
        return "HEAPPROOF_LIB names no library";
    void *library = open_privately(path);
    if (!library) {
        snprintf(trouble, sizeof trouble, "cannot load the library: %s", dlerror());
        return trouble;
    }
    target->name = basename(path);
    target->thread_safe = *setting("HEAPPROOF_THREADS");
    target->reads_live_blocks = *setting("HEAPPROOF_READS");
    return find_functions(library, path);
}

const struct hp_target hp_target = {.name = "lib", .setup = setup, .standard = &family};
