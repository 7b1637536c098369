malloc_next_source = files('next.c')
malloc_family_source = files('family.c')
malloc_inner_sources = files('arena.c', 'cache.c', 'checked.c', 'fork.c', 'leaks.c', 'plain.c',
                             'regions.c', 'site.c', 'symbol.c')

# A preloaded library cannot bring a sanitizer's runtime, which has a malloc of its own.
preload_options = ['b_sanitize=none']
# Otherwise a compiler may turn malloc and memset, inside calloc, into a call of calloc.
preload_args = ['-fno-builtin-malloc', '-fno-builtin-calloc', '-fno-plt']

malloc_library = shared_library('heapproof-malloc',
  malloc_next_source, malloc_family_source, malloc_inner_sources, allocator_sources,
  include_directories: allocator_includes, dependencies: dependency('threads'),
  gnu_symbol_visibility: 'hidden', c_args: preload_args, override_options: preload_options,
  link_args: ['-static-libgcc', '-Wl,-z,initfirst,-z,nodelete,-z,now'], install: true)
