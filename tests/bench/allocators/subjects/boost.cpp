/* boost::pool: one for each multiple of 8 up to 128, and malloc above that. */
#include "../workloads/all.h"

#include <boost/pool/pool.hpp>

#include <new>

using pool = boost::pool<boost::default_user_allocator_malloc_free>;

constexpr size_t grain = 8;
constexpr size_t classes = 16;

/* Never destroyed, like the other subjects. */
alignas(pool) static unsigned char storage[classes][sizeof(pool)];

INLINE pool &pool_for(size_t size)
{
    return *std::launder(reinterpret_cast<pool *>(storage[(size - 1) / grain]));
}

static void subject_start(size_t window)
{
    (void)window;
    for (size_t i = 0; i < classes; i++)
        new (storage[i]) pool((i + 1) * grain);
}

INLINE void *subject_alloc(size_t size)
{
    return size <= classes * grain ? pool_for(size).malloc() : malloc(size);
}

INLINE void subject_free(void *block, size_t size)
{
    if (size <= classes * grain)
        pool_for(size).free(block);
    else
        free(block);
}

static void subject_purge(void)
{
    /* release_memory needs ordered frees, which take linear time. */
}
