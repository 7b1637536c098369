/* Tests the C++ header with the standard containers and algorithms. */
#include <heapproof/pool.hpp>

#include <heapproof/buffer.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdarg>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <scoped_allocator>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

extern "C" {
#include <cmocka.h>
}

namespace
{

using heapproof::allocator;
using heapproof::pool;

template <class T> using vector = std::vector<T, allocator<T>>;
template <class T> using list = std::list<T, allocator<T>>;
using entry = std::pair<const unsigned, unsigned>;
using string = std::basic_string<char, std::char_traits<char>, allocator<char>>;

size_t live(pool &in)
{
    return hp_pool_stats(in.get()).live;
}

template <class Exception, class Action> bool throws(Action action)
{
    try {
        action();
    } catch (const Exception &) {
        return true;
    }
    return false;
}

template <class Container> Container empty_in(pool &in)
{
    if constexpr (std::is_convertible_v<pool *, typename Container::allocator_type>)
        return Container(&in);
    else
        return Container(in);
}

/* Makes the same random changes to a container in a pool and to an ordinary one. */
template <class Pooled, class Plain, class Change> void check_against(Change change)
{
    pool in;
    {
        Pooled pooled = empty_in<Pooled>(in);
        Plain plain;
        std::minstd_rand random(1); /* NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable */
        for (int step = 0; step < 5000; step++) {
            const auto value = static_cast<unsigned>(random());
            change(pooled, value);
            change(plain, value);
        }
        assert_true(Plain(pooled.begin(), pooled.end()) == plain);
        assert_true(live(in) >= plain.size() * sizeof(typename Plain::value_type));
        assert_true(plain.size() > 100);
    }
    assert_int_equal(live(in), 0);
}

const auto change_sequence = [](auto &sequence, unsigned value) {
    using element = typename std::decay_t<decltype(sequence)>::value_type;
    if (value % 3 == 0 && !sequence.empty())
        sequence.erase(sequence.begin());
    else
        sequence.push_back(static_cast<element>(value));
};

const auto change_map = [](auto &map, unsigned value) {
    if (value % 3 == 0)
        map.erase(value % 1000);
    else
        map[value % 1000] = value;
};

void sequences_behave_as_with_the_standard_allocator(void ** /*state*/)
{
    check_against<vector<unsigned>, std::vector<unsigned>>(change_sequence);
    check_against<list<unsigned>, std::list<unsigned>>(change_sequence);
    check_against<std::deque<unsigned, allocator<unsigned>>, std::deque<unsigned>>(change_sequence);
    check_against<string, std::string>(change_sequence);
}

void maps_behave_as_with_the_standard_allocator(void ** /*state*/)
{
    using ordered = std::map<unsigned, unsigned, std::less<>, allocator<entry>>;
    using hashed = std::unordered_map<unsigned, unsigned, std::hash<unsigned>, std::equal_to<>,
                                      allocator<entry>>;
    check_against<ordered, std::map<unsigned, unsigned>>(change_map);
    check_against<hashed, std::unordered_map<unsigned, unsigned>>(change_map);
}

void pmr_containers_behave_as_with_the_standard_allocator(void ** /*state*/)
{
    check_against<std::pmr::vector<unsigned>, std::vector<unsigned>>(change_sequence);
    check_against<std::pmr::list<unsigned>, std::list<unsigned>>(change_sequence);
    check_against<std::pmr::deque<unsigned>, std::deque<unsigned>>(change_sequence);
    check_against<std::pmr::string, std::string>(change_sequence);
    check_against<std::pmr::map<unsigned, unsigned>, std::map<unsigned, unsigned>>(change_map);
    check_against<std::pmr::unordered_map<unsigned, unsigned>,
                  std::unordered_map<unsigned, unsigned>>(change_map);
}

template <size_t Alignment> void check_over_aligned(pool &in)
{
    struct alignas(Alignment) wide {
        char byte;
    };
    list<wide> nodes(in);
    vector<wide> array(in);
    for (int i = 0; i < 30; i++) {
        const vector<char> odd(1, 'x', in);
        assert_int_equal(reinterpret_cast<uintptr_t>(&nodes.emplace_back()) % Alignment, 0);
        assert_int_equal(reinterpret_cast<uintptr_t>(&array.emplace_back()) % Alignment, 0);
    }
}

void over_aligned_types_are_aligned(void ** /*state*/)
{
    pool in;
    check_over_aligned<16>(in);
    check_over_aligned<32>(in);
    check_over_aligned<4096>(in);
    assert_int_equal(live(in), 0);
}

void the_resource_aligns_any_size_as_asked(void ** /*state*/)
{
    pool in;
    for (size_t alignment = 1; alignment <= 256; alignment *= 2) {
        std::array<void *, 150> blocks{};
        for (size_t size = 0; size < blocks.size(); size++) {
            blocks[size] = in.allocate(size, alignment);
            assert_int_equal(reinterpret_cast<uintptr_t>(blocks[size]) % alignment, 0);
        }
        for (size_t size = 0; size < blocks.size(); size++)
            in.deallocate(blocks[size], size, alignment);
    }
    assert_int_equal(live(in), 0);
}

void rebinding_keeps_the_pool_and_shares_its_lists(void ** /*state*/)
{
    pool in;
    pool other;
    allocator<double> doubles(in);
    std::allocator_traits<allocator<double>>::rebind_alloc<char> chars(doubles);
    assert_true(chars == doubles && chars == allocator<int>(*in.get()));
    assert_true(chars != allocator<char>(other));
    assert_true(in.is_equal(in) && !in.is_equal(other));

    double *three = doubles.allocate(3);
    const auto address = reinterpret_cast<uintptr_t>(three);
    doubles.deallocate(three, 3);
    assert_int_equal(reinterpret_cast<uintptr_t>(chars.allocate(24)), address);
}

void a_type_may_hold_a_vector_of_itself(void ** /*state*/)
{
    struct tree {
        vector<tree> children;
    };
    pool in;
    {
        const auto root = std::allocate_shared<tree>(allocator<tree>(in), tree{vector<tree>(in)});
        root->children.push_back(tree{vector<tree>(in)});
        assert_true(live(in) > 2 * sizeof(tree));
    }
    assert_int_equal(live(in), 0);
}

void nested_containers_inherit_the_pool(void ** /*state*/)
{
    pool in;
    std::vector<string, std::scoped_allocator_adaptor<allocator<string>>> scoped(in);
    std::pmr::vector<std::pmr::string> polymorphic(&in);
    assert_ptr_equal(scoped.emplace_back(100, 'x').get_allocator().get(), in.get());
    assert_true(polymorphic.emplace_back(100, 'x').get_allocator().resource() == &in);
    assert_true(live(in) > 200);
}

void swap_exchanges_the_pools(void ** /*state*/)
{
    pool first;
    pool second;
    list<int> a({1, 2, 3}, first);
    list<int> b({4}, second);
    a.swap(b);
    assert_int_equal(a.front(), 4);
    assert_ptr_equal(a.get_allocator().get(), second.get());
    a.clear();
    assert_int_equal(live(second), 0);
    b.clear();
    assert_int_equal(live(first), 0);
}

void assignment_leaves_a_container_in_its_own_pool(void ** /*state*/)
{
    pool lasting;
    list<int> copied(lasting);
    list<int> moved(lasting);
    {
        pool brief;
        list<int> source({1, 2, 3}, brief);
        copied = source;
        moved = std::move(source);
    }
    assert_ptr_equal(copied.get_allocator().get(), lasting.get());
    assert_ptr_equal(moved.get_allocator().get(), lasting.get());
    assert_true(moved == copied && moved.back() == 3);
}

void a_move_within_one_pool_takes_the_memory_along(void ** /*state*/)
{
    pool in;
    vector<int> source(10, 7, in);
    const int *elements = source.data();
    vector<int> constructed(std::move(source));
    vector<int> assigned(in);
    assigned = std::move(constructed);
    assert_ptr_equal(assigned.data(), elements);
}

/* Counts its instances, and refuses to be copied once there are `limit` of them. */
struct fragile {
    static constexpr int limit = 10;
    int *instances;

