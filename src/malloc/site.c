/* Finds the loaded object, and the function, that a return address lies in. */
#define _GNU_SOURCE
#include "site.h"
#include "symbol.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unwind.h>

/* Unlike `dladdr`, this takes no lock that a thread might hold while it waits for ours. */
static const struct link_map *object_at(const void *address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

static bool is_named(const char *path, const char *prefix)
{
    return strncmp(basename(path), prefix, strlen(prefix)) == 0;
}

static bool is_library(const char *path)
{
    return is_named(path, "libc.so") || is_named(path, "libstdc++.so") ||
           is_named(path, "libc++.so") || is_named(path, "libc++abi.so");
}

static bool is_in_library(const void *address)
{
    const struct link_map *object = object_at(address);
    return object && is_library(object->l_name);
}

static bool is_loader(const char *path)
{
    return is_named(path, "ld-linux") || is_named(path, "ld64.so");
}

bool hp_site_is_in_loader(const void *site)
{
    const struct link_map *object = object_at(site);
    return object && is_loader(object->l_name);
}

struct search {
    const void *site;
    bool has_reached_caller; /* the frames before it are this library's */
};

static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *frame, void *context)
{
    struct search *search = context;
    const void *address = (const void *)_Unwind_GetIP(frame);
    search->has_reached_caller |= address == search->site;
    if (!address || !search->has_reached_caller || is_in_library(address))
        return _URC_NO_REASON;
    search->site = address;
    return _URC_END_OF_STACK;
}

const void *hp_site_of(void *caller)
{
    struct search search = {caller, false};
    if (is_in_library(caller))
        _Unwind_Backtrace(visit_frame, &search);
    return search.site;
}

void hp_site_describe(const void *site, char *text, size_t capacity)
{
    const struct link_map *object = object_at(site);
    if (!object) {
        (void)snprintf(text, capacity, "%p", site);
        return;
    }
    /* A return address may be the first byte of the next function, so name the byte before. */
    const size_t address = (uintptr_t)site - 1 - object->l_addr;
    const bool is_program = object->l_name[0] == '\0';
    const char *name = is_program ? program_invocation_short_name : basename(object->l_name);
    char function[256];
    size_t offset = 0;
    if (hp_symbol_find(is_program ? "/proc/self/exe" : object->l_name, address, function,
                       sizeof function, &offset))
        (void)snprintf(text, capacity, "%s+%#zx (%s+%#zx)", function, offset, name, address);
    else
        (void)snprintf(text, capacity, "%s+%#zx", name, address);
}

static int add_data_of(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct hp_runtime_data *data = context;
    if (!is_library(object->dlpi_name) && !is_loader(object->dlpi_name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const char *start = NULL;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        else if (segment->p_type == PT_TLS)
            start = object->dlpi_tls_data;
        if (start && data->count < sizeof data->extents / sizeof *data->extents)
            data->extents[data->count++] = (struct hp_extent){start, segment->p_memsz};
    }
    return 0;
}

void hp_site_find_runtime_data(struct hp_runtime_data *data)
{
    /* glibc keeps some of a thread's variables in its descriptor, whose size it tells debuggers. */
    const uint32_t *descriptor_size = dlsym(RTLD_DEFAULT, "_thread_db_sizeof_pthread");
    *data = (struct hp_runtime_data){
        1, {{(const char *)pthread_self(), descriptor_size ? *descriptor_size : 0}}};
    dl_iterate_phdr(add_data_of, data);
}
