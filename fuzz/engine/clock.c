/* Redirects an object's calls for the time, by rewriting the slots that the dynamic linker filled. */
#include "engine/clock.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    CLOCKS = CLOCK_TAI + 1,
    BILLION = 1000000000,
    READING_NANOSECONDS = 1000, /* so that a wait for the clock to move ends */
};

static struct timespec origins[CLOCKS];
static uint64_t elapsed;

void hp_clock_advance(uint64_t nanoseconds)
{
    elapsed += nanoseconds;
}

static int fast_clock_gettime(clockid_t clock, struct timespec *now)
{
    const struct timespec *origin = &origins[clock >= 0 && clock < CLOCKS ? clock : 0];
    elapsed += READING_NANOSECONDS;
    const uint64_t nanoseconds = (uint64_t)origin->tv_nsec + elapsed;
    now->tv_sec = origin->tv_sec + (time_t)(nanoseconds / BILLION);
    now->tv_nsec = (long)(nanoseconds % BILLION);
    return 0;
}

static int fast_gettimeofday(struct timeval *now, void *zone)
{
    (void)zone;
    struct timespec exact;
    fast_clock_gettime(CLOCK_REALTIME, &exact);
    TIMESPEC_TO_TIMEVAL(now, &exact);
    return 0;
}

static time_t fast_time(time_t *now)
{
    struct timespec exact;
    fast_clock_gettime(CLOCK_REALTIME, &exact);
    if (now)
        *now = exact.tv_sec;
    return exact.tv_sec;
}

static uintptr_t stand_in(const char *name)
{
    if (strcmp(name, "clock_gettime") == 0)
        return (uintptr_t)fast_clock_gettime;
    if (strcmp(name, "gettimeofday") == 0)
        return (uintptr_t)fast_gettimeofday;
    return strcmp(name, "time") == 0 ? (uintptr_t)fast_time : 0;
}

static uintptr_t dynamic_value(const struct link_map *object, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = object->l_ld;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

static void redirect(const struct link_map *object, Elf64_Sxword table_tag, Elf64_Sxword size_tag)
{
    const Elf64_Rela *table = (const Elf64_Rela *)dynamic_value(object, table_tag);
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_value(object, DT_SYMTAB);
    const char *names = (const char *)dynamic_value(object, DT_STRTAB);
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const size_t count =
        table && symbols && names ? dynamic_value(object, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        const uintptr_t function =
            symbol->st_shndx == SHN_UNDEF ? stand_in(names + symbol->st_name) : 0;
        const uintptr_t slot = object->l_addr + table[i].r_offset;
        if (function && mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE) == 0)
            *(uintptr_t *)slot = function;
    }
}

void hp_clock_take_over(uintptr_t function)
{
    Dl_info info;
    struct link_map *object = NULL;
    if (!dladdr1((const void *)function, &info, (void **)&object, RTLD_DL_LINKMAP))
        return;
    for (clockid_t clock = 0; clock < CLOCKS; clock++)
        clock_gettime(clock, &origins[clock]);
    redirect(object, DT_JMPREL, DT_PLTRELSZ);
    redirect(object, DT_RELA, DT_RELASZ);
}
