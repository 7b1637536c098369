/* Says which allocators and workloads each table compares. */
#include "table.h"

#define OURS(name) {name, name, {NULL}, NULL, false}
#define PEER(name, worker, ...) {name, worker, {__VA_ARGS__}, NULL, true}
#define END {.name = NULL}

/* For speed, each peer has its huge-page switch on. tcmalloc has none for transparent ones. */
#define GLIBC_HUGE "GLIBC_TUNABLES=glibc.malloc.hugetlb=1"
#define MIMALLOC_HUGE "MIMALLOC_LARGE_OS_PAGES=1"
#define FAST_GLIBC PEER("glibc", "malloc", GLIBC_HUGE)
#define FAST_MIMALLOC PEER("mimalloc", "mimalloc", MIMALLOC_HUGE)
#define FAST_JEMALLOC PEER("jemalloc", "jemalloc", "MALLOC_CONF=thp:always,metadata_thp:always")
#define TCMALLOC PEER("tcmalloc", "tcmalloc", NULL)

/* For memory the switches are off, since huge pages would count against a peer. */
#define LEAN_MALLOCS                                                   \
    PEER("glibc", "malloc", NULL), PEER("mimalloc", "mimalloc", NULL), \
        PEER("jemalloc", "jemalloc", NULL), TCMALLOC

#define SUBJECTS(...)        \
    (const struct subject[]) \
    {                        \
        __VA_ARGS__, END     \
    }
#define WORKLOADS(...)    \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }

#define SYNTHETIC                                                                                  \
    "pair", "lifo", "fifo", "rand4", "rand6", "burst", "fresh", "warm", "scram", "scram1", "half", \
        "phase", "phase1", "half6", "sieve", "tree", "queue", "grow", "request", "shift", "spiky"

/* All through `malloc` and `free`, as a program that knows nothing of its allocator calls them. */
#define DROP_IN_LIBRARY "../../../src/malloc/libheapproof-malloc.so"
#define DROP_IN {"drop-in", "malloc", {GLIBC_HUGE}, DROP_IN_LIBRARY, false}
#define MALLOCS                                                               \
    SUBJECTS(DROP_IN, FAST_GLIBC, PEER("glibc, 4 KiB pages", "malloc", NULL), \
             PEER("mimalloc", "malloc-by-mimalloc", MIMALLOC_HUGE))

#define PROGRAMS WORKLOADS("git", "sqlite3", "perl", "python3", "gcc", "z3", "xz", "sort")

