/* Loads the drop-in beside the process's own malloc, and closes it while a thread has a cache. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <string.h>

static void *use_and_close(void *library)
{
    void *(*its_malloc)(size_t) = NULL;
    void (*its_free)(void *) = NULL;
    size_t (*its_usable_size)(void *) = NULL;
    *(void **)&its_malloc = dlsym(library, "malloc");
    *(void **)&its_free = dlsym(library, "free");
    *(void **)&its_usable_size = dlsym(library, "malloc_usable_size");
    for (size_t size = 0; size < 3000; size++) {
        void *block = its_malloc(size);
        /* glibc's least is 24. */
        if (its_usable_size(block) < size || (size == 0 && its_usable_size(block) != 8))
            errx(1, "%zu usable bytes for a request of %zu", its_usable_size(block), size);
        its_free(memset(block, 1, size));
    }
    if (dlclose(library) != 0)
        errx(1, "%s", dlerror());
    return NULL;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (!library)
        errx(1, "%s", dlerror());
    pthread_t thread;
    return pthread_create(&thread, NULL, use_and_close, library) != 0 ||
           pthread_join(thread, NULL) != 0;
}
