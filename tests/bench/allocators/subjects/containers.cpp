/* Workloads on the standard containers. ALLOCATOR in the environment says with what. */
#include "../worker.h"

#include <heapproof/os.h>
#include <heapproof/pool.hpp>

#include <cstdlib>
#include <err.h>
#include <list>
#include <map>
#include <string_view>
#include <unordered_map>

namespace
{

/* The floor: memory is used again only once a whole container has gone. */
struct arena {
    static constexpr size_t size = size_t{256} << 20;
    char *start = static_cast<char *>(hp_os_chunks.alloc(nullptr, size, 1));
    char *next = start;
};

template <class T> struct bump {
    using value_type = T;
    arena *from;

    explicit bump(arena &memory) : from(&memory)
    {
    }
    template <class U> bump(const bump<U> &other) : from(other.from)
    {
    }
    T *allocate(size_t count)
    {
        void *block = from->next;
        from->next += count * sizeof(T); /* NOLINT(bugprone-sizeof-expression) */
        return static_cast<T *>(block);
    }
    void deallocate(T * /*array*/, size_t /*count*/)
    {
    }
    bool operator==(const bump &other) const
    {
        return from == other.from;
    }
    bool operator!=(const bump &other) const
    {
        return from != other.from;
    }
};

template <class Allocator> void start_over(const Allocator & /*from*/)
{
}

void start_over(const bump<int> &floor)
{
    floor.from->next = floor.from->start;
}

/* Each case builds a container of `count` elements, and then replaces them all once. */

struct lists {
    static constexpr size_t pairs = 2000000;

    template <class Allocator> static void cycle(run * /*run*/, size_t count, const Allocator &from)
    {
        std::list<int, Allocator> list(from);
        for (size_t i = 0; i < count; i++)
            list.push_back(static_cast<int>(i));
        for (size_t i = 0; i < count; i++) {
            list.push_back(list.front());
            list.pop_front();
        }
        observe(reinterpret_cast<uintptr_t>(&list));
    }
};

template <class Allocator>
using of_entries = typename std::allocator_traits<Allocator>::template rebind_alloc<
    std::pair<const uint64_t, size_t>>;

template <class Allocator>
using ordered = std::map<uint64_t, size_t, std::less<>, of_entries<Allocator>>;

template <class Allocator>
using hashed = std::unordered_map<uint64_t, size_t, std::hash<uint64_t>, std::equal_to<>,
                                  of_entries<Allocator>>;

template <template <class> class Map> struct maps {
    static constexpr size_t pairs = 400000;

    template <class Allocator> static void cycle(run *run, size_t count, const Allocator &from)
    {
        Map<Allocator> map(from);
        uint64_t oldest = run->random;
        for (size_t i = 0; i < count; i++)
            map.emplace(next_random(&run->random), i);
        for (size_t i = 0; i < count; i++) {
            map.erase(next_random(&oldest));
            map.emplace(next_random(&run->random), i);
        }
        observe(reinterpret_cast<uintptr_t>(&map));
    }
};

template <class Case, class Allocator> void time_case(run *run, size_t count, const Allocator &from)
{
    start_clock(run);
    for (size_t pairs = 0; pairs < Case::pairs; pairs += 2 * count) {
        Case::cycle(run, count, from);
        start_over(from);
    }
    stop_clock(run, Case::pairs);
}

template <class Case, size_t Count> void containers(run *run)
{
    static_assert(Case::pairs % (2 * Count) == 0);
    using polymorphic = std::pmr::polymorphic_allocator<int>;
    const char *setting = std::getenv("ALLOCATOR");
    const std::string_view name = setting == nullptr ? "" : setting;
    heapproof::pool pool;
    if (name == "allocator") {
        time_case<Case>(run, Count, heapproof::allocator<int>(pool));
    } else if (name == "resource") {
        time_case<Case>(run, Count, polymorphic(&pool));
    } else if (name == "std") {
        time_case<Case>(run, Count, std::allocator<int>());
    } else if (name == "pmr") {
        std::pmr::unsynchronized_pool_resource resource;
        time_case<Case>(run, Count, polymorphic(&resource));
    } else if (name == "floor") {
        arena memory;
        if (memory.start == nullptr)
            errx(2, "out of memory");
        time_case<Case>(run, Count, bump<int>(memory));
    } else {
        errx(2, "set ALLOCATOR to allocator, resource, std, pmr or floor");
    }
}

} // namespace

const workload workloads[] = {
    {"list2", containers<lists, 100>},
    {"list4", containers<lists, 10000>},
    {"list6", containers<lists, 1000000>},
    {"map2", containers<maps<ordered>, 100>},
    {"map4", containers<maps<ordered>, 10000>},
    {"hash4", containers<maps<hashed>, 10000>},
    {nullptr, nullptr},
};