    explicit fragile(int &count) : instances(&count)
    {
        ++*instances;
    }
    fragile(const fragile &other) : instances(other.instances)
    {
        if (*instances == limit)
            throw std::runtime_error("too many");
        ++*instances;
    }
    fragile &operator=(const fragile &) = delete;
    ~fragile()
    {
        --*instances;
    }
};

void storage_and_construction_are_separate_steps(void ** /*state*/)
{
    using traits = std::allocator_traits<allocator<fragile>>;
    pool in;
    allocator<fragile> from(in);
    int instances = 0;
    fragile *raw = from.allocate(20);
    assert_int_equal(instances, 0);

    traits::construct(from, raw, instances);
    std::uninitialized_fill_n(raw + 1, 2, raw[0]);
    std::uninitialized_copy(raw, raw + 3, raw + 3);
    std::uninitialized_move(raw, raw + 2, raw + 6);
    assert_int_equal(instances, 8);
    assert_true(
        throws<std::runtime_error>([&] { std::uninitialized_copy(raw, raw + 8, raw + 8); }));
    assert_int_equal(instances, 8);

    traits::destroy(from, raw);
    std::destroy_n(raw + 1, 7);
    assert_int_equal(instances, 0);
    from.deallocate(raw, 20);
    assert_int_equal(live(in), 0);
}

void a_constructor_that_throws_loses_no_memory(void ** /*state*/)
{
    pool in;
    int instances = 0;
    const fragile original(instances);
    assert_true(throws<std::runtime_error>([&] { return vector<fragile>(20, original, in); }));
    assert_true(throws<std::runtime_error>([&] { return list<fragile>(20, original, in); }));
    assert_int_equal(instances, 1);
    assert_int_equal(live(in), 0);
}

void a_full_pool_throws_bad_alloc_and_recovers(void ** /*state*/)
{
    alignas(HP_BUFFER_GRAIN) std::array<char, 16384> memory{};
    hp_buffer buffer;
    hp_buffer_init(&buffer, memory.data(), memory.size());
    {
        pool in(hp_buffer_allocator(&buffer));
        list<int> numbers(in);
        assert_true(throws<std::bad_alloc>([&] {
            for (;;)
                numbers.push_back(1);
        }));
        assert_true(numbers.size() > 500);
        assert_true(throws<std::bad_alloc>([&] { return in.allocate(128); }));
        numbers.pop_front();
        numbers.push_back(2);
        assert_int_equal(numbers.back(), 2);
    }
    assert_int_equal(hp_buffer_largest(&buffer), memory.size());
}

void the_handler_runs_before_bad_alloc(void ** /*state*/)
{
    hp_buffer empty;
    hp_buffer_init(&empty, nullptr, 0);
    const hp_allocator upstream = hp_buffer_allocator(&empty);
    int calls = 0;
    hp_pool_options options{};
    options.upstream = &upstream;
    options.oom = {&calls, [](void *count, size_t) { return ++*static_cast<int *>(count) < 3; }};
    pool in(options);
    assert_true(throws<std::bad_alloc>([&] { return in.allocate(8); }));
    assert_int_equal(calls, 3);
}

void an_option_out_of_range_throws(void ** /*state*/)
{
    hp_pool_options options{};
    options.chunk_limit = 1;
    assert_true(throws<std::invalid_argument>([&] { const pool in(options); }));
}

void a_count_that_overflows_throws(void ** /*state*/)
{
    pool in;
    allocator<uint64_t> from(in);
    assert_true(throws<std::bad_array_new_length>([&] { return from.allocate(SIZE_MAX / 8 + 2); }));
    assert_true(throws<std::bad_alloc>([&] { return from.allocate(SIZE_MAX / 8); }));
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(sequences_behave_as_with_the_standard_allocator),
        cmocka_unit_test(maps_behave_as_with_the_standard_allocator),
        cmocka_unit_test(pmr_containers_behave_as_with_the_standard_allocator),
        cmocka_unit_test(over_aligned_types_are_aligned),
        cmocka_unit_test(the_resource_aligns_any_size_as_asked),
        cmocka_unit_test(rebinding_keeps_the_pool_and_shares_its_lists),
        cmocka_unit_test(a_type_may_hold_a_vector_of_itself),
        cmocka_unit_test(nested_containers_inherit_the_pool),
        cmocka_unit_test(swap_exchanges_the_pools),
        cmocka_unit_test(assignment_leaves_a_container_in_its_own_pool),
        cmocka_unit_test(a_move_within_one_pool_takes_the_memory_along),
        cmocka_unit_test(storage_and_construction_are_separate_steps),
        cmocka_unit_test(a_constructor_that_throws_loses_no_memory),
        cmocka_unit_test(a_full_pool_throws_bad_alloc_and_recovers),
        cmocka_unit_test(the_handler_runs_before_bad_alloc),
        cmocka_unit_test(an_option_out_of_range_throws),
        cmocka_unit_test(a_count_that_overflows_throws),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
