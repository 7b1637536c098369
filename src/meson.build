allocator_includes = include_directories('include')

# The fuzz targets compile these again, with instrumentation.
allocator_sources = files(
  'layers/debug.c',
  'layers/debug_check.c',
  'layers/block_table.c',
  'layers/buffer.c',
  'layers/extents.c',
  'layers/heap.c',
  'layers/heap_allocator.c',
  'layers/heap_hollow.c',
  'layers/heap_large.c',
  'layers/heap_misuse.c',
  'layers/heap_regions.c',
  'layers/first_level.c',
  'layers/pool.c',
  'layers/pool_chunks.c',
  'layers/pool_small.c',
  'os/blocks.c',
  'os/misuse.c',
  'os/page_cache.c',
  'os/pages.c',
)

allocator_library = static_library('heapproof', allocator_sources,
  include_directories: allocator_includes, pic: true, install: true)
heapproof_dep = declare_dependency(include_directories: allocator_includes,
                                   link_with: allocator_library)
meson.override_dependency('heapproof', heapproof_dep)

install_subdir('include/heapproof', install_dir: get_option('includedir'))
pkgconfig.generate(allocator_library, description: 'Small memory allocators with a proved core')

# The drop-in malloc needs glibc 2.35 or later.
have_preload = cc.has_function('_dl_find_object')
if have_preload
  subdir('malloc')
endif
