/* Finds the compiler's coverage counters. libFuzzer knows where they are but does not say, so the
 * section is looked up in the file. */
#include "base/file.h"
#include "engine/server.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static bool within(struct hp_bytes file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset;
}

static const ElfW(Shdr) * find_section(struct hp_bytes file, const char *name)
{
    const ElfW(Ehdr) *header = (const void *)file.data;
    if (!within(file, 0, sizeof *header) || header->e_shstrndx >= header->e_shnum ||
        !within(file, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
        return NULL;
    const ElfW(Shdr) *sections = (const void *)(file.data + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++) {
        const uint64_t offset = sections[header->e_shstrndx].sh_offset + sections[i].sh_name;
        if (offset < file.size && strcmp(file.data + offset, name) == 0)
            return &sections[i];
    }
    return NULL;
}

struct hp_counters hp_counters_near(uintptr_t function)
{
    struct hp_counters counters = {0};
    Dl_info info;
    struct link_map *object = NULL;
    if (!dladdr1((const void *)function, &info, (void **)&object, RTLD_DL_LINKMAP))
        return counters;
    const struct hp_bytes file =
        hp_file_read(object->l_name[0] ? object->l_name : "/proc/self/exe");
    const ElfW(Shdr) *section = find_section(file, "__sancov_cntrs");
    if (section)
        counters = (struct hp_counters){(uint8_t *)(object->l_addr + section->sh_addr),
                                        HP_MIN(section->sh_size, HP_MAX_COVERAGE)};
    free(file.data);
    return counters;
}
