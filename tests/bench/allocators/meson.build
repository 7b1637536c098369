libm = cc.find_library('m', required: false)

worker_main = static_library('worker', 'worker.c', build_by_default: false)

# Each subject's source, and what it needs. One whose library is missing is left out.
subjects = {
  'floor.c': [],
  'heap.c': [],
  'malloc.c': [],
  'pool.c': [],
  'jemalloc.c': [dependency('jemalloc', required: false)],
  'mimalloc.c': [cc.find_library('mimalloc', has_headers: 'mimalloc.h', required: false)],
  'tcmalloc.c': [cc.find_library(':libtcmalloc_minimal.so.4', required: false)],
}
if have_cpp
  subjects += {
    'boost.cpp': [dependency('boost', required: false)],
    'containers.cpp': [],
  }
endif

workers = []
foreach source, needs : subjects
  found = true
  foreach need : needs
    found = found and need.found()
  endforeach
  if found
    workers += executable('worker-' + source.split('.')[0], 'subjects' / source,
      link_with: worker_main, dependencies: [heapproof_dep, libm, dependency('threads'), needs],
      build_by_default: false)
  endif
endforeach

allocator_bench = executable('allocator-bench', 'chart.c', 'main.c', 'plans.c', 'table.c',
  dependencies: libm, build_by_default: false)
alias_target('bench-allocators', allocator_bench, workers)
benchmark('allocators', allocator_bench, depends: workers, timeout: 1200, verbose: true)
