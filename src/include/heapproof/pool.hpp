/* The pool for C++17: a std::pmr::memory_resource, and a standard Allocator.
 *
 * Nothing here takes a lock, so use one pool per thread. A pool and all the containers in it may
 * move to another thread together, but two containers that share a pool may not be changed at the
 * same time. */
#ifndef HEAPPROOF_POOL_HPP
#define HEAPPROOF_POOL_HPP

#include <heapproof/pool.h>

#include <cstddef>
#include <limits>
#include <memory_resource>
#include <new>
#include <stdexcept>
#include <type_traits>

namespace heapproof
{

namespace detail
{

inline void *allocate(hp_pool *from, std::size_t size, std::size_t alignment)
{
    void *block = hp_pool_alloc_aligned(from, size, alignment);
    if (block == nullptr)
        throw std::bad_alloc();
    return block;
}

} // namespace detail

/* Owns an hp_pool, and must outlive the containers that use it. Its destructor returns all memory
 * to the upstream, live blocks too. */
class pool final : public std::pmr::memory_resource
{
  public:
    pool() noexcept
    {
        hp_pool_init(&state, nullptr);
    }

    explicit pool(const hp_allocator &upstream) noexcept
    {
        hp_pool_init(&state, &upstream);
    }

    explicit pool(const hp_pool_options &options)
    {
        if (!hp_pool_init_with(&state, &options))
            throw std::invalid_argument("heapproof::pool: list_cap or chunk_limit is out of range");
    }

    pool(const pool &) = delete;
    pool &operator=(const pool &) = delete;

    ~pool() override
    {
        hp_pool_destroy(&state);
    }

    /* For the C interface: hp_pool_trim, the statistics and the rest. */
    [[nodiscard]] hp_pool *get() noexcept
    {
        return &state;
    }

  private:
    void *do_allocate(std::size_t size, std::size_t alignment) override
    {
        return detail::allocate(&state, size, alignment);
    }

    void do_deallocate(void *block, std::size_t size, std::size_t alignment) override
    {
        hp_pool_free_aligned(&state, block, size, alignment);
    }

    [[nodiscard]] bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    hp_pool state;
};

/* A pointer to a pool, with the fast path inline and no virtual call.
 *
 * Assignment leaves a container in its own pool, so that it never comes to depend on a pool that
 * dies sooner: between pools it copies or moves the elements. A swap exchanges the pools too. */
template <class T> class allocator
{
  public:
    using value_type = T;
    using propagate_on_container_swap = std::true_type;

    /* Implicit, so that a container can be given the pool itself. */
    allocator(pool &from) noexcept : source(from.get())
    {
    }

    allocator(hp_pool &from) noexcept : source(&from)
    {
    }

    template <class U> allocator(const allocator<U> &other) noexcept : source(other.get())
    {
    }

    /* Throws std::bad_array_new_length if the size overflows, and std::bad_alloc if memory is out. */
    [[nodiscard]] T *allocate(std::size_t count)
    {
        if (count > std::numeric_limits<std::size_t>::max() / size())
            throw std::bad_array_new_length();
        return static_cast<T *>(detail::allocate(source, count * size(), alignof(T)));
    }

    void deallocate(T *array, std::size_t count) noexcept
    {
        hp_pool_free_aligned(source, array, count * size(), alignof(T));
    }

    [[nodiscard]] hp_pool *get() const noexcept
    {
        return source;
    }

  private:
    /* A function, since T may still be incomplete when the class is instantiated. */
    static constexpr std::size_t size() noexcept
    {
        return sizeof(T); /* NOLINT(bugprone-sizeof-expression): T may well be a pointer */
    }

    hp_pool *source;
};

template <class T, class U> bool operator==(const allocator<T> &a, const allocator<U> &b) noexcept
{
    return a.get() == b.get();
}

template <class T, class U> bool operator!=(const allocator<T> &a, const allocator<U> &b) noexcept
{
    return !(a == b);
}

} // namespace heapproof

#endif
