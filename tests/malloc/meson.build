fs = import('fs')
malloc_test_deps = [cmocka, dependency('threads')]
preloaded = {
  'LD_LIBRARY_PATH': fs.parent(malloc_library.full_path()),
  'LD_PRELOAD': fs.name(malloc_library.full_path()),
}
modes = {'plain': {'HEAPPROOF_DEBUG': '0'}, 'debug': {'HEAPPROOF_DEBUG': '1'}}
# Meson sets this at random, and then glibc touches every page of a calloc.
unperturbed = {'MALLOC_PERTURB_': '0'}

family = executable('family', 'family.c', dependencies: malloc_test_deps,
                    override_options: preload_options)
test('family on glibc', family, env: unperturbed, suite: 'malloc')
foreach name, mode : modes
  test('family, ' + name, family, env: preloaded + mode + unperturbed, depends: malloc_library, suite: 'malloc')
endforeach

if cc.sizeof('void *') == 8
  test('clash in the map', executable('clash', 'clash.c', dependencies: malloc_test_deps,
                                      export_dynamic: true, override_options: preload_options),
       env: preloaded + modes['plain'], depends: malloc_library, suite: 'malloc')
endif

# Unoptimised, so that each call is made from the function that the source shows.
mistakes = executable('mistakes', 'mistakes.c', dependencies: malloc_test_deps,
                      override_options: preload_options + ['optimization=0'])
test('reports', find_program('reports'), args: [malloc_library, mistakes], suite: 'malloc')
test('exports', find_program('exports'), args: malloc_library, suite: 'malloc')
test('dlopen', executable('private', 'private.c', dependencies: malloc_test_deps,
                          override_options: preload_options),
     args: malloc_library.full_path(), depends: malloc_library, suite: 'malloc')

same_output = find_program('same-output')
foreach program : ['git', 'sqlite3', 'perl', 'python3', 'gcc', 'z3', 'xz', 'sort']
  test('same output from ' + program, same_output, args: [malloc_library, program],
       suite: 'malloc', timeout: 120)
endforeach

tsan = ['-fsanitize=thread']
if cc.links('int main(void) { return 0; }', args: tsan, name: 'ThreadSanitizer')
  renames = []
  foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'free', 'memalign', 'aligned_alloc',
                  'posix_memalign', 'valloc', 'pvalloc', 'malloc_usable_size', 'malloc_trim']
    renames += '-D@0@=tested_@0@'.format(name)
  endforeach
  renamed = static_library('renamed', malloc_family_source, c_args: tsan + renames,
    include_directories: allocator_includes, override_options: preload_options)
  stress = executable('stress', 'stress.c', malloc_inner_sources, allocator_sources,
    link_with: renamed, c_args: tsan, link_args: tsan, include_directories: allocator_includes,
    dependencies: dependency('threads'), override_options: preload_options)
  foreach name, mode : modes
    test('ThreadSanitizer, ' + name, stress, env: mode, suite: 'malloc', timeout: 120)
  endforeach
endif