const struct plan plans[] = {
    {
        .name = "pool",
        .caption = "Nanoseconds to allocate and free a block, with sizes up to 128:",
        .chart = "allocator-speed.svg",
        .unit = "ns",
        .max_size = "128",
        .rounds = 5,
        .compares = true,
        .subjects = SUBJECTS(OURS("pool"), FAST_GLIBC, FAST_MIMALLOC, FAST_JEMALLOC, TCMALLOC,
                             PEER("boost::pool", "boost", GLIBC_HUGE), OURS("floor")),
        .workloads = WORKLOADS(SYNTHETIC),
    },
    {
        .name = "peak",
        .caption = "Peak resident memory, as a percentage of the live bytes:",
        .unit = "%",
        .max_size = "128",
        .rounds = 1,
        .subjects = SUBJECTS(OURS("pool"), LEAN_MALLOCS, PEER("boost::pool", "boost", NULL)),
        .workloads = WORKLOADS("phase", "phase1"),
    },
    {
        .name = "creep",
        .caption =
            "Resident MiB while the sizes of 100,000 live blocks shift, 12 MiB at their largest:",
        .unit = "MiB",
        .max_size = "128",
        .rounds = 1,
        .subjects = SUBJECTS(OURS("pool"), PEER("mimalloc", "mimalloc", NULL)),
        .workloads = WORKLOADS("creep"),
    },
    {
        .name = "containers",
        .caption = "Nanoseconds to insert and erase an element:",
        .unit = "ns",
        .max_size = "128",
        .rounds = 5,
        .compares = true,
        .subjects = SUBJECTS({"allocator", "containers", {"ALLOCATOR=allocator"}, NULL, false},
                             {"pool as pmr", "containers", {"ALLOCATOR=resource"}, NULL, false},
                             PEER("std::allocator", "containers", "ALLOCATOR=std", GLIBC_HUGE),
                             PEER("pmr pool", "containers", "ALLOCATOR=pmr", GLIBC_HUGE),
                             {"floor", "containers", {"ALLOCATOR=floor"}, NULL, false}),
        .workloads = WORKLOADS("list2", "list4", "list6", "map2", "map4", "hash4"),
    },
    {
        .name = "heap",
        .caption = "Nanoseconds to allocate and free a block, with sizes up to 1016:",
        .unit = "ns",
        .max_size = "1016",
        .rounds = 3,
        .compares = true,
        .subjects = SUBJECTS(OURS("heap"), FAST_GLIBC, FAST_MIMALLOC),
        .workloads = WORKLOADS(SYNTHETIC),
    },
    {
        .name = "scale",
        .caption = "Nanoseconds to allocate and free a block, in heaps of 10 and 1024 MiB:",
        .unit = "ns",
        .max_size = "1016",
        .rounds = 3,
        .subjects = SUBJECTS(OURS("heap"), FAST_GLIBC),
        .workloads = WORKLOADS("fill:10", "fill:1024", "spread:10", "spread:1024"),
    },
    {
        .name = "survivors",
        .caption = "Resident MiB when all but 100 of a million blocks are freed:",
        .unit = "MiB",
        .max_size = "1016",
        .rounds = 1,
        .subjects = SUBJECTS(OURS("heap"), LEAN_MALLOCS,
                             PEER("mimalloc, no delay", "mimalloc", "MIMALLOC_DECOMMIT_DELAY=0")),
        .workloads = WORKLOADS("survivors"),
    },
    {
        .name = "malloc",
        .caption = "Nanoseconds for a malloc and a free on one thread, with sizes up to 1016:",
        .unit = "ns",
        .max_size = "1016",
        .rounds = 3,
        .compares = true,
        .subjects = MALLOCS,
        .workloads = WORKLOADS(SYNTHETIC),
    },
    {
        .name = "threads",
        .caption = "The same on each of two threads at once, by the wall clock:",
        .unit = "ns",
        .max_size = "1016",
        .threads = "2",
        .rounds = 2,
        .compares = true,
        .subjects = MALLOCS,
        .workloads = WORKLOADS(SYNTHETIC, "handoff"),
    },
    {
        .name = "programs",
        .caption = "Milliseconds that real programs take, with each malloc as it comes:",
        .unit = "ms",
        .max_size = "",
        .rounds = 5,
        .compares = true,
        .subjects = SUBJECTS({"drop-in", "programs", {NULL}, DROP_IN_LIBRARY, false},
                             PEER("glibc", "programs", NULL),
                             PEER("mimalloc", "programs", "LD_PRELOAD=libmimalloc.so.2")),
        .workloads = PROGRAMS,
    },
    {
        .name = "recording",
        .caption = "Milliseconds that real programs take, with and without `heapproof record`:",
        .unit = "ms",
        .max_size = "",
        .rounds = 3,
        .subjects = SUBJECTS({"recorded", "programs", {"RECORD=calls.trace"}, NULL, false},
                             PEER("alone", "programs", NULL)),
        .workloads = PROGRAMS,
    },
    {
        .name = "traces",
        .caption = "Nanoseconds to allocate and free a block, in the order and sizes of a program:",
        .unit = "ns",
        .max_size = "128",
        .rounds = 5,
        .compares = true,
        .subjects = SUBJECTS(OURS("pool"), OURS("heap"), DROP_IN, FAST_GLIBC, FAST_MIMALLOC,
                             FAST_JEMALLOC, TCMALLOC),
        .workloads = WORKLOADS("replay:git", "replay:sqlite3", "replay:perl", "replay:python3",
                               "replay:gcc", "replay:z3"),
    },
    {.name = NULL},
};
